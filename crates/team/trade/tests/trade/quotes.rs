//! The rules `stocks` and `treasury`.

use std::time::Duration;

use kingsentry_trade::Severity::{Critical, Info, Warning};
use kingsentry_trade::{Clock as _, Section};
use serde_json::json;

use crate::rig::{PUSH, Rig, assert_has, chart, check, quote_of};
use crate::stand_in::Reply;

const DAY: i64 = 86_400;

#[tokio::test]
async fn each_threshold_of_a_stock_from_both_sides() {
    let cases = [
        (
            "ACME",
            "ACME",
            [(104.99, None), (105.0, Some(Info)), (107.99, Some(Info)), (108.0, Some(Critical))],
        ),
        ("acme", "ACME", [(95.01, None), (95.0, Some(Info)), (92.01, Some(Info)), (92.0, Some(Critical))]),
        ("GLD", "GLD", [(102.99, None), (103.0, Some(Info)), (107.99, Some(Info)), (108.0, Some(Critical))]),
        (
            "SH000001",
            "000001.SS",
            [(97.01, None), (97.0, Some(Info)), (92.01, Some(Info)), (92.0, Some(Critical))],
        ),
    ];
    for (symbol, address, prices) in cases {
        for (price, expected) in prices {
            let mut rig = Rig::new().await;
            rig.config["stocks"]["watchlist"] = json!({ symbol: "" });
            rig.quote(address, 100.0, price);
            assert_eq!(rig.severities("f").await, Vec::from_iter(expected), "{symbol} at {price}");
            assert_eq!((rig.problem("stocks"), rig.services.asked("/chart/")), (None, 1));
        }
    }
}

#[tokio::test]
async fn symbols_are_spelled_for_yahoo() {
    let mut rig = Rig::new().await;
    rig.config["stocks"]["watchlist"] =
        json!({ "01810": "", "00700": "", "SZ399001": "", "VIX": "", "SHOP": "", "GC=F": "" });
    for address in ["1810.HK", "0700.HK", "399001.SZ", "%5EVIX", "SHOP", "GC%3DF"] {
        rig.quote(address, 100.0, 110.0);
    }
    assert_eq!(rig.severities("stocks").await, [Critical; 6]);
}

#[tokio::test]
async fn extended_hours_are_measured_from_the_last_regular_close() {
    let cases = [
        (60, 104.99, None),
        (60, 105.0, Some(Info)),
        (60, 92.01, Some(Info)),
        (60, 92.0, Some(Warning)),
        (DAY, 80.0, None),
    ];
    for (age, late, expected) in cases {
        let rig = Rig::new().await;
        let now = rig.clock.now().as_second();
        let mut meta = json!({
            "regularMarketPrice": 100, "chartPreviousClose": 99, "regularMarketTime": now - 3600,
            "currentTradingPeriod": { "regular": { "start": now - 27_000, "end": now - 3600 } },
        });
        rig.services.will(&quote_of("ACME"), chart(&meta, &[]));
        // Over two days, this is the close of the day before yesterday.
        meta["chartPreviousClose"] = 50.into();
        let request = "/v8/finance/chart/ACME?interval=5m&range=2d&includePrePost=true";
        rig.services.will(request, chart(&meta, &[(now - age, Some(late)), (now, None)]));
        assert_eq!(rig.severities("stocks").await, Vec::from_iter(expected), "{late}");
        assert_eq!(rig.problem("stocks"), None);
    }
}

#[tokio::test]
async fn each_threshold_of_a_bond_price_from_both_sides() {
    for (price, expected) in
        [(110.0, None), (99.01, None), (99.0, Some(Warning)), (98.01, Some(Warning)), (98.0, Some(Critical))]
    {
        let mut rig = Rig::new().await;
        rig.config["treasury"] = json!({ "yield_watchlist": {} });
        rig.quote("TLT", 100.0, price);
        assert_eq!(rig.severities("b").await, Vec::from_iter(expected), "{price}");
    }
}

