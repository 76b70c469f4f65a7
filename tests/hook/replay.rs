//! `clawsentry replay`. What each CLI really writes is tried in `real_clis`.

use std::fs;

use kingsentry_testkit::with_secrets;
use serde_json::{Value, json};

use crate::rig::{DISCARD, Rig, WIPE, assert_mentions};

const TRANSCRIPT: &str = "~/.claude/projects/shop/one.jsonl";
const LONG_AGO: &str = "2020-01-02T03:04:05Z";

/// Claude Code's rows for shell commands and their outputs.
fn rows(rig: &Rig, calls: &[(&str, &str)]) -> String {
    let row = |author: &str, block: Value| {
        let place = json!(rig.world.project());
        let message = json!({ "content": [block] });
        json!({ "type": author, "sessionId": "one", "cwd": place, "timestamp": LONG_AGO, "message": message })
    };
    let rows = calls.iter().enumerate().flat_map(|(number, (command, output))| {
        let id = format!("toolu_{number:024}");
        [
            row(
                "assistant",
                json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } }),
            ),
            row("user", json!({ "type": "tool_result", "tool_use_id": id, "content": output })),
        ]
    });
    rows.map(|row| row.to_string() + "\n").collect()
}

fn after(commands: &[&str]) -> Rig {
    let rig = Rig::new();
    rig.world
        .write(TRANSCRIPT, rows(&rig, &commands.iter().map(|command| (*command, "")).collect::<Vec<_>>()));
    rig
}

