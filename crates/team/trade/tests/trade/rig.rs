//! A home, its stand-ins and its clock. Each check opens the runtime afresh, as after a restart.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fs;
use std::rc::Rc;
use std::time::{Duration, Instant};

use futures_util::future::LocalBoxFuture;
use kingsentry_protocol::Engine;
use kingsentry_trade::{
    Alert, Analyst, Checked, Clock as _, Config, Delivery, Files, Filter, Mode, NoAnswer, Question, Severity,
    Viewer, Watch,
};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::clock::TestClock;
use crate::stand_in::{Reply, StandIn};

pub(crate) const PUSH: Mode = Mode { pushes_alerts: true, pushes_brief: true, is_dry: false };
pub(crate) const NEWS: &str = "/articles?type=NEWS&take=15";
pub(crate) const MORE_NEWS: &str = "/articles?type=NEWS&take=100";

pub(crate) fn token() -> String {
    format!("{}:{}", 1234, "quince".repeat(3))
}

pub(crate) struct Rig {
    pub(crate) files: Files,
    pub(crate) services: StandIn,
    pub(crate) clock: Rc<TestClock>,
    pub(crate) engines: Rc<Engines>,
    pub(crate) config: Value,
    pub(crate) home: TempDir,
}

/// Once its answers are used up, no engine is installed.
#[derive(Default)]
pub(crate) struct Engines {
    pub(crate) answers: RefCell<VecDeque<Result<Value, NoAnswer>>>,
    pub(crate) asked: RefCell<Vec<(Engine, String)>>,
}

impl Analyst for Engines {
    fn ask<'a>(&'a self, question: Question<'a>) -> LocalBoxFuture<'a, Result<Value, NoAnswer>> {
        let answer = self.answers.borrow_mut().pop_front();
        self.asked.borrow_mut().extend(answer.is_some().then(|| (question.engine, question.text.to_owned())));
        Box::pin(async { answer.unwrap_or(Err(NoAnswer::NoEngine)) })
    }
}

impl Rig {
    /// It watches ACME and no bond, and has the programs `one` and `two`, which print what they are told to.
    pub(crate) async fn new() -> Self {
        let (home, services) = (TempDir::new().unwrap(), StandIn::start().await);
        let url = &services.url;
        let config = json!({
            "endpoints": { "yahoo": url, "panews": url, "okx": url, "telegram": url },
            "telegram": { "bot_token": token(), "push_chat_id": 42 },
            "stocks": { "watchlist": { "ACME": "Acme" } },
            "treasury": { "price_watchlist": {}, "yield_watchlist": {} },
            "briefing": { "enabled": [] },
            "alerts": {
                "rule_stagger_ms": 0,
                "programs": { "one": { "command": ["cat", "one"] }, "two": { "command": ["cat", "two"] } },
            },
        });
        let files = Files::in_home(home.path());
        Self { files, services, clock: Rc::new(TestClock::new()), engines: Rc::default(), config, home }
    }

    pub(crate) fn open(&self, mode: Mode) -> Watch {
        fs::write(&self.files.config, self.config.to_string()).unwrap();
        let config = Config::load(&self.files.config).unwrap();
        Watch::open(self.files.clone(), config, mode, self.clock.clone(), self.engines.clone()).unwrap()
    }

    pub(crate) async fn check(&self, rule: &str) -> Checked {
        check(&self.open(PUSH), rule).await
    }

    pub(crate) async fn severities(&self, rule: &str) -> Vec<Severity> {
        self.check(rule).await.alerts.iter().map(|alert| alert.severity).collect()
    }

    pub(crate) async fn deliver(&self) -> Delivery {
        self.open(PUSH).deliver().await.unwrap().unwrap()
    }

    pub(crate) fn will_print(&self, program: &str, lines: &[Value]) {
        let lines: Vec<_> = lines.iter().map(Value::to_string).collect();
        fs::write(self.home.path().join(program), lines.join("\n")).unwrap();
    }

    /// The one alert that `program` raises by printing `line`.
    pub(crate) async fn raise(&self, program: &str, line: Value) -> Alert {
        self.will_print(program, &[line]);
        let [alert] = self.check(program).await.alerts.try_into().unwrap();
        alert
    }

    pub(crate) async fn raise_critical(&self, title: &str) -> Alert {
        self.raise("one", json!({ "title": title, "severity": "critical" })).await
    }

    /// A quote of this moment, in a regular session. `symbol` is as it is in the address.
    pub(crate) fn quote(&self, symbol: &str, previous: f64, price: f64) {
        let now = self.clock.now().as_second();
        let meta = json!({
            "regularMarketPrice": price, "chartPreviousClose": previous, "regularMarketTime": now, "gmtoffset": -18_000,
            "currency": "USD", "currentTradingPeriod": { "regular": { "start": now - 60, "end": now + 1_000_000 } },
        });
        self.services.will(&quote_of(symbol), chart(&meta, &[]));
    }

    /// Bitcoin is at `today` after 199 days at 100, and its four-hour candles close at `closes`.
    pub(crate) fn bitcoin(&self, today: f64, closes: impl DoubleEndedIterator<Item = f64>) {
        let candle = |close: f64| {
            json!(["0", "1", close.to_string(), close.to_string(), close.to_string(), "1", "1", "1", "1"])
        };
        let days = [today].into_iter().chain([100.0; 199]);
        self.okx("market/candles?instId=BTC-USDT&bar=1D&limit=200", &days.map(candle).collect());
        self.okx("market/candles?instId=BTC-USDT&bar=4H&limit=100", &closes.rev().map(candle).collect());
        for (coin, price) in [("BTC", "90000"), ("ETH", "3000"), ("SOL", "150")] {
            self.okx(
                &format!("market/ticker?instId={coin}-USDT"),
                &json!([{ "last": price, "open24h": "100" }]),
            );
        }
    }

    pub(crate) fn okx(&self, request: &str, data: &Value) {
        self.services.will(
            &format!("/api/v5/{request}"),
            Reply::json(&json!({ "code": "0", "msg": "", "data": data })),
        );
    }

    pub(crate) fn will_answer(&self, answer: Result<Value, NoAnswer>) {
        self.engines.answers.borrow_mut().push_back(answer);
    }

    pub(crate) fn viewer(&self) -> Viewer {
        Viewer::new(self.files.clone())
    }

    /// The titles in the log, the oldest first.
    pub(crate) fn logged(&self) -> Vec<String> {
        self.viewer()
            .alerts(&Filter::default())
            .unwrap()
            .alerts
            .into_iter()
            .rev()
            .map(|it| it.title)
            .collect()
    }

    pub(crate) fn problem(&self, source: &str) -> Option<String> {
        self.viewer().overview().unwrap().sources.into_iter().find(|it| it.id == source)?.problem
    }
}

pub(crate) async fn check(watch: &Watch, rule: &str) -> Checked {
    watch.check(watch.config().rule(rule).unwrap()).await.unwrap()
}

pub(crate) fn quote_of(symbol: &str) -> String {
    format!("/v8/finance/chart/{symbol}?interval=1d&range=1d")
}

pub(crate) fn chart(meta: &Value, bars: &[(i64, Option<f64>)]) -> Reply {
    let (times, closes): (Vec<_>, Vec<_>) = bars.iter().copied().unzip();
    let result =
        json!({ "meta": meta, "timestamp": times, "indicators": { "quote": [{ "close": closes }] } });
    Reply::json(&json!({ "chart": { "result": [result], "error": null } }))
}

pub(crate) async fn eventually(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_mins(2), "it never came");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text:?}");
    }
}
