//! `clawsentry audit`.

use std::io::Read as _;

use serde_json::json;

use crate::rig::{DISCARD, Rig, WIPE, assert_mentions, start};

fn commands(rig: &Rig, filters: &[&str]) -> Vec<String> {
    let records = rig.json(&[&["audit", "--format", "json"], filters].concat());
    records.as_array().unwrap().iter().map(|record| record["command"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn filters_select_records_newest_first() {
    let mut rig = Rig::new();
    rig.shell(DISCARD);
    rig.shell(WIPE);
    rig.session = "session_0a1b2c3d-0000-4000-8000-000000000000";
    rig.send(&rig.call("ReadFile", json!({ "path": "README.md" })));

    assert_eq!(commands(&rig, &[]), ["README.md", WIPE, DISCARD]);
    assert_eq!(commands(&rig, &["--limit", "1"]), ["README.md"]);
    assert_eq!(commands(&rig, &["--session", "one"]), [WIPE, DISCARD]);
    assert_eq!(commands(&rig, &["--session", "0a1b2c3d"]), ["README.md"]);
    assert_eq!(commands(&rig, &["--tool", "shell", "--decision", "ASK"]), [DISCARD]);
    assert_eq!(commands(&rig, &["--tool", "bash", "--risk", "low,critical"]), [WIPE]);
    assert_mentions(&rig.run(&["audit"]), &["COMMAND", "0a1b2c3d ", "defer", DISCARD]);

    let stats = rig.json(&["audit", "--stats", "--format", "json", "--limit", "1"]);
    assert_eq!(stats["by_decision"], json!({ "allow": 1, "block": 1, "defer": 1 }));
    assert_eq!([&stats["total_records"], &stats["sessions"]], [3, 2]);
}

#[test]
fn since_leaves_out_older_records() {
    let rig = Rig::new();
    rig.shell("ls");
    let mut old = rig.last_record();
    old["time"] = "2020-01-01T12:00:00Z".into();
    old["command"] = "pwd".into();
    rig.world.write("~/.clawsentry/journal/2020-01-01.jsonl", format!("{old}\n"));
    assert_eq!(commands(&rig, &[]), ["ls", "pwd"]);
    assert_eq!(commands(&rig, &["--since", "7d"]), ["ls"]);
    assert_mentions(&rig.fail(&["audit", "--since", "yesterday"]), &["30m"]);
}

#[test]
fn an_empty_journal_lists_nothing_in_each_format() {
    let rig = Rig::new();
    assert_eq!(rig.run(&["audit"]), "No records.\n");
    assert_eq!(rig.json(&["audit", "--format", "json"]), json!([]));
    assert_eq!(rig.run(&["audit", "--format", "csv"]).lines().count(), 1);
}

#[test]
fn what_an_agent_wrote_stays_text_in_a_terminal_and_a_spreadsheet() {
    let rig = Rig { session: "@SUM(1)\u{1b}[2J", ..Rig::new() };
    let command = "=cmd \"a,b\" \u{1b}]0;title\u{7} \u{9b}2J \u{202e}\nls";
    rig.shell(command);
    for format in ["table", "json", "csv"] {
        let listing = rig.run(&["audit", "--format", format]);
        assert!(!listing.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{listing:?}");
    }
    assert_eq!(commands(&rig, &[]), [command]);
    let csv = rig.run(&["audit", "--format", "csv"]);
    assert_eq!(csv.lines().count(), 2);
    assert_mentions(&csv, &[",'@SUM(1)", r#","'=cmd ""a,b"" "#]);
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let rig = Rig::new();
    rig.shell("ls");
    rig.world.write("~/.clawsentry/journal/2020-01-01.jsonl", rig.stored().repeat(2000));
    let mut audit = start(&mut rig.command(&["audit", "--format", "json", "--limit", "0"]));
    audit.stdout.take().unwrap().read_exact(&mut [0; 1]).unwrap();
    let output = audit.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
