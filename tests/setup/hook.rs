//! The command that set-up writes keeps starting the right program.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::machine::{INSTALLED, Machine, SET_UP, complaint, printed};

fn set_up_with(machine: &Machine, program: &str) {
    printed(machine.command(program).args(SET_UP.split(' ')));
}

fn assert_reaches_guard(machine: &Machine) {
    let call = json!({
        "hook_event_name": "PreToolUse", "tool_name": "Shell", "tool_input": { "command": "echo arrived" },
    });
    assert_eq!(printed(machine.hook().write_stdin(call.to_string())), "");
    machine.install("reader/clawsentry");
    assert!(printed(machine.command("reader/clawsentry").arg("audit")).contains("echo arrived"));
}

fn assert_runs_successor_at(machine: &Machine, program: &str) {
    machine.script(program, r#"echo "next $*""#);
    assert_eq!(printed(&mut machine.hook()), "next harness --framework kimi-cli\n");
}

#[test]
fn it_follows_an_upgrade_in_place_under_any_folder_name() {
    for folder in [".cargo/bin", r#"it's "my" $(folder) \ 工具"#, "a b/target/release"] {
        let machine = Machine::new();
        let program = format!("{folder}/clawsentry");
        machine.install(&program);
        set_up_with(&machine, &program);
        assert_reaches_guard(&machine);
        assert_runs_successor_at(&machine, &program);
    }
}

#[test]
fn it_follows_a_package_managers_link() {
    // The first link is on PATH; the second is only typed.
    for (link, typed) in [(INSTALLED, "cellar/1/clawsentry"), ("opt/clawsentry", "opt/clawsentry")] {
        let machine = Machine::new();
        let point_at = |version: &str| {
            let _ = fs::remove_file(machine.place(link));
            symlink(format!("../cellar/{version}/clawsentry"), machine.place(link)).unwrap();
        };
        machine.install("cellar/1/clawsentry");
        point_at("1");
        set_up_with(&machine, typed);
        point_at("2");
        assert_runs_successor_at(&machine, "cellar/2/clawsentry");
    }
}

#[test]
fn it_survives_cargo_clean_and_takes_up_the_next_build() {
    for built in ["checkout/target/debug/clawsentry", "checkout/target/a-triple/dist/clawsentry"] {
        let machine = Machine::new();
        machine.install(built);
        machine.write("checkout/target/CACHEDIR.TAG", "");
        set_up_with(&machine, built);
        fs::remove_dir_all(machine.home.join("checkout/target")).unwrap();
        assert_reaches_guard(&machine);
        assert_eq!(machine.status()["framework_readiness"]["kimi-cli"]["status"], "ready");
        assert_runs_successor_at(&machine, built);
    }
}

#[test]
fn it_follows_a_packages_upgrade_and_outlives_the_package() {
    for package in [".npm/_npx/1/node_modules/kingsentry", "pipx/venvs/kingsentry"] {
        let machine = Machine::new();
        let (program, copy) = (format!("{package}/bin/clawsentry"), ".clawsentry/bin/clawsentry");
        machine.write("pipx/venvs/kingsentry/pyvenv.cfg", "");
        machine.install(&program);
        set_up_with(&machine, &program);

        machine.script(copy, "echo the old version");
        fs::remove_dir_all(machine.home.join(package).join("bin")).unwrap();
        machine.install(&program);
        printed(machine.hook().write_stdin(json!({ "hook_event_name": "UserPromptSubmit" }).to_string()));
        fs::remove_dir_all(machine.home.join(package)).unwrap();

        assert_reaches_guard(&machine);
        printed(machine.command(copy).args(["init", "kimi-cli", "--uninstall"]));
        assert_eq!(
            machine.status()["framework_readiness"]["kimi-cli"]["checks"]["managed_entries_present"],
            false
        );
    }
}

#[test]
fn a_download_under_another_name_is_copied() {
    let machine = Machine::new();
    machine.install("Downloads/clawsentry-linux");
    set_up_with(&machine, "Downloads/clawsentry-linux");
    fs::remove_dir_all(machine.home.join("Downloads")).unwrap();
    assert_reaches_guard(&machine);
}

#[test]
fn a_missing_program_fails_open_and_shows_in_status() {
    let machine = Machine::new();
    machine.install("gone/clawsentry");
    set_up_with(&machine, "gone/clawsentry");
    fs::remove_dir_all(machine.home.join("gone")).unwrap();
    machine.hook().assert().code(127);

    let readiness = &machine.status()["framework_readiness"]["kimi-cli"];
    assert_eq!(readiness["status"], "needs_attention");
    assert_eq!(readiness["checks"]["hook_program_runs"], false);
    assert!(machine.run("integrations status").contains("program is missing"));
}

#[test]
fn it_keeps_a_moved_state_folder_unless_the_cli_has_its_own() {
    let machine = Machine::new();
    let state = machine.home.join("it's {my} state");
    printed(machine.clawsentry(SET_UP).env("CS_HOME", &state));
    machine.script(INSTALLED, r#"echo "$CS_HOME""#);
    assert_eq!(printed(&mut machine.hook()), format!("{}\n", state.display()));
    assert_eq!(printed(machine.hook().env("CS_HOME", "/other place")), "/other place\n");
}

#[test]
fn it_finds_the_prompt_that_kimi_clis_ui_left_out_until_a_turn_has_run() {
    let machine = Machine::new();
    machine.run(SET_UP);
    // Named by the MD5 of `/home/dev/project`.
    machine.write(
        ".kimi/user-history/386a62c9e05fe5c90385e97e49ad27e0.jsonl",
        "{\"content\":\"older\"}\n{\"content\":\"typed words\"}\n",
    );
    for event in ["UserPromptSubmit", "UserPromptSubmit", "Stop", "UserPromptSubmit"] {
        let payload =
            json!({ "hook_event_name": event, "session_id": "s", "cwd": "/home/dev/project", "prompt": "" });
        printed(machine.hook().write_stdin(payload.to_string()));
    }
    assert_eq!(machine.run("audit").matches("typed words").count(), 2);
}

#[test]
fn it_leaves_no_shell_between_the_cli_and_the_program() {
    let machine = Machine::new();
    machine.run(SET_UP);
    machine.script(INSTALLED, "echo $PPID");
    assert_eq!(printed(&mut machine.hook()), format!("{}\n", std::process::id()));
}

#[test]
fn without_its_tools_it_guards_and_says_what_is_missing() {
    let machine = Machine::new();
    set_up_with(&machine, INSTALLED);
    fs::remove_file(machine.place("bin/clawsentry-tools")).unwrap();

    assert_reaches_guard(&machine);
    assert!(machine.run("--version").starts_with("clawsentry "));
    assert!(
        complaint(machine.command(INSTALLED).arg("status"))
            .contains("bin/clawsentry-tools, which is missing")
    );
}

#[test]
fn the_tools_alone_are_a_whole_guard() {
    let machine = Machine::new();
    fs::remove_file(machine.place(INSTALLED)).unwrap();
    set_up_with(&machine, "bin/clawsentry-tools");
    assert_reaches_guard(&machine);
}
