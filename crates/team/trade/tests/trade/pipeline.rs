//! Regime cap, confluence, log, gate and daily cap, and a crash between them.

use std::fs;
use std::time::Duration;

use kingsentry_trade::Severity::{Critical, Info, Warning};
use kingsentry_trade::{Mode, PushStatus, Regime};
use serde_json::{Value, json};

use crate::rig::{PUSH, Rig, assert_has, check};

/// Four-hour closes that rise by `up` and fall by `down`, in turn.
fn swings(up: f64, down: f64) -> impl DoubleEndedIterator<Item = f64> {
    (0..=14).map(move |step| 100.0 + f64::from((step + 1) / 2) * up - f64::from(step / 2) * down)
}

#[tokio::test]
async fn each_threshold_of_the_regime_from_both_sides() {
    let cases = [
        (105.02, (1.0, 1.0), Regime::Neutral),
        (105.03, (1.0, 1.0), Regime::RiskOn),
        (94.98, (1.0, 1.0), Regime::Neutral),
        (94.97, (1.0, 1.0), Regime::RiskOff),
        (110.0, (3.9, 1.0), Regime::RiskOn),
        (110.0, (4.1, 1.0), Regime::Volatile),
        (110.0, (3.9, 3.9), Regime::RiskOn),
        (110.0, (4.1, 4.1), Regime::Volatile),
    ];
    for (today, (up, down), regime) in cases {
        let rig = Rig::new().await;
        rig.bitcoin(today, swings(up, down));
        let alert = rig
            .raise("one", json!({ "title": "Down", "asset": "BTC", "severity": "warning", "direction": -1 }))
            .await;
        let severity = if regime == Regime::RiskOn { Info } else { Warning };
        assert_eq!((alert.regime, alert.severity), (regime, severity), "{today} {up} {down}");
        assert_eq!(json!(alert.prices), json!({ "BTC": 90_000.0, "ETH": 3000.0, "SOL": 150.0 }));
    }
}

#[tokio::test]
async fn the_regime_lowers_only_what_is_bearish_and_not_gated() {
    let mut rig = Rig::new().await;
    rig.bitcoin(110.0, swings(1.0, 1.0));
    let line = |title, direction, tags| json!({ "title": title, "severity": "warning", "direction": direction, "tags": ["crypto", tags] });
    rig.will_print(
        "one",
        &[line("a", -1, ""), line("b", 0, ""), line("c", 1, ""), line("d", -1, "regime_gated")],
    );
    assert_eq!(rig.severities("one").await, [Info, Warning, Warning, Warning]);

    rig.config["alerts"]["regime_cap"] = false.into();
    assert_eq!(rig.raise("one", line("e", -1, "")).await.severity, Warning);
    assert_eq!(rig.services.asked("bar=1D"), 1);
}

#[tokio::test]
async fn bitcoin_lowers_no_critical_alert_and_nothing_outside_crypto() {
    let mut rig = Rig::new().await;
    rig.config["treasury"] = json!({ "yield_watchlist": {} });
    rig.bitcoin(110.0, swings(1.0, 1.0));
    rig.quote("ACME", 100.0, 90.0);
    rig.quote("TLT", 100.0, 98.5);
    assert_eq!(rig.severities("stocks").await, [Critical]);
    assert_eq!(rig.severities("treasury").await, [Warning]);

    let line = |asset, severity, chain| json!({ "title": "Down", "asset": asset, "severity": severity, "direction": -1, "token_chain": chain });
    let lines = [
        line("BTC", "critical", ""),
        line("OIL", "warning", ""),
        line("$eth", "warning", ""),
        line("WIF", "warning", "solana"),
    ];
    rig.will_print("one", &lines);
    assert_eq!(rig.severities("one").await, [Critical, Warning, Info, Info]);
}

