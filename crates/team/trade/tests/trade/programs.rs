//! A user's own program as a rule.

use std::fs;
use std::process::Command;
use std::time::Duration;

use kingsentry_trade::Mode;
use kingsentry_trade::Severity::{Info, Warning};
use serde_json::json;

use crate::rig::{Rig, assert_has, check, eventually, token};

async fn running(script: &str) -> Rig {
    let mut rig = Rig::new().await;
    rig.config["alerts"]["programs"]["one"]["command"] = json!(["sh", "-c", script]);
    rig
}

#[tokio::test]
async fn a_bad_line_is_named_and_the_others_count() {
    let rig = Rig::new().await;
    let lines = "\u{feff}{\"title\":\"A\",\"severity\":\"Warning\",\"token_mcap\":null}\r\n\r\nhello\n{\"title\":5}\n\
        {\"title\":\"B\",\"severity\":\"huge\"}\n{\"title\":\"C\",\"direction\":-7,\"token_chain\":\"sol\",\"more\":1}";
    fs::write(rig.home.path().join("one"), lines).unwrap();
    let [first, last] = rig.check("one").await.alerts.try_into().unwrap();
    assert_eq!((first.severity, last.severity), (Warning, Info));
    assert_eq!(json!([last.direction, last.coin.token_chain]), json!([-1.0, "sol"]));
    assert_has(
        &rig.problem("one").unwrap(),
        &["line 3: it is not a JSON object", "line 4: title", "line 5: its severity"],
    );
}

#[tokio::test]
async fn only_bad_lines_are_a_failure_and_no_lines_are_not() {
    let rig = Rig::new().await;
    for (lines, has_read) in [(&[json!("hello")][..], false), (&[], true)] {
        rig.will_print("one", lines);
        assert_eq!(rig.check("one").await.has_read, has_read);
    }
}

#[tokio::test]
async fn an_empty_id_or_key_counts_as_none() {
    let rig = Rig::new().await;
    rig.will_print("one", &["A", "B"].map(|title| json!({ "id": "", "key": "", "title": title })));
    assert_eq!(rig.severities("one").await, [Info, Info]);
}

#[tokio::test]
async fn an_id_is_raised_once_and_a_key_again_after_the_cooldown() {
    let rig = Rig::new().await;
    for (hours, count) in [(0, 2), (1, 0), (1, 1), (23, 1), (23, 1)] {
        rig.clock.pass(Duration::from_hours(hours));
        rig.will_print(
            "one",
            &[
                json!({ "id": 1, "title": "Post" }),
                json!({ "key": "gas", "title": format!("Gas at {hours}") }),
            ],
        );
        assert_eq!(rig.severities("one").await.len(), count);
    }
}

#[tokio::test]
async fn a_failure_is_told_in_the_programs_last_words_without_the_token() {
    let rig = running(&format!(
        r#"echo '{{"title":"Kept {0}"}}'; seq 100000 >&2; echo "bad {0}" >&2; exit 3"#,
        token()
    ))
    .await;
    rig.check("one").await;
    assert_eq!(rig.logged(), ["Kept 1234:[token]"]);
    assert_has(&rig.problem("one").unwrap(), &["exit status: 3", "bad 1234:[token]"]);
}

#[tokio::test]
async fn a_program_that_is_missing_or_prints_without_end_is_degraded() {
    for (command, cause) in [
        (json!(["./absent"]), "absent: No such file"),
        (json!(["yes"]), "more than"),
        (json!(["cat", "/dev/zero"]), "more than"),
    ] {
        let mut rig = Rig::new().await;
        rig.config["alerts"]["programs"]["one"]["command"] = command;
        assert_eq!(rig.severities("one").await, []);
        assert_has(&rig.problem("one").unwrap(), &[cause]);
    }
}

#[tokio::test]
async fn nothing_outlives_a_program_whether_it_ends_or_runs_out_of_time() {
    for (ending, is_degraded) in [("", false), ("wait", true)] {
        let mut rig = running(&format!(r#"sleep 600 & echo "{{\"title\":\"$!\"}}"; {ending}"#)).await;
        rig.config["alerts"]["programs"]["one"]["timeout_ms"] = 8000.into();
        let checked = rig.check("one").await;
        assert_eq!(checked.problem.is_some(), is_degraded);
        let state =
            || Command::new("ps").args(["-o", "state=", "-p", &checked.alerts[0].title]).output().unwrap();
        eventually(|| matches!(state().stdout.first(), None | Some(b'Z'))).await;
    }
}

#[tokio::test]
async fn a_program_is_told_of_a_dry_run() {
    let rig = running(r#"echo "{\"title\":\"dry=$KING_AI_TRADE_DRY_RUN\"}""#).await;
    for (is_dry, title) in [(true, "dry=1"), (false, "dry=")] {
        assert_eq!(check(&rig.open(Mode { is_dry, ..Mode::default() }), "one").await.alerts[0].title, title);
    }
}

#[tokio::test]
async fn a_rule_remembers_its_latest_ten_thousand_keys() {
    let rig = Rig::new().await;
    let watch = rig.open(Mode { is_dry: true, ..Mode::default() });
    for (thousand, new) in (0..=10).map(|thousand| (thousand, 1000)).chain([(1, 0), (0, 1000)]) {
        rig.clock.pass(Duration::from_secs(1));
        let lines: Vec<_> =
            (0..1000).map(|id| json!({ "id": thousand * 1000 + id, "title": "Post" })).collect();
        rig.will_print("one", &lines);
        assert_eq!(check(&watch, "one").await.alerts.len(), new);
    }
}
