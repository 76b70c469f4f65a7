//! OKX's public API, version 5. Every number in it is a string.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Fault, Service, percent_change, real};
use crate::text::one_line;

pub(crate) struct Okx(pub(crate) Service);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Ticker {
    pub(crate) last: f64,
    /// Over 24 hours.
    pub(crate) percent: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Candle {
    pub(crate) high: f64,
    pub(crate) low: f64,
    pub(crate) close: f64,
}

#[derive(Deserialize)]
struct Reply<T> {
    code: String,
    #[serde(default)]
    msg: String,
    data: Option<Vec<T>>,
}

impl Okx {
    pub(crate) async fn ticker(&self, instrument: &str) -> Result<Ticker, Fault> {
        let row = self.row("market/ticker", &[("instId", instrument)]).await?;
        let last = real(number(row.get("last"))).ok_or(Fault::Lacks("a price"))?;
        Ok(Ticker { last, percent: real(number(row.get("open24h"))).map(|open| percent_change(open, last)) })
    }

    /// Of the instrument's perpetual swap, in percent.
    pub(crate) async fn funding_rate(&self, instrument: &str) -> Result<f64, Fault> {
        let row = self.row("public/funding-rate", &[("instId", &swap_of(instrument))]).await?;
        Ok(100.0 * number(row.get("fundingRate")).ok_or(Fault::Lacks("a funding rate"))?)
    }

    /// Of the instrument's perpetual swap, in coins.
    pub(crate) async fn open_interest(&self, instrument: &str) -> Result<f64, Fault> {
        let query = [("instType", "SWAP"), ("instId", &swap_of(instrument))];
        let row = self.row("public/open-interest", &query).await?;
        number(row.get("oiCcy")).ok_or(Fault::Lacks("the open interest"))
    }

    /// The oldest first. OKX sends `[time, open, high, low, close, …]`, the newest first.
    pub(crate) async fn candles(
        &self,
        instrument: &str,
        bar: &str,
        count: u16,
    ) -> Result<Vec<Candle>, Fault> {
        let query = [("instId", instrument), ("bar", bar), ("limit", &count.to_string())];
        let rows: Vec<Vec<Value>> = self.rows("market/candles", &query).await?;
        let candle = |row: &Vec<Value>| {
            let price = |column: usize| real(number(row.get(column)));
            Some(Candle { high: price(2)?, low: price(3)?, close: price(4)? })
        };
        rows.iter().rev().map(candle).collect::<Option<_>>().ok_or(Fault::Lacks("a candle's prices"))
    }

    async fn row(&self, path: &str, query: &[(&str, &str)]) -> Result<Value, Fault> {
        self.rows(path, query).await?.into_iter().next().ok_or(Fault::Lacks("a result"))
    }

    async fn rows<T: DeserializeOwned>(&self, path: &str, query: &[(&str, &str)]) -> Result<Vec<T>, Fault> {
        let reply: Reply<T> = self.0.fetch(self.0.get(&format!("/api/v5/{path}"), query)).await?;
        if reply.code != "0" {
            return Err(Fault::Declined(one_line(&format!("{} {}", reply.code, reply.msg), 200)));
        }
        Ok(reply.data.unwrap_or_default())
    }
}

fn swap_of(instrument: &str) -> String {
    format!("{}-SWAP", instrument.trim_end_matches("-SWAP"))
}

fn number(value: Option<&Value>) -> Option<f64> {
    value?.as_str()?.parse().ok()
}
