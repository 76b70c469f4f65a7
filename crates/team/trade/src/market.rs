//! The regime and the main coins' prices, which every alert is read against.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Duration;

use futures_util::future::{join, try_join_all};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::clock::distance;
use crate::sources::{Candle, Fault};
use crate::{Regime, Source, StoreError, Watch};

const COINS: [&str; 3] = ["BTC", "ETH", "SOL"];
const BELLWETHER: &str = "BTC-USDT";
const REGIME_PERIOD: Duration = Duration::from_hours(4);
/// An older regime lowers no alert.
const REGIME_LIFE: Duration = Duration::from_hours(12);
const PRICES_LIFE: Duration = Duration::from_mins(15);

const TREND_DAYS: u16 = 200;
const TREND_PERCENT: f64 = 5.0;
const FOUR_HOUR_CANDLES: u16 = 100;
const SMOOTHING: u16 = 14;
const HOT_RSI: f64 = 80.0;
const HOT_ATR_PERCENT: f64 = 4.0;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Market {
    regime: Option<Reading<Regime>>,
    prices: Option<Reading<BTreeMap<String, f64>>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Reading<T> {
    at: Timestamp,
    value: T,
}

impl<T: Clone> Reading<T> {
    fn within(this: Option<&Self>, life: Duration, now: Timestamp) -> Option<T> {
        this.filter(|reading| distance(reading.at, now) < life).map(|reading| reading.value.clone())
    }
}

impl Market {
    pub(crate) fn regime(&self, now: Timestamp) -> Option<Regime> {
        Reading::within(self.regime.as_ref(), REGIME_LIFE, now)
    }

    pub(crate) fn prices(&self, now: Timestamp) -> BTreeMap<String, f64> {
        Reading::within(self.prices.as_ref(), PRICES_LIFE, now).unwrap_or_default()
    }
}

impl Watch {
    /// Fetches the prices, and the regime if it is due. Each is kept as soon as it is there.
    pub(crate) async fn survey_market(&self, limit: Duration) -> Result<(), StoreError> {
        let now = self.clock.now();
        let prices = async {
            let price = async |coin: &str| {
                Ok::<_, Fault>((coin.to_owned(), self.okx.ticker(&format!("{coin}-USDT")).await?.last))
            };
            let value = try_join_all(COINS.map(price)).await?.into_iter().collect();
            Ok::<_, Box<dyn Error>>(
                self.store.jot(|pad| pad.market.prices = Some(Reading { at: now, value }))?,
            )
        };
        let problem = match tokio::time::timeout(limit, join(self.renew_regime(), prices)).await {
            Ok((regime, prices)) => regime.and(prices).err().map(|error| error.to_string()),
            Err(_) => Some(Fault::Slow(limit).to_string()),
        };
        self.store.change(|ledger| self.note_health(ledger, Source::MARKET, problem.as_deref()))
    }

    /// Only if it is due.
    pub(crate) async fn renew_regime(&self) -> Result<(), Box<dyn Error>> {
        let now = self.clock.now();
        if Reading::within(self.store.scratchpad().market.regime.as_ref(), REGIME_PERIOD, now).is_none() {
            let value = self.read_regime().await?;
            self.store.jot(|pad| pad.market.regime = Some(Reading { at: now, value }))?;
        }
        Ok(())
    }

    async fn read_regime(&self) -> Result<Regime, Fault> {
        let days = self.okx.candles(BELLWETHER, "1D", TREND_DAYS).await?;
        let today = days.last().filter(|_| days.len() >= TREND_DAYS.into());
        let today = today.ok_or(Fault::Lacks("200 daily candles"))?;
        let closes = days.iter().rev().take(TREND_DAYS.into()).map(|day| day.close);
        let trend = crate::sources::percent_change(closes.sum::<f64>() / f64::from(TREND_DAYS), today.close);
        if trend < -TREND_PERCENT {
            return Ok(Regime::RiskOff);
        } else if trend <= TREND_PERCENT {
            return Ok(Regime::Neutral);
        }
        let candles = self.okx.candles(BELLWETHER, "4H", FOUR_HOUR_CANDLES).await?;
        let is_hot = is_hot(&candles).ok_or(Fault::Lacks("15 four-hour candles"))?;
        Ok(if is_hot { Regime::Volatile } else { Regime::RiskOn })
    }
}

/// By the relative strength index and the average true range.
fn is_hot(candles: &[Candle]) -> Option<bool> {
    let average = |measure: fn(f64, &Candle) -> f64| {
        smoothed(candles.array_windows().map(|[before, candle]| measure(before.close, candle)))
    };
    let gain = average(|before, candle| (candle.close - before).max(0.0))?;
    let loss = average(|before, candle| (before - candle.close).max(0.0))?;
    let range = average(|before, candle| candle.high.max(before) - candle.low.min(before))?;
    Some(100.0 * gain > HOT_RSI * (gain + loss) || 100.0 * range > HOT_ATR_PERCENT * candles.last()?.close)
}

/// Wilder's moving average.
fn smoothed(mut values: impl ExactSizeIterator<Item = f64>) -> Option<f64> {
    let period = f64::from(SMOOTHING);
    (values.len() >= SMOOTHING.into()).then(|| {
        let first = values.by_ref().take(SMOOTHING.into()).sum::<f64>() / period;
        values.fold(first, |mean, value| mean + (value - mean) / period)
    })
}
