//! The journal's promises.

#![cfg(test)]

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write as _;
use std::os::unix::fs::PermissionsExt as _;
use std::path::Path;
use std::thread;

use jiff::{SignedDuration, Timestamp};
use kingsentry_journal::{Journal, MAX_TEXT_BYTES, Record, Sessions};
use kingsentry_judge::{Effect, Risk, Ruling, ShownLoss, Verdict, Worth};
use kingsentry_testkit::with_secrets;
use serde_json::json;
use tempfile::tempdir;

fn running(command: impl Into<String>) -> Record {
    Record { command: Some(command.into()), ..Record::new("kimi-cli", "PreToolUse") }
}

fn commands(journal: &Journal) -> Vec<String> {
    let days = journal.days().unwrap();
    days.iter()
        .flat_map(|day| day.newest_first().unwrap())
        .map(|record| record.unwrap().command.unwrap())
        .collect()
}

fn add_raw(journal: &Journal, bytes: &[u8]) {
    let mut file = File::options().append(true).open(journal.days().unwrap()[0].path()).unwrap();
    file.write_all(bytes).unwrap();
}

fn days_ago(days: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(24 * days)
}

#[test]
fn a_record_torn_at_any_byte_leaves_the_next_one_whole() {
    let state = tempdir().unwrap();
    let journal = Journal::new(state.path());
    journal.append(&running("first").seal()).unwrap();
    let torn = serde_json::to_vec(&running("torn 中文")).unwrap();
    for length in 1..=torn.len() {
        add_raw(&journal, &torn[..length]);
        journal.append(&running(length.to_string()).seal()).unwrap();
    }
    let expected: Vec<_> = (1..=torn.len()).rev().map(|n| n.to_string()).chain(["first".into()]).collect();
    assert_eq!(commands(&journal), expected);
}

#[test]
fn parallel_writers_lose_and_double_nothing() {
    let state = tempdir().unwrap();
    let journal = &Journal::new(state.path());
    thread::scope(|scope| {
        for writer in 0..32 {
            scope.spawn(move || {
                for n in 0..10 {
                    journal.append(&running(format!("{writer} {n} {}", "x ".repeat(1500))).seal()).unwrap();
                }
            });
        }
    });
    let commands = commands(journal);
    assert_eq!((commands.len(), commands.iter().collect::<BTreeSet<_>>().len()), (320, 320));
}

#[test]
fn a_follower_waits_for_a_line_to_be_finished() {
    let state = tempdir().unwrap();
    let journal = Journal::new(state.path());
    journal.append(&running("first").seal()).unwrap();
    let second = running("second");
    let line = serde_json::to_vec(&second).unwrap();
    add_raw(&journal, &line[..40]);

    let day = journal.days().unwrap().remove(0);
    let mut tail = day.tail(0).unwrap();
    assert_eq!(tail.by_ref().count(), 1);
    let offset = tail.offset();
    add_raw(&journal, &[&line[40..], b"\n"].concat());
    assert_eq!(tail.next().unwrap().unwrap(), second);
    assert_eq!(day.tail(offset).unwrap().map(Result::unwrap).collect::<Vec<_>>(), [second]);
}

#[test]
fn records_of_another_version_are_passed_over() {
    let state = tempdir().unwrap();
    let journal = Journal::new(state.path());
    journal.append(&running("ours").seal()).unwrap();
    let mut later = serde_json::to_value(running("later")).unwrap();
    later["version"] = 2.into();
    add_raw(&journal, format!("{later}\n").as_bytes());
    assert_eq!(commands(&journal), ["ours"]);
}

#[test]
fn a_new_day_removes_old_days_and_idle_sessions() {
    let state = tempdir().unwrap();
    let (journal, sessions) = (Journal::new(state.path()), Sessions::new(state.path()));
    for age in (1..=31).rev() {
        journal.append(&Record { time: days_ago(age), ..running(age.to_string()) }.seal()).unwrap();
    }
    sessions
        .session("idle")
        .update(|state| state.secret_prompts.push(serde_json::from_str("\"digest\"").unwrap()))
        .unwrap();
    let idle = fs::read_dir(state.path().join("sessions")).unwrap().next().unwrap().unwrap().path();
    File::open(idle).unwrap().set_modified(days_ago(31).into()).unwrap();
    sessions
        .session("busy")
        .update(|state| state.secret_prompts.push(serde_json::from_str("\"digest\"").unwrap()))
        .unwrap();

    journal.append(&running("today").seal()).unwrap();
    assert_eq!((commands(&journal).len(), commands(&journal).pop().unwrap()), (31, "30".into()));
    assert_eq!(sessions.all().map(|(_, state)| state.id().to_owned()).collect::<Vec<_>>(), ["busy"]);
}