#[tokio::test]
async fn a_regime_that_cannot_be_renewed_runs_out() {
    let rig = Rig::new().await;
    rig.bitcoin(110.0, swings(1.0, 1.0));
    for (hours, severity) in [(0, Info), (11, Info), (1, Warning)] {
        rig.clock.pass(Duration::from_hours(hours));
        let alert = rig.raise(
            "one",
            json!({ "id": hours, "title": "Down", "asset": "BTC", "severity": "warning", "direction": -1 }),
        );
        assert_eq!(alert.await.severity, severity);
        rig.services.script().replies.clear();
    }
    assert_has(&rig.problem("okx").unwrap(), &["404"]);
}

#[tokio::test]
async fn confluence_needs_another_rule_the_same_asset_and_one_direction_within_the_window() {
    let cases: [(&str, &str, &[i8], u64, bool); 8] = [
        ("one", "$btc", &[1], 900, true),
        ("one", "BTC", &[1, 1], 0, true),
        ("one", "BTC", &[1], 901, false),
        ("two", "BTC", &[1], 0, false),
        ("one", "ETH", &[1], 0, false),
        ("one", "BTC", &[-1], 0, false),
        ("one", "BTC", &[-1, 1], 0, false),
        ("one", "BTC", &[0], 0, false),
    ];
    for (rule, asset, directions, seconds, is_promoted) in cases {
        let rig = Rig::new().await;
        for (id, direction) in directions.iter().enumerate() {
            rig.raise(rule, json!({ "id": id, "title": "First", "asset": asset, "direction": direction }))
                .await;
        }
        rig.clock.pass(Duration::from_secs(seconds));
        let alert = rig.raise("two", json!({ "title": "Second", "asset": "BTC", "direction": 0.5 })).await;
        let expected =
            if is_promoted { (Warning, PushStatus::Queued) } else { (Info, PushStatus::BelowGate) };
        assert_eq!((alert.severity, alert.push), expected, "{rule} {asset} {directions:?} {seconds}");
        assert_eq!(alert.confluence_promoted, is_promoted);
    }
}

#[tokio::test]
async fn there_is_no_confluence_without_an_asset_or_when_it_is_off() {
    for (asset, key, value) in [
        ("", "confluence", json!({})),
        ("BTC", "confluence", json!({ "enabled": false })),
        ("BTC", "confluence_enabled", json!(false)),
    ] {
        let mut rig = Rig::new().await;
        rig.config["alerts"][key] = value;
        for rule in ["one", "two"] {
            assert_eq!(
                rig.raise(rule, json!({ "title": "Up", "asset": asset, "direction": 1 })).await.severity,
                Info
            );
        }
    }
}

#[tokio::test]
async fn the_daily_cap_binds_one_rules_warnings_until_local_midnight() {
    let rig = Rig::new().await;
    let warning = |id: u8| json!({ "id": id, "title": "Warning", "severity": "warning" });
    rig.raise_critical("Before").await;
    for id in 1..=5 {
        assert_eq!(rig.raise("one", warning(id)).await.push, PushStatus::Queued);
    }
    rig.clock.set("2026-01-07T23:59-05:00");
    assert_eq!(rig.raise("one", warning(6)).await.push, PushStatus::OverCap);
    assert_eq!(rig.raise_critical("After").await.push, PushStatus::Queued);
    assert_eq!(rig.raise("two", warning(7)).await.push, PushStatus::Queued);
    rig.clock.pass(Duration::from_mins(1));
    assert_eq!(rig.raise("one", warning(8)).await.push, PushStatus::Queued);

    rig.deliver().await;
    assert_eq!((rig.logged().len(), rig.services.accepted().len()), (10, 9));
}

#[tokio::test]
async fn a_dry_run_stores_and_sends_nothing() {
    let rig = Rig::new().await;
    rig.quote("ACME", 100.0, 90.0);
    rig.bitcoin(100.0, swings(1.0, 1.0));
    let watch = rig.open(Mode { is_dry: true, ..PUSH });
    assert_eq!(check(&watch, "stocks").await.alerts[0].push, PushStatus::Queued);
    assert_eq!(watch.deliver().await.unwrap(), None);
    assert!(!rig.files.folder.exists());
    assert_eq!(rig.severities("stocks").await, [Critical]);
}

