//! An alert, as the log keeps it.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use kingsentry_files::json::Version;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    #[default]
    Info,
    Warning,
    Critical,
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Info => "INFO",
            Self::Warning => "WARNING",
            Self::Critical => "CRITICAL",
        })
    }
}

/// The mood of the market, going by Bitcoin.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Regime {
    RiskOn,
    RiskOff,
    Volatile,
    /// Also while it is not known.
    #[default]
    #[serde(other)]
    Neutral,
}

impl Regime {
    pub fn name(self) -> &'static str {
        match self {
            Self::RiskOn => "risk_on",
            Self::RiskOff => "risk_off",
            Self::Volatile => "volatile",
            Self::Neutral => "neutral",
        }
    }
}

/// What was decided about pushing an alert.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PushStatus {
    /// The run did not push.
    #[default]
    Off,
    BelowGate,
    OverCap,
    Queued,
}

/// The names of the fields are the original tool's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    #[serde(default)]
    pub(crate) format: Version,
    /// Grows from each alert to the next, whatever the clock does.
    #[serde(default)]
    pub id: u64,
    pub timestamp: Timestamp,
    #[serde(default)]
    pub rule_id: String,
    /// The rule's short alias, or else its id.
    #[serde(default)]
    pub rule_key: String,
    /// The rule's label.
    #[serde(default)]
    pub rule: String,
    pub severity: Severity,
    pub title: String,
    #[serde(default)]
    pub detail: String,
    /// In capitals, or empty.
    #[serde(default)]
    pub asset: String,
    /// From -1, bearish, to 1, bullish.
    #[serde(default)]
    pub direction: f64,
    /// From 0 to 1.
    #[serde(default)]
    pub strength: f64,
    #[serde(flatten)]
    pub coin: Coin,
    /// Of the main coins, when it was raised.
    #[serde(default)]
    pub prices: BTreeMap<String, f64>,
    #[serde(default)]
    pub regime: Regime,
    #[serde(default)]
    pub regime_capped: bool,
    #[serde(default)]
    pub confluence_promoted: bool,
    #[serde(default)]
    pub push: PushStatus,
}

/// The token that a user's program has named, if any.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Coin {
    pub token_contract: String,
    pub token_chain: String,
    pub token_mcap: f64,
}

impl Alert {
    /// As a person reads it. It says when it was raised, since a push can be late.
    pub fn text(&self, zone: &TimeZone) -> String {
        let heading = format!("[{}] {}: {}", self.severity, self.rule, self.title);
        let Coin { token_contract, token_chain, .. } = &self.coin;
        let coin = format!("{token_chain} {token_contract}");
        let remark = match (self.confluence_promoted, self.regime_capped) {
            (true, _) => "Another rule points the same way.",
            (false, true) => "Lowered to info: it is bearish, and the regime is risk_on.",
            (false, false) => "",
        };
        let time = crate::clock::local(self.timestamp, zone);
        let mut lines = vec![heading.as_str(), &self.detail, coin.trim(), remark, &time];
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }
}
