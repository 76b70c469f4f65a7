//! Reading the alert log.

use std::fs::{self, File};
use std::io::Write as _;

use kingsentry_trade::{Files, Filter, Severity, Viewer};
use serde_json::json;

use crate::rig::Rig;

#[tokio::test]
async fn alerts_are_filtered_and_paged_from_the_newest() {
    let rig = Rig::new().await;
    assert_eq!((rig.logged(), rig.viewer().overview().unwrap().sources), (vec![], vec![]));
    rig.raise("one", json!({ "title": "a", "asset": "btc" })).await;
    let second = rig.raise("two", json!({ "title": "b", "severity": "warning", "detail": "On Btc" })).await;
    rig.raise_critical("c").await;
    let cases = [
        (Filter::default(), "cba", false),
        (Filter { rule: Some("one".into()), ..Filter::default() }, "ca", false),
        (Filter { least: Some(Severity::Warning), ..Filter::default() }, "cb", false),
        (Filter { text: Some(" bTC".into()), ..Filter::default() }, "ba", false),
        (Filter { limit: Some(2), ..Filter::default() }, "cb", true),
        (Filter { limit: Some(1), before: Some(second.id), ..Filter::default() }, "a", false),
    ];
    for (filter, titles, has_more) in cases {
        let page = rig.viewer().alerts(&filter).unwrap();
        let found: String = page.alerts.into_iter().map(|alert| alert.title).collect();
        assert_eq!((found.as_str(), page.has_more), (titles, has_more), "{filter:?}");
    }
}

#[tokio::test]
async fn a_full_log_is_set_aside_and_still_read() {
    let rig = Rig::new().await;
    let log = rig.files.alert_log();
    for title in ["a", "b", "c", "d", "e", "f"] {
        rig.raise_critical(title).await;
        File::options().append(true).open(&log).unwrap().write_all(&vec![b'x'; 10 << 20]).unwrap();
    }
    assert_eq!(fs::read_dir(log.parent().unwrap()).unwrap().count(), 6, "five logs and the latest alert");
    let page = rig.viewer().alerts(&Filter { limit: Some(1), ..Filter::default() }).unwrap();
    assert!(page.has_more && page.alerts[0].title == "f");
}

#[tokio::test]
async fn a_moved_log_is_found_and_the_original_tools_records_are_read() {
    let mut rig = Rig::new().await;
    let moved = rig.home.path().join("elsewhere.jsonl");
    let old = json!({ "rule": "股票异动", "rule_id": "stocks", "severity": "info", "title": "Old", "timestamp": "2025-01-01T00:00:00.000Z" });
    fs::write(&moved, format!("{old}\r\n")).unwrap();
    rig.files.moved_alert_log = Some(moved);
    let new = rig.raise_critical("New").await;
    let filter = Filter { before: Some(new.id), ..Filter::default() };
    assert_eq!(Viewer::new(Files::in_home(rig.home.path())).alerts(&filter).unwrap().alerts[0].title, "Old");
}