#[tokio::test]
async fn a_run_that_does_not_push_takes_no_alert_from_one_that_does() {
    let rig = Rig::new().await;
    rig.quote("ACME", 100.0, 90.0);
    for mode in [Mode::default(), Mode::default(), PUSH, Mode::default(), PUSH] {
        check(&rig.open(mode), "stocks").await;
    }
    rig.deliver().await;
    assert_eq!((rig.logged().len(), rig.services.accepted().len()), (1, 1));
}

#[tokio::test]
async fn a_crash_around_the_write_to_the_log_neither_loses_nor_doubles_an_alert() {
    let rig = Rig::new().await;
    let (log, ledger) = (rig.files.alert_log(), rig.files.folder.join("state/ledger.json"));
    fs::create_dir_all(&log).unwrap();
    rig.will_print(
        "one",
        &[json!({ "title": "First", "severity": "critical" }), json!({ "title": "Second" })],
    );
    rig.check("one").await;
    assert_has(&rig.problem("log").unwrap(), &["alert_log.jsonl"]);
    let before_the_log = fs::read(&ledger).unwrap();
    fs::remove_dir(&log).unwrap();
    rig.check("one").await;
    let whole = fs::read(&log).unwrap();
    let first_line = whole.iter().position(|byte| *byte == b'\n').unwrap();

    for written in [0, 9, first_line, first_line + 1, first_line + 9, whole.len()] {
        fs::write(&ledger, &before_the_log).unwrap();
        fs::write(&log, &whole[..written]).unwrap();
        rig.check("one").await;
        assert_eq!(rig.logged(), ["First", "Second"], "after {written} bytes");
        assert_eq!((rig.viewer().overview().unwrap().outbox.len(), rig.problem("log")), (1, None));
    }
}

#[tokio::test]
async fn a_record_has_the_original_tools_fields_and_a_format() {
    let rig = Rig::new().await;
    rig.quote("ACME", 100.0, 90.0);
    rig.check("stocks").await;
    let mut record: Value = serde_json::from_slice(&fs::read(rig.files.alert_log()).unwrap()).unwrap();
    assert!(record["id"].take().is_u64());
    let expected = json!({
        "format": 1, "id": null, "timestamp": "2026-01-07T17:00:00Z", "rule_id": "stocks", "rule_key": "f",
        "rule": "Stock moves", "severity": "critical", "title": "Acme (ACME) -10.00%",
        "detail": "90.00 USD, from a close of 100.00. Quoted 2026-01-07 12:00 EST.", "asset": "ACME",
        "direction": -1.0, "strength": 1.0, "token_contract": "", "token_chain": "", "token_mcap": 0.0, "prices": {},
        "regime": "neutral", "regime_capped": false, "confluence_promoted": false, "push": "queued",
    });
    assert_eq!(record, expected);
}

#[tokio::test]
async fn a_clock_that_was_far_ahead_silences_nothing() {
    let rig = Rig::new().await;
    rig.clock.set("2036-01-01T00:00Z");
    let early = rig.raise_critical("Again").await;
    rig.deliver().await;
    rig.clock.set("2026-01-01T00:00Z");
    assert!(rig.raise_critical("Again").await.id > early.id);
    assert!(rig.deliver().await.is_complete());
}

#[tokio::test]
async fn a_ledger_that_is_damaged_or_newer_is_left_alone() {
    let rig = Rig::new().await;
    rig.raise_critical("Kept").await;
    let (watch, ledger) = (rig.open(PUSH), rig.files.folder.join("state/ledger.json"));
    for (text, cause) in [("{\"outbox\":", "EOF"), ("{\"format\":2}", "newer release")] {
        fs::write(&ledger, text).unwrap();
        let error = watch.check(watch.config().rule("one").unwrap()).await.unwrap_err();
        assert_has(&error.to_string(), &["ledger.json", cause]);
        assert_eq!(fs::read_to_string(&ledger).unwrap(), text);
    }
}
