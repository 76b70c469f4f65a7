//! Yahoo Finance's chart API.
//!
//! Its `chartPreviousClose` is the close before the range that was asked for. So that is yesterday's
//! only in the query for one day, and the other two queries do not read it.

use std::cell::RefCell;
use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan as _};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::{Fault, Service, percent_change, real};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
/// The ranges in years that Yahoo lists as valid.
const RANGES: [u32; 4] = [1, 2, 5, 10];
/// Yahoo has given previous closes near zero, and pence for pounds. No real move is this many times.
const ABSURD_FACTOR: f64 = 50.0;

pub(crate) struct Yahoo {
    service: Service,
    /// By symbol, with the trading day that it holds for.
    highs: RefCell<BTreeMap<String, (Date, f64)>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Quote {
    pub(crate) price: f64,
    /// The last regular close before this price.
    pub(crate) previous: f64,
    pub(crate) at: Option<Timestamp>,
    pub(crate) currency: String,
    /// Whether there may be a newer price from outside regular hours.
    pub(crate) may_trade_late: bool,
    offset: Offset,
}

impl Quote {
    pub(crate) fn percent(&self) -> f64 {
        percent_change(self.previous, self.price)
    }

    fn checked(self) -> Result<Self, Fault> {
        let Self { price, previous, .. } = self;
        let is_absurd = (price / previous).max(previous / price) >= ABSURD_FACTOR;
        if is_absurd { Err(Fault::Absurd { price, previous }) } else { Ok(self) }
    }
}

#[derive(Deserialize)]
struct Reply {
    chart: Results,
}

#[derive(Deserialize)]
struct Results {
    result: Option<Vec<Chart>>,
}

#[derive(Deserialize)]
struct Chart {
    meta: Meta,
    timestamp: Option<Vec<i64>>,
    indicators: Option<Indicators>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    currency: Option<String>,
    regular_market_price: Option<f64>,
    regular_market_time: Option<i64>,
    previous_close: Option<f64>,
    chart_previous_close: Option<f64>,
    gmtoffset: Option<i32>,
    has_pre_post_market_data: Option<bool>,
    current_trading_period: Option<Periods>,
}

#[derive(Deserialize)]
struct Periods {
    regular: Option<Period>,
}

#[derive(Deserialize)]
struct Period {
    start: Option<i64>,
    end: Option<i64>,
}

#[derive(Deserialize)]
struct Indicators {
    #[serde(default)]
    quote: Vec<Series>,
}

#[derive(Deserialize)]
struct Series {
    close: Option<Vec<Option<f64>>>,
}

impl Yahoo {
    pub(crate) fn new(service: Service) -> Self {
        Self { service, highs: RefCell::default() }
    }

    /// The latest regular session.
    pub(crate) async fn quote(&self, symbol: &str) -> Result<Quote, Fault> {
        let meta = self.chart(symbol, &[("interval", "1d"), ("range", "1d")]).await?.meta;
        let previous = real(meta.previous_close).or(real(meta.chart_previous_close));
        Quote {
            price: real(meta.regular_market_price).ok_or(Fault::Lacks("a price"))?,
            previous: previous.ok_or(Fault::Lacks("a previous close"))?,
            at: meta.time(),
            may_trade_late: meta.has_pre_post_market_data != Some(false)
                && !meta.is_regular(self.service.clock.now()),
            offset: Offset::from_seconds(meta.gmtoffset.unwrap_or_default()).unwrap_or(Offset::UTC),
            currency: meta.currency.unwrap_or_default(),
        }
        .checked()
    }

    /// The last trade since `regular`, if that was outside regular hours.
    pub(crate) async fn extended(&self, symbol: &str, regular: &Quote) -> Result<Option<Quote>, Fault> {
        let query = [("interval", "5m"), ("range", "2d"), ("includePrePost", "true")];
        let chart = self.chart(symbol, &query).await?;
        let close = real(chart.meta.regular_market_price).unwrap_or(regular.price);
        let closed_at = chart.meta.time().or(regular.at);
        let last =
            chart.closes().last().filter(|(at, _)| Some(*at) >= closed_at && !chart.meta.is_regular(*at));
        last.map(|(at, price)| Quote { price, previous: close, at: Some(at), ..regular.clone() }.checked())
            .transpose()
    }

    /// The highest close in the `years` before the day of `quote`. That day is left out, or no price
    /// could ever be above it.
    pub(crate) async fn high(&self, symbol: &str, years: u32, quote: &Quote) -> Result<f64, Fault> {
        let day_of = |time| quote.offset.to_datetime(time).date();
        let today = day_of(quote.at.unwrap_or_else(|| self.service.clock.now()));
        if let Some((_, high)) = self.highs.borrow().get(symbol).filter(|(day, _)| *day == today) {
            return Ok(*high);
        }
        let range = RANGES.into_iter().find(|range| *range >= years).unwrap_or(years);
        let chart = self.chart(symbol, &[("interval", "1d"), ("range", &format!("{range}y"))]).await?;
        let first = if range > years { today.saturating_sub(i64::from(years).years()) } else { Date::MIN };
        let closes = chart.closes().filter(|(at, _)| (first..today).contains(&day_of(*at)));
        let high = closes.map(|(_, close)| close).reduce(f64::max).ok_or(Fault::Lacks("earlier closes"))?;
        self.highs.borrow_mut().insert(symbol.to_owned(), (today, high));
        Ok(high)
    }

    async fn chart(&self, symbol: &str, query: &[(&str, &str)]) -> Result<Chart, Fault> {
        let path = format!("/v8/finance/chart/{}", utf8_percent_encode(&yahoo_symbol(symbol), ESCAPED));
        let reply: Reply = self.service.fetch(self.service.get(&path, query)).await?;
        reply.chart.result.into_iter().flatten().next().ok_or(Fault::Lacks("a result"))
    }
}

impl Chart {
    fn closes(&self) -> impl Iterator<Item = (Timestamp, f64)> {
        let series = self.indicators.as_ref().and_then(|indicators| indicators.quote.first()?.close.as_ref());
        let bars = self.timestamp.iter().flatten().zip(series.into_iter().flatten());
        bars.filter_map(|(second, close)| Some((Timestamp::from_second(*second).ok()?, real(*close)?)))
    }
}

impl Meta {
    fn time(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.regular_market_time?).ok()
    }

    fn is_regular(&self, time: Timestamp) -> bool {
        let period = self.current_trading_period.as_ref().and_then(|periods| periods.regular.as_ref());
        let hours = period.and_then(|period| Some(period.start?..period.end?));
        hours.is_some_and(|hours| hours.contains(&time.as_second()))
    }
}

/// A watchlist may spell a symbol as Chinese brokers do.
fn yahoo_symbol(symbol: &str) -> String {
    let code = |prefix, digits| {
        let code = symbol.strip_prefix(prefix);
        code.filter(|code| code.len() == digits && code.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let listed = (code("SH", 6).map(|code| format!("{code}.SS")))
        .or_else(|| code("SZ", 6).map(|code| format!("{code}.SZ")))
        .or_else(|| code("", 5).map(|code| format!("{:0>4}.HK", code.trim_start_matches('0'))));
    listed.unwrap_or_else(|| if symbol == "VIX" { "^VIX" } else { symbol }.to_owned())
}
