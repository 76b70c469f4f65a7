//! Counts and alerts.

use std::collections::BTreeMap;

use jiff::Timestamp;
use kingsentry_journal::Waiver;
use kingsentry_judge::Risk;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Effect, names};

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Window {
    /// Only the last so many seconds.
    pub window_seconds: Option<u32>,
}

/// Counts of what agents did. The guard's own records are left out.
#[derive(Debug, Serialize, ToSchema)]
pub struct Summary {
    pub total_records: u64,
    pub by_source_framework: BTreeMap<String, u64>,
    pub by_event_type: BTreeMap<String, u64>,
    pub by_decision: BTreeMap<String, u64>,
    pub by_risk_level: BTreeMap<String, u64>,
    /// The ten rules that objected most often.
    pub top_rules: Vec<RuleCount>,
    pub generated_at: Timestamp,
    pub window_seconds: Option<u32>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RuleCount {
    pub rule: String,
    pub count: u64,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SeriesQuery {
    /// A day by default.
    pub window_seconds: Option<u32>,
    /// 24 by default, and at most 120.
    pub buckets: Option<u32>,
}

/// Decisions on tool calls and prompts, over time.
#[derive(Debug, Serialize, ToSchema)]
pub struct Series {
    pub bucket_seconds: u32,
    /// The oldest first. The last one holds the present.
    pub buckets: Vec<Bucket>,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Bucket {
    pub start: Timestamp,
    pub allow: u64,
    pub modify: u64,
    pub defer: u64,
    pub block: u64,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AlertQuery {
    /// Words that must all occur, as in the feed.
    pub q: Option<String>,
    pub alert_id: Option<String>,
    #[param(value_type = Option<names::Risk>)]
    pub severity: Option<Risk>,
    pub acknowledged: Option<bool>,
    pub window_seconds: Option<u32>,
    /// The `next_before` of the previous page.
    pub before: Option<i64>,
    /// 50 by default, and at most 1,000.
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Alerts {
    /// The newest first.
    pub alerts: Vec<Alert>,
    pub total_unacknowledged: u64,
    pub next_before: Option<i64>,
    pub generated_at: Timestamp,
    pub window_seconds: Option<u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Alert {
    pub alert_id: String,
    #[schema(value_type = names::Risk)]
    pub severity: Risk,
    pub metric: AlertCause,
    pub session_id: String,
    pub message: String,
    pub details: AlertDetails,
    pub triggered_at: Timestamp,
    pub acknowledged: bool,
    pub acknowledged_by: Option<String>,
    pub acknowledged_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AlertCause {
    CallDenied,
    PromptRefused,
    PostActionFinding,
    WorkLost,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct AlertDetails {
    pub trigger_event_id: String,
    pub source_framework: String,
    pub directory: String,
    pub tool_name: Option<String>,
    pub command: Option<String>,
    pub rules: Vec<String>,
    pub effects: Vec<Effect>,
    /// Why the call went ahead all the same.
    #[schema(value_type = Option<names::Waiver>)]
    pub waived: Option<Waiver>,
}

/// The body may be left out.
#[derive(Debug, Default, Deserialize, ToSchema)]
pub struct Acknowledge {
    /// `operator` by default.
    pub acknowledged_by: Option<String>,
    /// When acknowledging all: the newest alert that the person has seen. Later ones stay open.
    pub through: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Acknowledged {
    /// The alert, or the newest of them. Null if there was none.
    pub alert_id: Option<String>,
    pub acknowledged: bool,
    pub acknowledged_by: String,
    pub acknowledged_at: Timestamp,
    pub total_unacknowledged: u64,
}
