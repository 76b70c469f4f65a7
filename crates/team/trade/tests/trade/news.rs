//! The rule `panews`.

use std::ops::RangeInclusive;
use std::time::Duration;

use kingsentry_protocol::Engine;
use kingsentry_trade::NoAnswer;
use kingsentry_trade::Severity::{Info, Warning};
use serde_json::{Value, json};

use crate::rig::{MORE_NEWS, NEWS, Rig, assert_has};
use crate::stand_in::Reply;

fn articles(numbers: RangeInclusive<u32>) -> Reply {
    let article =
        |number| json!({ "id": format!("a{number}"), "title": format!("新闻 {number}"), "desc": null });
    Reply::json(&numbers.rev().map(article).collect())
}

/// Each grade is an impact, a direction and an asset.
fn will_grade(rig: &Rig, grades: &[&str]) {
    let grade = |(idx, grade): (usize, &&str)| {
        let words: Vec<_> = grade.split(' ').collect();
        json!({ "idx": idx, "impact": words[0], "direction": words[1], "asset": words[2], "meme_potential": words[2] == "MEME", "reason": "So." })
    };
    rig.will_answer(Ok(json!({ "grades": grades.iter().enumerate().map(grade).collect::<Value>() })));
}

#[tokio::test]
async fn high_impact_warns_medium_and_memes_inform_and_no_article_is_graded_twice() {
    let rig = Rig::new().await;
    rig.services.will(NEWS, articles(1..=4));
    will_grade(&rig, &["high bearish btc", "medium bullish ETH", "low neutral MEME", "low neutral "]);
    let alerts = rig.check("q").await.alerts;
    let found: Vec<_> = alerts.iter().map(|it| (it.title.as_str(), it.severity, it.asset.as_str())).collect();
    assert_eq!(found, [("新闻 4", Warning, "BTC"), ("新闻 3", Info, "ETH"), ("新闻 2", Info, "MEME")]);

    will_grade(&rig, &["high bearish BTC"; 4]);
    for _ in 0..3 {
        rig.clock.pass(Duration::from_hours(20));
        assert_eq!(rig.severities("panews").await, []);
    }
    assert_eq!(rig.engines.asked.borrow().len(), 1);
}

#[tokio::test]
async fn one_asset_and_direction_warns_once_in_two_hours() {
    let rig = Rig::new().await;
    let steps = [
        (0, "high bearish BTC", Warning),
        (119, "high bearish BTC", Info),
        (0, "high bullish BTC", Warning),
        (1, "high bearish BTC", Warning),
    ];
    for (newest, (minutes, grade, severity)) in (1..).zip(steps) {
        rig.clock.pass(Duration::from_mins(minutes));
        rig.services.will(NEWS, articles(1..=newest));
        will_grade(&rig, &[grade]);
        assert_eq!(rig.severities("panews").await, [severity], "article {newest}");
    }
}

#[tokio::test]
async fn without_an_engine_all_is_info() {
    let rig = Rig::new().await;
    rig.services.will(NEWS, articles(1..=2));
    assert_eq!(rig.severities("panews").await, [Info, Info]);
    assert_eq!((rig.severities("panews").await, rig.problem("panews")), (vec![], None));
}

#[tokio::test]
async fn an_article_whose_grading_failed_can_still_warn() {
    for failure in
        [Err(NoAnswer::Failed("no quota".into())), Ok(json!({ "grades": [{ "idx": 0, "impact": "huge" }] }))]
    {
        let rig = Rig::new().await;
        rig.services.will(NEWS, articles(1..=2));
        rig.will_answer(failure);
        assert_eq!(rig.severities("panews").await, [Info, Info]);
        assert_has(&rig.problem("panews").unwrap(), &["grading"]);

        will_grade(&rig, &["high bullish SOL", "medium bullish ETH"]);
        assert_eq!((rig.severities("panews").await, rig.problem("panews")), (vec![Warning], None));
    }
}

#[tokio::test]
async fn the_next_engine_stands_in_for_one_that_fails() {
    let mut rig = Rig::new().await;
    rig.config["llm"] = json!({ "default_backend": "Codex", "disabled_backends": ["grok"], "agent_tasks": { "panews": { "backend": "claude" } } });
    rig.services.will(NEWS, articles(1..=1));
    rig.will_answer(Err(NoAnswer::Failed("no quota".into())));
    will_grade(&rig, &["high bullish SOL"]);
    assert_eq!(rig.severities("panews").await, [Warning]);
    let asked: Vec<_> = rig.engines.asked.take().into_iter().map(|(engine, _)| engine).collect();
    assert_eq!(asked, [Engine::Claude, Engine::Codex]);
}

