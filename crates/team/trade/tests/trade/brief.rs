//! The morning brief.

use std::fs;
use std::time::Duration;

use kingsentry_trade::Section;
use serde_json::{Value, json};

use crate::daemon::{LOOPS, with_daemon};
use crate::rig::{MORE_NEWS, PUSH, Rig, assert_has};
use crate::stand_in::Reply;

async fn with_sources() -> Rig {
    let mut rig = Rig::new().await;
    rig.config["treasury"] = json!({ "yield_watchlist": { "^TNX": "10-year yield" } });
    rig.config["data_sources"] = json!({ "market": { "instruments": ["btc-usdt"] } });
    rig.okx("market/ticker?instId=BTC-USDT", &json!([{ "last": "91800.5", "open24h": "90000" }]));
    rig.okx("public/funding-rate?instId=BTC-USDT-SWAP", &json!([{ "fundingRate": "0.0001" }]));
    rig.okx(
        "public/open-interest?instType=SWAP&instId=BTC-USDT-SWAP",
        &json!([{ "oi": "3487749.42", "oiCcy": "34877.49" }]),
    );
    rig.quote("ACME", 100.0, 101.5);
    rig.quote("%5ETNX", 4.2, 4.17);
    let article = |title, time| json!({ "id": title, "title": title, "desc": null, "publishedAt": time });
    let news =
        json!([article("Fresh", "2026-01-07T01:00:00.000Z"), article("Old", "2026-01-06T16:59:00.000Z")]);
    rig.services.will(MORE_NEWS, Reply::json(&news));
    rig
}

#[tokio::test]
async fn a_brief_has_every_section_and_says_what_failed() {
    let rig = with_sources().await;
    let brief = rig.open(PUSH).brief(&Section::ALL, None).await.unwrap();
    let expected = "Morning brief, 2026-01-07 12:00 EST\n\n\
        Market\nBTC-USDT: 91800.5, +2.00% in 24 h, funding +0.0100%, open interest 34877 coins\n\n\
        Stocks\nAcme (ACME): 101.50, +1.50%\n\n\
        Treasury\n20+ year Treasury ETF (TLT): unavailable (HTTP 404 Not Found)\n10-year yield (^TNX): 4.170%, -3.0 bp\n\n\
        News\n- Fresh";
    assert_eq!(brief.text, expected);
    assert_has(&rig.problem("brief").unwrap(), &["treasury", "404"]);

    rig.deliver().await;
    assert_eq!(rig.services.accepted(), [expected]);
    let scratchpad: Value =
        serde_json::from_slice(&fs::read(rig.files.folder.join("scratchpad.json")).unwrap()).unwrap();
    assert_eq!(json!([scratchpad["format"], scratchpad["last_brief_push"]["ok"]]), json!([1, true]));
}

#[tokio::test]
async fn a_brief_reads_the_regime_itself_and_has_no_section_twice() {
    let rig = with_sources().await;
    rig.bitcoin(90.0, [].into_iter());
    let brief =
        rig.open(PUSH).brief(&[Section::Market, Section::Stocks, Section::Market], None).await.unwrap();
    assert_eq!(brief.text.matches("Regime: risk_off").count(), 1, "{}", brief.text);
}

#[tokio::test]
async fn an_engine_sums_up_the_news_and_picks_three_highlights() {
    let rig = with_sources().await;
    rig.will_answer(Ok("All quiet.".into()));
    rig.will_answer(Ok("One\n\nTwo\nThree\nFour".into()));
    let brief = rig.open(PUSH).brief(&Section::ALL, Some(48)).await.unwrap();
    assert_has(&brief.text, &["One\nTwo\nThree\n\nMarket", "2 headlines:\nAll quiet."]);
}

/// Sets the clock to each time, and sees how many briefs have been pushed a moment later.
async fn assert_briefs(hour: u8, steps: &[(&str, usize)]) {
    let mut rig = with_sources().await;
    rig.config["briefing"] = json!({ "enabled": ["stocks"], "schedule_hour": hour });
    rig.clock.set(steps[0].0);
    with_daemon(&mut rig, &[], async |rig| {
        for (time, count) in steps {
            rig.clock.until_asleep(LOOPS).await;
            rig.clock.set(time);
            for seconds in [30, 5] {
                rig.clock.pass(Duration::from_secs(seconds));
                rig.clock.until_asleep(LOOPS).await;
            }
            assert_eq!(rig.services.accepted().len(), *count, "at {time}");
        }
    })
    .await;
    with_daemon(&mut rig, &[], async |rig| rig.clock.until_asleep(LOOPS).await).await;
    rig.deliver().await;
    assert_eq!(rig.services.accepted().len(), steps.last().unwrap().1, "after a restart");
}

#[tokio::test]
async fn it_comes_once_a_day_at_the_hour_and_after_sleep() {
    let steps = [
        ("2026-01-07T04:59-05:00", 0),
        ("2026-01-07T05:00-05:00", 1),
        ("2026-01-07T23:59-05:00", 1),
        ("2026-01-08T04:59-05:00", 1),
        ("2026-01-11T14:00-05:00", 2),
    ];
    assert_briefs(5, &steps).await;
}

#[tokio::test]
async fn a_clock_that_is_set_neither_repeats_a_day_nor_costs_one() {
    let steps = [
        ("2026-01-07T05:00-05:00", 1),
        ("2026-01-07T04:00-05:00", 1),
        ("2030-01-01T06:00-05:00", 2),
        ("2026-01-07T06:00-05:00", 2),
        ("2026-01-08T05:00-05:00", 3),
    ];
    assert_briefs(5, &steps).await;
}

#[tokio::test]
async fn an_hour_that_is_skipped_or_comes_twice_gives_one_brief() {
    assert_briefs(2, &[("2026-03-08T01:59-05:00", 0), ("2026-03-08T03:00-04:00", 1)]).await;
    assert_briefs(
        1,
        &[("2026-11-01T00:59-04:00", 0), ("2026-11-01T01:00-04:00", 1), ("2026-11-01T01:00-05:00", 1)],
    )
    .await;
}

#[tokio::test]
async fn it_waits_for_a_network_that_is_not_up_yet() {
    let mut rig = Rig::new().await;
    rig.config["briefing"]["enabled"] = json!(["stocks"]);
    with_daemon(&mut rig, &[], async |rig| {
        rig.clock.until_asleep(LOOPS).await;
        assert!(rig.problem("brief").is_some());
        rig.quote("ACME", 100.0, 101.0);
        rig.clock.pass(Duration::from_mins(5));
        rig.clock.until_asleep(LOOPS).await;
    })
    .await;
    rig.deliver().await;
    let [text] = rig.services.accepted().try_into().unwrap();
    assert_has(&text, &["+1.00%"]);
}
