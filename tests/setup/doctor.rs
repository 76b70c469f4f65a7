//! `doctor` passes a healthy set-up, and names each way of breaking one.

use std::fs;
use std::time::Duration;

use kingsentry_hosts::Host;
use kingsentry_journal::Approvals;
use serde_json::{Value, json};

use crate::machine::{INSTALLED, Machine, complaint, printed};

fn all_hosts() -> [&'static str; Host::ALL.len()] {
    Host::ALL.map(Host::framework)
}

const PROJECT: &str = "work/shop";

fn guarded(hosts: &[&str]) -> Machine {
    let machine = Machine::new();
    machine.write("work/shop/.git/HEAD", "");
    let trust = json!({ machine.home.join(PROJECT).to_str().unwrap(): "TRUST_PARENT" });
    machine.write(".gemini/trustedFolders.json", &trust.to_string());
    for host in hosts {
        machine.run(&format!("init {host} --setup"));
    }
    machine
}

fn doctor(machine: &Machine, variables: &[(&str, &str)]) -> Value {
    let mut doctor = machine.clawsentry("doctor --json");
    let output =
        doctor.current_dir(machine.home.join(PROJECT)).envs(variables.iter().copied()).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(i32::from(report["healthy"] == false)), "{report:#}");
    report
}

#[track_caller]
fn assert_reports(report: &Value, cause: &str, fix: &str) {
    let lists = report["hosts"].as_array().unwrap().iter().chain([report]);
    let mut problems = lists.flat_map(|list| list["problems"].as_array().unwrap());
    let holds = |text: &Value, part| text.as_str().unwrap().contains(part);
    assert!(problems.any(|it| holds(&it["cause"], cause) && holds(&it["fix"], fix)), "{report:#}");
    assert_eq!(report["healthy"], false);
}

#[track_caller]
fn assert_finds(machine: &Machine, cause: &str, fix: &str) {
    assert_reports(&doctor(machine, &[]), cause, fix);
}

fn edit(machine: &Machine, file: &str, old: &str, new: &str) {
    let text = machine.read(file);
    assert!(text.contains(old), "{text}");
    machine.write(file, &text.replacen(old, new, 1));
}

#[test]
fn a_healthy_set_up_passes_and_its_samples_leave_no_trace() {
    let machine = guarded(&all_hosts());
    let _watching = Approvals::new(&machine.home.join(".clawsentry")).watch(Duration::from_mins(5)).unwrap();

    let report = doctor(&machine, &[]);

    assert_eq!(report["healthy"], true, "{report:#}");
    for (host, name) in report["hosts"].as_array().unwrap().iter().zip(all_hosts()) {
        assert_eq!((&host["framework"], &host["last_called"]), (&json!(name), &Value::Null));
        assert_eq!(host["samples"], json!({ "harmless_allowed": true, "harmful_refused": true }));
    }
    assert!(!machine.has(".clawsentry/journal") && !machine.has(".clawsentry/sessions"));
    let text = printed(machine.clawsentry("doctor").current_dir(machine.home.join(PROJECT)));
    assert_eq!(text.matches(": guarded").count(), Host::ALL.len(), "{text}");
}

