use serde_json::json;

use crate::machine::{CONFIG, Machine, SET_UP, printed};

#[test]
fn the_kimi_keys_follow_set_up() {
    let machine = Machine::new();
    for is_set_up in [false, true] {
        if is_set_up {
            machine.run(SET_UP);
        }
        let status = machine.status();
        assert_eq!(status["kimi_cli_config_path"], json!(machine.home.join(CONFIG)));
        assert_eq!(status["kimi_cli_config_present"], is_set_up);
        assert_eq!(status["kimi_cli_hooks"], is_set_up);
        assert_eq!(status["kimi_code_hooks"], false);
        let readiness = &status["framework_readiness"]["kimi-cli"];
        assert_eq!(readiness["status"], if is_set_up { "ready" } else { "needs_attention" });
        assert_eq!(readiness["checks"]["managed_entries_present"], is_set_up);
        assert_eq!(readiness["checks"]["native_modify_supported"], false);
        assert_eq!(readiness["checks"]["native_defer_supported"], false);
    }
    assert_eq!(machine.status()["enabled_frameworks"], json!(["kimi-cli"]));
}

#[test]
fn a_hook_that_runs_another_version_is_shown() {
    let machine = Machine::new();
    machine.install("old/clawsentry");
    printed(machine.command("old/clawsentry").args(SET_UP.split(' ')));
    machine.script("old/clawsentry", "echo clawsentry 0.0.1");
    assert!(machine.run("integrations status").contains(r#"runs "clawsentry 0.0.1""#));
}

#[test]
fn a_broken_config_a_pause_and_a_broken_policy_are_shown() {
    let machine = Machine::new();
    machine.write(CONFIG, "\n[unclosed\n");
    machine.write(".clawsentry/policy.toml", "preset = \n");
    machine.run("pause 10m");

    let text = machine.run("integrations status");
    for expected in ["config.toml: line 2", "paused until", "policy.toml, line 1"] {
        assert!(text.contains(expected), "{text}");
    }
    let status = machine.status();
    assert!(status["paused_until"].is_string());
    assert_eq!(status["policy_problems"][0]["line"], 1);
}