#[tokio::test]
async fn an_article_that_the_guard_withholds_costs_no_other_its_grade() {
    let rig = Rig::new().await;
    rig.services.will(NEWS, articles(1..=2));
    rig.will_answer(Err(NoAnswer::Withheld));
    rig.will_answer(Err(NoAnswer::Withheld));
    will_grade(&rig, &["high bullish SOL"]);
    assert_eq!(rig.severities("panews").await, [Info, Warning]);
    assert_eq!((rig.severities("panews").await, rig.problem("panews")), (vec![], None));
}

#[tokio::test]
async fn what_came_during_sleep_is_fetched_back_to_the_last_article_seen() {
    let rig = Rig::new().await;
    rig.services.will(NEWS, articles(11..=25));
    rig.check("panews").await;
    rig.services.will(NEWS, articles(41..=55));
    rig.services.will(MORE_NEWS, articles(1..=55));
    assert_eq!(rig.severities("panews").await.len(), 30);
}

#[tokio::test]
async fn a_failed_grading_is_not_taken_for_a_gap_in_the_news() {
    let rig = Rig::new().await;
    rig.services.will(NEWS, articles(41..=55));
    rig.services.will(MORE_NEWS, articles(1..=55));
    rig.will_answer(Err(NoAnswer::Failed("no quota".into())));
    assert_eq!(rig.severities("panews").await.len(), 15);
    assert_eq!(rig.severities("panews").await, []);
}

#[tokio::test]
async fn an_article_that_waits_for_its_grade_gets_it_when_it_is_no_longer_among_the_latest() {
    let rig = Rig::new().await;
    rig.services.will(NEWS, articles(11..=12));
    rig.will_answer(Err(NoAnswer::Failed("no quota".into())));
    rig.check("panews").await;
    rig.services.will(NEWS, articles(26..=40));
    rig.services.will(MORE_NEWS, articles(1..=40));
    will_grade(&rig, &["low neutral "; 25]);
    rig.will_answer(Err(NoAnswer::Failed("no quota".into())));
    assert_eq!(rig.severities("panews").await, [Info; 3]);

    will_grade(&rig, &["high bullish A", "low neutral ", "low neutral ", "low neutral ", "high bullish B"]);
    let titles: Vec<_> = rig.check("panews").await.alerts.into_iter().map(|it| it.title).collect();
    assert_eq!(titles, ["新闻 15", "新闻 11"]);
    assert_eq!((rig.severities("panews").await, rig.services.asked(MORE_NEWS)), (vec![], 2));
}

#[tokio::test]
async fn an_alert_says_when_its_article_was_published() {
    let rig = Rig::new().await;
    let feed =
        json!([{ "id": "a", "title": "Late", "desc": "Text", "publishedAt": "2026-01-07T08:00:00.000Z" }]);
    rig.services.will(NEWS, Reply::json(&feed));
    will_grade(&rig, &["high bullish SOL"]);
    let detail = "Text\nPublished 2026-01-07 03:00 EST.\nGraded SOL bullish: So.";
    assert_eq!(rig.check("panews").await.alerts[0].detail, detail);
}

#[tokio::test]
async fn an_odd_feed_raises_no_false_alert() {
    let cases = [
        (json!([]), 0, false),
        (
            json!([{ "id": "a", "title": null }, 5, { "id": 7, "title": "Fine", "publishedAt": "soon" }]),
            1,
            false,
        ),
        (json!([{ "id": "a", "title": "Twice" }, { "id": "a", "title": "Twice" }]), 1, false),
        (json!([{ "headline": "Changed" }]), 0, true),
        (json!({ "error": "down" }), 0, true),
    ];
    for (feed, alerts, is_degraded) in cases {
        let rig = Rig::new().await;
        rig.services.will(NEWS, Reply::json(&feed));
        assert_eq!(
            (rig.severities("panews").await.len(), rig.problem("panews").is_some()),
            (alerts, is_degraded)
        );
    }
}
