//! What a computer tells of its market alerts.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Which alerts are wanted. An answer has the newest [`AlertFilter::PAGE`] that fit.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct AlertFilter {
    /// A rule's id.
    pub rule: Option<String>,
    /// This severity and those above it.
    pub least: Option<AlertSeverity>,
    /// In the asset, the title or the detail, in any letter case.
    pub text: Option<String>,
    /// Only those older than the alert with this id.
    pub before: Option<u64>,
}

impl AlertFilter {
    pub const PAGE: usize = 50;
}

/// All of it is empty on a computer that has never watched a market.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Signals {
    /// Whether `king-ai trade daemon` is running.
    pub is_running: bool,
    /// Newest first.
    pub alerts: Vec<Alert>,
    pub has_more: bool,
    pub sources: Vec<SourceHealth>,
    /// The oldest [`Signals::MAX_PUSHES`] of those that Telegram has not accepted.
    pub pushes: Vec<WaitingPush>,
    pub push_count: usize,
}

impl Signals {
    pub const MAX_PUSHES: usize = 20;
}

/// Its words may come from a news site or a user's program. They are plain text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Alert {
    /// Later alerts have larger ones.
    pub id: u64,
    pub at: Timestamp,
    /// The rule's id.
    pub rule: String,
    pub severity: AlertSeverity,
    pub title: String,
    pub detail: String,
    /// May be empty.
    pub asset: String,
    pub lean: Option<Lean>,
    pub remarks: Vec<AlertRemark>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AlertSeverity {
    Info,
    Warning,
    Critical,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Lean {
    Bullish,
    Bearish,
}

/// What happened to an alert after its rule raised it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AlertRemark {
    /// Other rules agreed, which raised its severity.
    Promoted,
    /// The market's regime lowered its severity.
    Lowered,
    /// It was not pushed, because its rule had reached the daily cap.
    OverCap,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SourceHealth {
    /// A rule's id, or a service such as `telegram`.
    pub id: String,
    pub checked_at: Timestamp,
    pub last_ok_at: Option<Timestamp>,
    /// Why it is degraded.
    pub problem: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct WaitingPush {
    pub id: u64,
    pub queued_at: Timestamp,
    pub title: String,
    /// Set if Telegram refused it.
    pub refusal: Option<String>,
}