#[test]
fn it_shows_when_each_host_last_called() {
    let machine = guarded(&["codex", "grok"]);
    printed(
        machine.clawsentry("harness --framework grok").write_stdin(r#"{"hook_event_name":"SessionStart"}"#),
    );
    let hosts = &doctor(&machine, &[])["hosts"];
    assert!(hosts[0]["last_called"].is_null() && hosts[1]["last_called"].is_string(), "{hosts:#}");
}

#[test]
fn a_last_call_is_found_behind_records_that_only_name_its_host() {
    let machine = guarded(&["codex", "grok"]);
    printed(
        machine.clawsentry("harness --framework grok").write_stdin(r#"{"hook_event_name":"SessionStart"}"#),
    );
    let records: Value = serde_json::from_str(&machine.run("audit --format json")).unwrap();
    let line = |host: &str, time: &str| {
        let mut record = records[0].clone();
        (record["host"], record["time"], record["payload"]) =
            (json!(host), json!(time), json!({ "host": "codex" }));
        format!("{record}\n")
    };
    let calls = ["2020-01-01T08:00:00Z", "2020-01-01T09:00:00Z"].map(|time| line("codex", time));
    machine.write(".clawsentry/journal/2020-01-01.jsonl", &calls.concat());
    machine.write(".clawsentry/journal/2020-01-02.jsonl", &line("grok", "2020-01-02T08:00:00Z"));

    assert_eq!(doctor(&machine, &[])["hosts"][0]["last_called"], "2020-01-01T09:00:00Z");
}

#[test]
fn a_cli_without_hooks_and_a_machine_without_clis() {
    let machine = guarded(&[]);
    assert_finds(&machine, "No supported coding CLI", "clawsentry start");
    machine.script("bin/claude", r#": > "$HOME/ran""#);
    assert_finds(&machine, "Claude Code has none", "clawsentry init claude-code --setup");
    assert!(!machine.has("ran"));
}

#[test]
fn a_program_that_is_missing_mute_wrong_or_stuck() {
    let answers_version = format!(r#"[ "$1" = --version ] && exec "$HOME/{INSTALLED}" --version"#);
    let machine = guarded(&[]);
    machine.install("other/clawsentry");
    for host in all_hosts() {
        printed(machine.command("other/clawsentry").args(["init", host, "--setup"]));
    }
    let each_host_has = |cause: &str| {
        let report = doctor(&machine, &[]);
        for host in all_hosts() {
            assert_reports(&report, cause, &format!("init {host} --setup"));
        }
    };
    fs::remove_file(machine.home.join("other/clawsentry")).unwrap();
    each_host_has("program is missing");
    for (body, cause) in [
        ("exit 0", "lets through"),
        ("echo Welcome", "would not take for an answer"),
        (r#"echo '{"decision":"block","reason":"no"}'"#, "lets through"),
        ("exec /bin/sleep 600", "did not answer"),
    ] {
        machine.script("other/clawsentry", &format!("{answers_version}\n{body}"));
        each_host_has(cause);
    }
}

#[test]
fn status_gives_up_on_a_stuck_program() {
    let machine = guarded(&[]);
    machine.install("other/clawsentry");
    printed(machine.command("other/clawsentry").args(["init", "grok", "--setup"]));
    machine.script("other/clawsentry", "exec /bin/sleep 600");
    assert!(machine.run("integrations status").contains("did not answer"));
}

#[test]
fn codex_has_lost_trust_or_has_hooks_off() {
    let (settings, hooks) = (".codex/config.toml", ".codex/hooks.json");
    let theirs = r#""PreToolUse": [{ "hooks": [{ "type": "command", "command": "true" }] },"#;
    for (file, old, new) in [
        (settings, "sha256:", "sha256:0"),
        (settings, "trusted_hash", "enabled = false\ntrusted_hash"),
        (hooks, "\"PreToolUse\": [", theirs),
    ] {
        let machine = guarded(&["codex"]);
        edit(&machine, file, old, new);
        assert_finds(
            &machine,
            "does not trust, or has disabled, the guard's hooks for PreToolUse.",
            "--setup",
        );
        machine.run("init codex --setup");
        assert_eq!(doctor(&machine, &[])["healthy"], true);
    }
    for file in [settings, "work/shop/.codex/config.toml"] {
        let machine = guarded(&["codex"]);
        machine.write(file, &format!("features.hooks = false\n{}", machine.read(settings)));
        assert_finds(&machine, "`features.hooks`", file);
    }
}

#[test]
fn claude_code_has_all_hooks_disabled() {
    let machine = guarded(&["claude-code"]);
    assert_reports(&doctor(&machine, &[("CLAUDE_CODE_SIMPLE", "1")]), "CLAUDE_CODE_SIMPLE", "Unset");
    edit(&machine, ".claude/settings.json", "{", r#"{ "disableAllHooks": true,"#);
    assert_finds(&machine, "`disableAllHooks`", "dev/.claude/settings.json");
    machine.write("work/shop/.claude/settings.json", r#"{ "disableAllHooks": false }"#);
    assert_eq!(doctor(&machine, &[])["healthy"], true);
    machine.write("work/shop/.claude/settings.local.json", r#"{ "disableAllHooks": true }"#);
    assert_finds(&machine, "`disableAllHooks`", "shop/.claude/settings.local.json");
}

#[test]
fn a_hook_has_been_weakened() {
    for (old, new) in [
        ("600", "\"600\""),
        ("600", "5"),
        ("\"type\"", "\"async\": true, \"type\""),
        ("\"hooks\": [", "\"matcher\": \"Bash\", \"hooks\": ["),
    ] {
        let machine = guarded(&["claude-code"]);
        edit(&machine, ".claude/settings.json", old, new);
        assert_finds(&machine, "out of date for PreToolUse", "init claude-code --setup");
    }
}

#[test]
fn a_bad_neighbour_or_a_comment_disables_the_file() {
    let machine = guarded(&["kimi-code", "claude-code", "codex", "grok"]);
    let kimi = ".kimi-code/config.toml";
    machine.write(kimi, &(machine.read(kimi) + "[[hooks]]\nevent = 'Stop'\ncommand = 'x'\nname = 'y'\n"));
    edit(&machine, ".claude/settings.json", "{", "{ // mine");
    let neighbour = r#""Stop": [{ "hooks": [{ "type": "command", "command": "x", "timeout": "5" }] },"#;
    edit(&machine, ".codex/hooks.json", "\"Stop\": [", neighbour);
    edit(&machine, ".grok/hooks/clawsentry.json", "{", "\u{feff}{");

    let report = doctor(&machine, &[]);

    assert_reports(&report, "unknown key \"name\"", kimi);
    assert_reports(&report, "Claude Code rejects the whole file, for line 1", "settings.json");
    assert_reports(&report, "`timeout` is not a whole number", "hooks.json");
    assert_reports(&report, "byte-order mark", "clawsentry.json");
}

#[test]
fn gemini_cli_does_not_trust_the_folder_or_has_hooks_off() {
    let machine = guarded(&["gemini-cli"]);
    let (work, shop) = (machine.home.join("work"), machine.home.join(PROJECT));
    let distrust = json!({ work.to_str().unwrap(): "TRUST_FOLDER", shop.to_str().unwrap(): "DO_NOT_TRUST" });
    for rules in [distrust, json!({})] {
        machine.write(".gemini/trustedFolders.json", &rules.to_string());
        assert_finds(&machine, "does not trust", "trustedFolders.json");
    }
    assert_eq!(doctor(&machine, &[("GEMINI_CLI_TRUST_WORKSPACE", "true")])["healthy"], true);

    let switches = r#"{ "hooksConfig": { "enabled": false, "disabled": ["clawsentry"] } }"#;
    machine.write("work/shop/.gemini/settings.json", switches);
    assert_finds(&machine, "`hooksConfig.enabled`", "shop/.gemini/settings.json");
    assert_finds(&machine, "are disabled", "`hooksConfig.disabled`");
}

#[test]
fn grok_has_the_hooks_disabled() {
    let machine = guarded(&["grok"]);
    machine.write(".grok/disabled-hooks", "global/clawsentry:pre_tool_use[0].hooks[0]\n");
    machine.write(".grok/requirements.toml", "allow_managed_hooks_only = true\n");
    assert_finds(&machine, "are disabled", "disabled-hooks");
    assert_finds(&machine, "`allow_managed_hooks_only`", "requirements.toml");
}

#[test]
fn the_guard_itself_is_paused_observing_or_unable_to_record() {
    let machine = guarded(&["grok"]);
    machine.run("pause 10m");
    assert_finds(&machine, "paused until", "clawsentry resume");
    machine.write(".clawsentry/policy.toml", "observe = true\n");
    assert_finds(&machine, "only observes", "policy.toml");
    assert_finds(&machine, "lets through", "policy.toml");
    machine.write(".clawsentry/policy.toml", "preset = \n");
    assert_finds(&machine, "policy is broken", "policy.toml");
    fs::remove_dir_all(machine.home.join(".clawsentry/journal")).unwrap();
    machine.write(".clawsentry/journal", "");
    assert_finds(&machine, "Nothing can be recorded", "journal");
}

#[test]
fn copilot_cli_qwen_code_and_pi_have_their_hooks_switched_off() {
    for (host, file, text, cause) in [
        (
            "copilot-cli",
            "work/shop/.github/copilot/settings.json",
            r#"{"disableAllHooks":true}"#,
            "disableAllHooks",
        ),
        ("qwen-code", "work/shop/.qwen/settings.json", r#"{"disableAllHooks":true}"#, "disableAllHooks"),
        ("qwen-code", "work/shop/.env", "\u{feff}export QWEN_CODE_SIMPLE=\"1\" # on\r\n", "QWEN_CODE_SIMPLE"),
        ("pi", ".pi/agent/settings.json", r#"{"extensions":["-extensions/clawsentry.ts"]}"#, "clawsentry.ts"),
    ] {
        let machine = guarded(&[host]);
        machine.write(file, text);
        assert_finds(&machine, cause, file);
    }
}

#[test]
fn a_plug_in_is_ours_as_a_whole_or_not_at_all() {
    const FILE: &str = ".config/opencode/plugins/clawsentry.ts";
    let machine = guarded(&["opencode"]);
    let written = machine.read(FILE);
    assert!(machine.run("init opencode --setup").contains("up to date"));
    machine.write(FILE, &format!("\u{feff}{}\r\n", written.replace('\n', "\r\n")));
    assert_eq!(doctor(&machine, &[])["healthy"], true);

    machine.write(FILE, &written.replace("throw new Error(refusal)", "return"));
    assert_finds(&machine, "out of date", "init opencode --setup");
    machine.run("init opencode --setup");
    assert_eq!(machine.read(FILE), written);

    machine.write(FILE, "// Mine.\n");
    assert!(complaint(&mut machine.clawsentry("init opencode --setup")).contains("not the guard's plug-in"));
    machine.run("init opencode --uninstall");
    assert_eq!(machine.read(FILE), "// Mine.\n");
}