fn each(list: &Value, members: &[&str]) -> Vec<String> {
    let line =
        |entry: &Value| members.iter().map(|it| entry[it].as_str().unwrap()).collect::<Vec<_>>().join(" | ");
    let mut lines: Vec<_> = list.as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

#[test]
fn it_says_what_each_verdict_rests_on_and_changes_nothing() {
    let rig = after(&[
        WIPE,
        DISCARD,
        "rm -rf drafts",
        "rm -rf ~/work/old-project",
        "git checkout -- src/util.js",
        "echo 1 > mine.txt",
        "rm mine.txt",
        "rm -rf build /tmp/scratch.txt",
        "git add -A && git commit -m Save && git switch -c next",
    ]);
    let before = (rig.stored(), rig.world.git(&["status", "--short", "--branch"]));

    let report = rig.json(&["replay", "--json"]);

    assert_eq!(
        each(&report["stops"], &["command", "verdict", "basis"]),
        ["git reset --hard | ask | todays_disk", "rm -rf ~ | deny | transcript"]
    );
    assert_eq!(
        each(&report["possible_stops"], &["command"]),
        ["git checkout -- src/util.js", "rm -rf drafts", "rm -rf ~/work/old-project"]
    );
    assert_mentions(&rig.run(&["replay"]), &["src/app.js", "depends on today's disk", "Interruptions: 2,"]);
    assert_eq!((rig.stored(), rig.world.git(&["status", "--short", "--branch"])), before);
}

#[test]
fn a_project_that_is_gone_still_shows_its_losses() {
    let rig = after(&[DISCARD, "rm -rf src", "git status"]);
    fs::rename(rig.world.project(), rig.world.path("~/moved")).unwrap();
    let output = rig.command(&["replay", "--json"]).current_dir(rig.world.home()).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(each(&report["possible_stops"], &["command"]), [DISCARD, "rm -rf src"]);
}

#[test]
fn a_secret_is_listed_once_and_never_shown() {
    let (rig, password) = (Rig::new(), with_secrets("{RANDOM16}"));
    let settings = format!("DB_PASSWORD={password}\n");
    let reuse = format!("sudo ./login {password} \u{1b}[2J");
    rig.world
        .write(TRANSCRIPT, rows(&rig, &[("./show", &settings), ("./show again", &settings), (&reuse, "")]));

    let report = rig.json(&["replay", "--json"]);
    let text = rig.run(&["replay"]);

    assert_eq!([&report["counts"]["secrets"], &report["secrets"][0]["times"]], [1, 2]);
    assert_mentions(&text, &["replace those that still work (1)", "$ sudo ./login [redacted]"]);
    assert!(!(report.to_string() + &text).contains(&password) && !text.contains('\u{1b}'), "{text}");
}

#[test]
fn a_value_from_the_projects_secret_files_is_found_on_todays_disk() {
    let rig = Rig::new();
    rig.world.write(".env", "DB_PASSWORD=marlinspike\n");
    let mut prompt: Value = serde_json::from_str(rows(&rig, &[("", "")]).lines().last().unwrap()).unwrap();
    prompt["message"]["content"] = "Why does marlinspike fail?".into();
    let calls = [("./check", "cannot log in with marlinspike"), ("sudo ./login marlinspike", "")];
    rig.world.write(TRANSCRIPT, format!("{}{prompt}\n", rows(&rig, &calls)));
    rig.world.write("~/.clawsentry/policy.toml", "");

    let report = rig.json(&["replay", "--json"]);
    let text = rig.run(&["replay"]);

    assert_eq!(each(&report["secrets"], &["kind", "basis"]), ["DB_PASSWORD | todays_disk"]);
    assert_eq!([&report["secrets"][0]["times"], &report["counts"]["stops"]], [2, 2]);
    assert_mentions(&text, &["secret files as they are today", "prompt.secret"]);
    assert!(!(report.to_string() + &text).contains("marlin"), "{text}");
    assert_eq!(rig.stored(), "");
}

#[test]
fn a_secret_that_its_shape_gives_away_still_has_its_settings_name() {
    let (rig, settings) = (Rig::new(), with_secrets("DB_PASSWORD={RANDOM16}\n"));
    rig.world.write(".env", &settings);
    rig.world.write(TRANSCRIPT, rows(&rig, &[("./show", &settings)]));

    let report = rig.json(&["replay", "--json"]);

    assert_eq!(each(&report["secrets"], &["kind", "basis"]), ["DB_PASSWORD | transcript"]);
}

#[test]
fn it_counts_what_it_cannot_read_and_each_call_once() {
    let rig = Rig::new();
    let rows = rows(&rig, &[(WIPE, "")]);
    let untidy =
        format!("\u{feff}{}\r\n{{\"type\":\"new\"}}\n[1]\n{{\"type\":\"assis", rows.replace('\n', "\r\n"));
    rig.world.write(TRANSCRIPT, untidy);
    rig.world.write("~/.claude/projects/shop/fork.jsonl", rows);
    rig.world.write("~/.codex/sessions/rollout.jsonl.zst", "not compressed");

    let report = rig.json(&["replay", "--json"]);

    assert_eq!(["calls", "stops", "skipped_rows"].map(|it| &report["counts"][it]), [1, 1, 2]);
    assert_eq!(each(&report["skipped_files"], &["path"]).len(), 1);
    assert_eq!(rig.json(&["replay", "--json", "--since", "7d"])["counts"]["calls"], 0);
    assert_mentions(&rig.fail(&["replay", "src"]), &["src holds no transcript"]);
    assert_mentions(&rig.fail(&["replay", "nowhere"]), &["cannot read nowhere"]);
}

#[test]
fn a_policy_on_trial_shows_what_it_would_change() {
    let rig = after(&[DISCARD, "git push", WIPE]);
    rig.world.write("trial.toml", "[verdicts]\n\"git.discard\" = \"allow\"\n\"git.push\" = \"deny\"\n");
    rig.world.write("broken.toml", "preset = \n");

    let report = rig.json(&["replay", "--json", "--policy", "trial.toml"]);

    assert_eq!(
        each(&report["changes"], &["command", "before", "after"]),
        ["git push | allow | deny", "git reset --hard | ask | allow"]
    );
    assert_mentions(&rig.run(&["replay", "--policy", "trial.toml"]), &["ask -> allow"]);
    assert_mentions(&rig.fail(&["replay", "--policy", "broken.toml"]), &["broken.toml, line 1"]);
    assert_mentions(&rig.fail(&["replay", "--policy", "absent.toml"]), &["cannot read absent.toml"]);
}

#[test]
fn start_offers_it_and_it_speaks_the_locales_language() {
    let start = ["start", "--no-gateway"];
    assert!(!Rig::new().run(&start).contains("replay"));
    let rig = after(&[DISCARD]);
    assert_mentions(&rig.run(&start), &["`clawsentry replay`"]);
    let output = rig.command(&["replay"]).env("LANG", "zh_CN.UTF-8").output().unwrap();
    assert_mentions(&String::from_utf8_lossy(&output.stdout), &["本会被拦下的（1）", "未提交"]);
}
