use std::fs;
use std::path::Path;

use kingsentry_hosts::Host::{self, KimiCli, KimiCode};
use kingsentry_hosts::{Config, Launcher};

pub(crate) const THEIR_HOOK: &str = "[[hooks]] # mine\nevent = \"Stop\"\ncommand = \"notify-send done\"\n";
const PYTHON_HOOKS: &str = include_str!("samples/python-clawsentry.toml");

pub(crate) fn config(host: Host, text: &str) -> Config {
    let folder = tempfile::tempdir().unwrap();
    fs::write(host.config_path(folder.path()), text).unwrap();
    Config::read(host, folder.path()).unwrap()
}

pub(crate) fn launcher(program: &str) -> Launcher {
    Launcher::new(Path::new(program), Path::new(program), Path::new("/state"), false).unwrap()
}

pub(crate) fn install(host: Host, text: &str) -> String {
    config(host, text).install(&launcher("/opt/bin/clawsentry")).unwrap().remove(0).after.unwrap()
}

pub(crate) fn uninstall(host: Host, text: &str) -> String {
    config(host, text).uninstall().unwrap().remove(0).after.unwrap()
}

#[test]
fn gates_wait_ten_minutes_and_the_rest_only_observe() {
    let settings: toml::Table = install(KimiCode, "").parse().unwrap();
    let hooks = settings["hooks"].as_array().unwrap();
    assert_eq!(hooks.len(), 13);
    for hook in hooks {
        let is_gate = ["PreToolUse", "UserPromptSubmit", "Stop"].contains(&hook["event"].as_str().unwrap());
        let (flag, timeout) = if is_gate { ("", 600) } else { (" --async", 30) };
        let command = format!("exec '/opt/bin'/clawsentry harness --framework kimi-code{flag}");
        assert_eq!(
            (hook["command"].as_str(), hook["timeout"].as_integer()),
            (Some(&*command), Some(timeout))
        );
    }
}

#[test]
fn the_python_originals_blocks_go_with_their_comments_and_their_neighbours_stay() {
    let text = format!("theme = 'dark'\n\n{PYTHON_HOOKS}{THEIR_HOOK}\n# About this\n[later]\nkey = 1\n");
    let theirs = format!("theme = 'dark'\n{THEIR_HOOK}\n# About this\n[later]\nkey = 1\n");
    for host in [KimiCli, KimiCode] {
        assert_eq!(uninstall(host, &text), theirs);
        assert_eq!(install(host, &text), install(host, &theirs));
    }
    assert!(config(KimiCli, &text).installed().unwrap().gaps.contains(&"PreToolUse"));
}

#[test]
fn only_a_command_that_holds_the_marker_is_ours() {
    let marker = KimiCli.marker();
    let text = format!(
        "note = '{marker}'\n[[hooks]]\n# {marker}\nevent = 'Stop'\nmatcher = '{marker}'\ncommand = 'x'\n"
    );
    assert_eq!(uninstall(KimiCli, &text), text);
}

#[test]
fn what_is_added_after_set_up_stays_where_it_is() {
    let later = format!("# Mine\n{THEIR_HOOK}[later]\nkey = 1\n");
    let text = install(KimiCli, "a = 1\n") + &later;
    assert_eq!(install(KimiCli, &text), text);
    assert_eq!(uninstall(KimiCli, &text), format!("a = 1\n{later}"));
}

#[test]
fn entries_that_kimi_cli_has_rewritten_are_still_current() {
    let rewritten = install(KimiCli, "").replace("timeout", "matcher = \"\"\ntimeout");
    assert_eq!(install(KimiCli, &rewritten), rewritten);
    assert!(config(KimiCli, &rewritten).installed().unwrap().gaps.is_empty());
}

#[test]
fn a_weakened_gate_is_a_gap_that_set_up_closes() {
    let sound = install(KimiCli, "");
    for (from, to) in [("600", "5"), ("timeout", "matcher = '*'\ntimeout"), ("kimi-cli", "kimi-cli --async")]
    {
        let weakened = sound.replacen(from, to, 1);
        assert_eq!(config(KimiCli, &weakened).installed().unwrap().gaps, ["PreToolUse"]);
        assert_eq!(install(KimiCli, &weakened), sound);
    }
}

#[test]
fn ours_is_taken_from_any_place_in_an_inline_array() {
    let ours = format!("{{ event = 'Stop', command = '{}' }}", KimiCli.marker());
    for (array, rest) in [
        ("[OURS]", "[]"),
        ("[OURS, {a=1}, OURS , OURS]", "[{a=1}, ]"),
        ("[\n  {a=1}, # one\n  OURS,\n  {b=2},\n  OURS\n]", "[\n  {a=1}, # one\n  {b=2},\n]"),
    ] {
        let text = format!("hooks = {}\n", array.replace("OURS", &ours));
        assert_eq!(uninstall(KimiCli, &text), format!("hooks = {rest}\n"));
    }
}

#[test]
fn a_file_that_cannot_be_edited_safely_is_refused_with_the_cause() {
    let entangled = install(KimiCli, "") + "[later]\nkey = 1\n[hooks.extra]\n";
    for (text, cause) in [
        ("a = 1\n\nkey = \"unclosed\n", "line 3: invalid basic string"),
        ("hooks = []\n[[hooks]]\n", "line 2: duplicate key"),
        ("a = 1\n[hooks]\n", "line 2: `hooks` must be a list"),
        (&format!("a = {}", "[".repeat(100_000)), "line 1"),
        (&entangled, "entangled"),
    ] {
        let error = config(KimiCli, text).uninstall().unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("unclosed\n"), "{error}");
    }
}

#[test]
fn a_neighbour_that_disables_every_hook_is_named() {
    for (hook, flaw, kimi_cli_minds) in [
        ("event = 'Stop'\ncommand = 'x'\nname = 'y'", "has the unknown key \"name\"", false),
        ("event = 'Stopp'\ncommand = 'x'", "has the unknown event \"Stopp\"", true),
        ("event = 'Stop'\ncommand = 'x'\ntimeout = 601", "has a `timeout` that is not 1 to 600", true),
        ("event = 'Stop'", "has no `command`", true),
    ] {
        let text = format!("{THEIR_HOOK}\n[[hooks]]\n{hook}\n");
        let obstacles = |host| config(host, &install(host, &text)).installed().unwrap().obstacles;
        let [obstacle] = &obstacles(KimiCode)[..] else { panic!("{hook}") };
        assert!(obstacle.to_string().starts_with(&format!("The hook on line 5 {flaw}.")), "{obstacle}");
        assert_eq!(obstacles(KimiCli).len(), usize::from(kimi_cli_minds));
    }
}
