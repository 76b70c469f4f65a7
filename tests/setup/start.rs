use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use kingsentry_hosts::Host;
use kingsentry_testkit::real::{Terminal, eventually};
use serde_json::json;

use crate::machine::{CONFIG, INSTALLED, Machine, complaint};

/// Leaves a trace if it is run, which it must not be.
const PROGRAM: &str = r#": > "$HOME/ran""#;

fn install_kimi_cli(machine: &Machine, name: &str) {
    machine.script(&format!("bin/{name}"), &format!("{PROGRAM}\nfrom kimi_cli.__main__ import main"));
}

fn install_kimi_code(machine: &Machine) {
    let program = "lib/node_modules/@moonshot-ai/kimi-code/dist/main.mjs";
    machine.script(program, PROGRAM);
    symlink(machine.place(program), machine.place("bin/kimi")).unwrap();
}

fn assert_start_guards(machine: &Machine, frameworks: &[&str]) {
    machine.run("start --setup --no-gateway");
    assert_eq!(machine.status()["enabled_frameworks"], json!(frameworks));
    assert!(!machine.has("ran"));
}

#[test]
fn with_no_cli_it_says_what_to_install() {
    let machine = Machine::new();
    machine.write("bin/kimi", "not executable");
    assert!(
        machine.run("start --setup --no-gateway").contains("npm install --global @moonshot-ai/kimi-code")
    );
    assert!(!machine.has(".kimi") && !machine.has(".kimi-code"));
}

#[test]
fn the_two_kimis_are_told_apart_without_running_them() {
    let machine = Machine::new();
    install_kimi_cli(&machine, "kimi");
    assert_start_guards(&machine, &["kimi-cli"]);

    let machine = Machine::new();
    install_kimi_code(&machine);
    assert_start_guards(&machine, &["kimi-code"]);
    install_kimi_cli(&machine, "kimi-legacy");
    assert_start_guards(&machine, &["kimi-cli", "kimi-code"]);
}

#[test]
fn asking_for_kimi_cli_covers_the_kimi_on_the_path_unless_a_folder_is_named() {
    let machine = Machine::new();
    install_kimi_code(&machine);
    let named = machine.clawsentry("init kimi-cli --setup --kimi-home elsewhere").assert().success();
    assert!(String::from_utf8_lossy(&named.get_output().stderr).contains("init kimi-code --setup"));
    machine.run("init kimi-cli --setup --dry-run");
    assert!(!machine.has(".kimi-code"));

    for set_up in ["init kimi-cli --setup", "start --framework kimi-cli --setup --no-gateway"] {
        assert!(machine.run(set_up).contains("is Kimi Code"));
        assert_eq!(machine.status()["enabled_frameworks"], json!(["kimi-cli", "kimi-code"]));
        assert!(machine.run("init kimi-cli --uninstall").contains("is Kimi Code"));
        assert_eq!(machine.status()["enabled_frameworks"], json!([]));
    }
}

#[test]
fn uninstall_clears_every_cli_that_it_can_and_keeps_the_persons_state() {
    let machine = Machine::new();
    assert!(machine.run("uninstall").contains("no hooks"));
    machine.write(".bashrc", "# mine\n");
    for host in Host::ALL {
        machine.run(&format!("init {host} --setup --alias"));
    }
    machine.write(".clawsentry/policy.toml", "");
    let guarded = machine.status()["enabled_frameworks"].take();
    assert!(machine.run("uninstall --dry-run").contains("Dry run"));
    assert_eq!(machine.status()["enabled_frameworks"], guarded);

    let config = machine.read(CONFIG);
    machine.write(CONFIG, &format!("=\n{config}"));
    assert!(complaint(&mut machine.clawsentry("uninstall")).contains("line 1"));
    machine.write(CONFIG, &config);
    assert_eq!(machine.status()["enabled_frameworks"], json!(["kimi-cli"]));

    machine.write(".claude/settings.json", "broken, and not ours");
    assert!(machine.run("uninstall").contains("Delete that folder"));
    assert_eq!(machine.status()["enabled_frameworks"], json!([]));
    assert_eq!(machine.read(".bashrc"), "# mine\n");
    assert!(machine.has(".clawsentry/policy.toml") && !machine.has(".clawsentry/sandbox"));
}

#[test]
fn every_other_cli_on_the_path_is_guarded_too() {
    let machine = Machine::new();
    for name in ["claude", "codex", "gemini", "grok"] {
        machine.script(&format!("bin/{name}"), PROGRAM);
    }
    assert_start_guards(&machine, &["claude-code", "codex", "gemini-cli", "grok"]);
}

#[test]
fn a_shim_is_whichever_kimi_has_been_used() {
    let machine = Machine::new();
    machine.script("bin/kimi", PROGRAM);
    fs::create_dir(machine.home.join(".kimi-code")).unwrap();
    assert_start_guards(&machine, &["kimi-code"]);
}

#[test]
fn without_a_terminal_or_the_flag_nothing_is_changed() {
    let machine = Machine::new();
    install_kimi_cli(&machine, "kimi");
    for arguments in ["start --no-gateway", "start --framework kimi-cli --no-gateway"] {
        assert!(machine.run(arguments).contains("clawsentry init kimi-cli --setup"));
        assert!(!machine.has(CONFIG));
    }
}

#[test]
fn one_broken_config_does_not_keep_the_other_cli_unguarded() {
    let machine = Machine::new();
    install_kimi_cli(&machine, "kimi-cli");
    install_kimi_code(&machine);
    machine.write(CONFIG, "=");
    assert!(complaint(&mut machine.clawsentry("start --setup --no-gateway")).contains("line 1"));
    assert_eq!(machine.status()["enabled_frameworks"], json!(["kimi-code"]));
}

#[test]
fn on_a_terminal_it_asks_about_each_cli() {
    let machine = Machine::new();
    install_kimi_cli(&machine, "kimi-cli");
    install_kimi_code(&machine);
    let mut start = Command::new(machine.place(INSTALLED));
    start.args(["start", "--no-gateway"]).current_dir(&machine.home).env_clear();
    let mut terminal =
        Terminal::start(start.env("HOME", &machine.home).env("PATH", machine.home.join("bin")));

    terminal.wait_for("Guard Kimi CLI?");
    terminal.press("n\r");
    terminal.wait_for("Guard Kimi Code?");
    terminal.press("\r");
    if kingsentry_sandbox::can_confine(&machine.home) {
        terminal.wait_for("Start plain `kimi` that way?");
        terminal.press("\r");
        assert!(eventually(|| terminal.screen().contains("Added an alias")));
    }
    assert!(eventually(|| terminal.screen().contains("Kimi Code is guarded.")));
    assert_eq!(machine.status()["enabled_frameworks"], json!(["kimi-code"]));
}

#[test]
fn the_flags_of_the_python_commands_are_accepted() {
    let machine = Machine::new();
    machine.run("init kimi-cli --setup --force");
    machine.run("start --frameworks codex,a3s-code,grok --setup --no-gateway");
    assert_eq!(machine.status()["enabled_frameworks"], json!(["kimi-cli", "codex", "grok"]));
    assert!(complaint(&mut machine.clawsentry("watch --compact")).contains("no gateway is running"));
}