/// As at Yahoo, the history ends with today's price, and its numbers have single precision.
async fn with_yield(previous: f64, price: f64, high: f32) -> Rig {
    let mut rig = Rig::new().await;
    rig.config["treasury"]["yield_watchlist"] = json!({ "^TNX": "10-year yield" });
    rig.quote("%5ETNX", previous, price);
    let now = rig.clock.now().as_second();
    let bars = [
        (now - 1500 * DAY, Some(high.into())),
        (now - 9 * DAY, None),
        (now - DAY, Some(previous)),
        (now - 9000, Some(price)),
    ];
    let history = chart(&json!({ "regularMarketPrice": price, "chartPreviousClose": 0.9 }), &bars);
    rig.services.will("/v8/finance/chart/%5ETNX?interval=1d&range=5y", history);
    rig
}

#[tokio::test]
async fn each_threshold_of_a_yield_from_both_sides() {
    for (price, expected) in
        [(4.0, None), (4.249, None), (4.25, Some(Warning)), (4.299, Some(Warning)), (4.3, Some(Critical))]
    {
        let rig = with_yield(4.2, price, 6.0).await;
        assert_eq!(rig.severities("treasury").await, Vec::from_iter(expected), "{price}");
        assert_eq!(rig.problem("treasury"), None);
    }
}

#[tokio::test]
async fn a_yield_near_its_high_warns_and_a_new_high_is_critical() {
    for (price, expected) in
        [(4.937, None), (4.938, Some(Warning)), (4.988, Some(Warning)), (4.989, Some(Critical))]
    {
        let rig = with_yield(4.96, price, 4.988).await;
        assert_eq!(rig.severities("treasury").await, Vec::from_iter(expected), "{price}");
    }
}

#[tokio::test]
async fn the_thresholds_and_the_years_are_the_configured_ones() {
    let mut rig = with_yield(4.2, 4.22, 6.0).await;
    rig.config["treasury"]["yield_rise_warning_bps"] = 2.into();
    rig.config["treasury"]["yield_high_lookback_years"] = 3.into();
    rig.check("treasury").await;
    assert_eq!(
        rig.logged(),
        ["10-year yield (^TNX) +2.0 bp", "10-year yield (^TNX) is at a new 3-year high"]
    );
}

#[tokio::test]
async fn a_cooldown_survives_restarts_and_yields_to_a_graver_move() {
    let rig = Rig::new().await;
    let steps = [
        (0, 95.0, Some(Info)),
        (1, 94.0, None),
        (1, 91.0, Some(Critical)),
        (119, 90.0, None),
        (1, 90.0, Some(Critical)),
    ];
    for (minutes, price, expected) in steps {
        rig.clock.pass(Duration::from_mins(minutes));
        rig.quote("ACME", 100.0, price);
        assert_eq!(rig.severities("stocks").await, Vec::from_iter(expected), "{price}");
    }
}

#[tokio::test]
async fn a_configured_cooldown_wins() {
    let mut rig = Rig::new().await;
    rig.config["alerts"]["cooldowns"] = json!({ "f": 60 });
    for (seconds, count) in [(0, 1), (59, 0), (1, 1)] {
        rig.clock.pass(Duration::from_secs(seconds));
        rig.quote("ACME", 100.0, 90.0);
        assert_eq!(rig.severities("stocks").await.len(), count);
    }
}

#[tokio::test]
async fn fridays_close_is_not_news_all_weekend() {
    let rig = Rig::new().await;
    for (time, price) in [("2026-01-09T15:00-05:00", 91.0), ("2026-01-09T16:00-05:00", 90.0)] {
        rig.clock.set(time);
        rig.quote("ACME", 100.0, price);
        rig.check("stocks").await;
    }
    for _ in 0..6 {
        rig.clock.pass(Duration::from_hours(11));
        assert_eq!(rig.check("stocks").await.repeats, 1);
    }
    rig.quote("ACME", 90.0, 81.0);
    rig.check("stocks").await;
    assert_eq!(rig.logged(), ["Acme (ACME) -9.00%", "Acme (ACME) -10.00%"]);
}