#[test]
fn a_clock_that_is_a_year_ahead_removes_nothing() {
    let state = tempdir().unwrap();
    let (journal, sessions) = (Journal::new(state.path()), Sessions::new(state.path()));
    sessions
        .session("busy")
        .update(|state| state.secret_prompts.push(serde_json::from_str("\"digest\"").unwrap()))
        .unwrap();
    for age in [20, 1, -365, -366, -367, 0] {
        journal.append(&Record { time: days_ago(age), ..running(age.to_string()) }.seal()).unwrap();
    }
    assert_eq!(commands(&journal), ["-367", "-366", "-365", "0", "1", "20"]);
    assert_eq!(sessions.all().count(), 1);
}

#[test]
fn only_the_owner_can_read_it() {
    let state = tempdir().unwrap();
    fs::set_permissions(state.path(), fs::Permissions::from_mode(0o755)).unwrap();
    let journal = Journal::new(state.path());
    journal.append(&running("ls").seal()).unwrap();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let day = journal.days().unwrap().remove(0);
    assert_eq!([state.path(), &journal.folder(), day.path()].map(mode), [0o700, 0o700, 0o600]);
}

#[test]
fn every_string_is_redacted() {
    let token = with_secrets("ghp_{RANDOM36}");
    let text = || token.clone();
    let ruling = Ruling {
        rule: text(),
        verdict: Verdict::Ask,
        risk: Risk::High,
        safer: text(),
        advice: Some(kingsentry_messages::call::verbatim(text())),
    };
    let record = Record {
        session: text(),
        directory: text(),
        tool: Some(text()),
        command: Some(text()),
        rules: vec![text()],
        reason: Some(text()),
        effects: vec![Effect {
            command: text(),
            summary: text(),
            target: text(),
            ruling: Some(ruling),
            kind: None,
            message: Some(kingsentry_messages::call::verbatim(text())),
            losses: vec![ShownLoss { path: text(), worth: Worth::Edits }],
        }],
        problems: vec![text()],
        payload: json!({ &token: [{ "deep": token }], "password": "tulip", "words": ["--api-key", "daisy"] }),
        ..Record::new(&token, &token)
    };
    let line = serde_json::to_string(&*record.seal()).unwrap();
    assert!([token.as_str(), "tulip", "daisy"].iter().all(|secret| !line.contains(secret)), "{line}");
}

#[test]
fn a_secret_across_the_cut_leaves_no_half() {
    let token = with_secrets("ghp_{RANDOM36}");
    let sealed = running(format!("{} {token} {}", "x".repeat(MAX_TEXT_BYTES - 14), "中".repeat(99))).seal();
    let command = sealed.command.as_deref().unwrap();
    assert!(command.ends_with("x [redacted] [cut: 297 more bytes]"), "{command}");
}

#[test]
fn a_huge_record_is_cut_and_keeps_what_matters() {
    let effect = |ruling| Effect {
        command: "rm x".into(),
        summary: "deletes x".into(),
        target: "x".into(),
        ruling,
        ..Effect::default()
    };
    let ruling = Ruling {
        rule: "a.b".into(),
        verdict: Verdict::Deny,
        risk: Risk::High,
        safer: String::new(),
        advice: None,
    };
    let mut effects = vec![effect(None); 5000];
    effects.push(effect(Some(ruling.clone())));
    let deep = (0..100).fold(json!(1), |inner, _| json!([inner]));
    let payload = json!({ "tool_input": { "deep": deep, "many": vec![""; 100_000] }, "tool_name": "bash" });
    let sealed = Record { effects, payload, ..running("ls") }.seal();
    assert!(serde_json::to_vec(&*sealed).unwrap().len() < 32 * 1024);
    assert_eq!(sealed.effects[0].ruling, Some(ruling));
    assert_eq!(sealed.payload["tool_name"], "bash");
}