#[tokio::test]
async fn a_bad_reply_raises_nothing_and_shows_as_degraded() {
    let quote =
        |price, previous| chart(&json!({ "regularMarketPrice": price, "chartPreviousClose": previous }), &[]);
    let cases = [
        (quote(None, Some(100)), "lacks a price"),
        (quote(Some(0), Some(100)), "lacks a price"),
        (quote(Some(100), Some(0)), "lacks a previous close"),
        (quote(Some(100), None), "lacks a previous close"),
        (Reply::json(&json!({ "chart": { "result": [] } })), "lacks a result"),
        (Reply::json(&json!({ "chart": { "result": null, "error": {} } })), "lacks a result"),
        (Reply::page(200), "not the expected JSON"),
        (quote(Some(19_100), Some(1)), "cannot be right"),
        (quote(Some(1), Some(100)), "cannot be right"),
        (Reply::page(403), "closed to this region"),
        (Reply::page(429), "turns this client away"),
        (Reply::page(500), "500"),
        (Reply::Says(200, " ".repeat(9 << 20)), "longer than 8 MiB"),
    ];
    for (reply, cause) in cases {
        let rig = Rig::new().await;
        rig.services.will(&quote_of("ACME"), reply);
        let checked = rig.check("stocks").await;
        assert!(checked.alerts.is_empty() && !checked.has_read);
        assert_has(&rig.problem("stocks").unwrap(), &["ACME", cause]);

        rig.quote("ACME", 100.0, 100.0);
        rig.check("stocks").await;
        assert_eq!(rig.problem("stocks"), None);
    }
}

#[tokio::test]
async fn a_symbol_that_hangs_costs_no_other_its_alert() {
    let mut rig = Rig::new().await;
    rig.config["stocks"]["watchlist"] = json!({ "SLOW": "", "ACME": "" });
    rig.config["alerts"]["tick_timeout_ms"] = 8000.into();
    rig.services.will(&quote_of("SLOW"), Reply::Hangs);
    rig.quote("ACME", 100.0, 90.0);
    assert_eq!(rig.severities("stocks").await, [Critical]);
    assert_has(&rig.problem("stocks").unwrap(), &["timeout"]);
}

#[tokio::test]
async fn a_symbol_that_is_turned_away_hides_no_other_symbol_or_rule() {
    let mut rig = Rig::new().await;
    rig.config["treasury"] = json!({ "yield_watchlist": {} });
    rig.config["stocks"]["watchlist"] = json!({ "A": "", "B": "", "C": "", "D": "", "ACME": "" });
    for (symbol, status) in [("A", 429), ("B", 429), ("C", 503), ("D", 503)] {
        rig.services.will(&quote_of(symbol), Reply::page(status));
    }
    rig.quote("ACME", 100.0, 90.0);
    rig.quote("TLT", 100.0, 90.0);
    let watch = rig.open(PUSH);
    for rule in ["stocks", "treasury"] {
        assert_eq!(check(&watch, rule).await.alerts.len(), 1, "{rule}");
    }
    assert_has(&rig.problem("stocks").unwrap(), &["A, B, C, D: backing off"]);
}

#[tokio::test]
async fn an_empty_watchlist_is_no_failure() {
    let rig = Rig::new().await;
    assert!(rig.check("treasury").await.has_read);
    assert!(rig.open(PUSH).brief(&[Section::Treasury], None).await.unwrap().has_read);
}

#[tokio::test]
async fn a_source_that_limits_us_is_left_alone_for_ever_longer() {
    let rig = Rig::new().await;
    let watch = rig.open(PUSH);
    rig.services.will(&quote_of("ACME"), Reply::page(429));
    for (seconds, requests) in [(0, 1), (239, 1), (1, 2), (479, 2), (1, 3)] {
        rig.clock.pass(Duration::from_secs(seconds));
        assert!(check(&watch, "stocks").await.problem.is_some());
        assert_eq!(rig.services.asked("ACME"), requests);
    }
    rig.clock.pass(Duration::from_mins(16));
    rig.quote("ACME", 100.0, 90.0);
    assert_eq!(check(&watch, "stocks").await.alerts.len(), 1);
}
