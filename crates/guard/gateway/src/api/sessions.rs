//! Sessions, their timelines and their caution.

use std::collections::BTreeMap;

use jiff::Timestamp;
use kingsentry_journal::{Decision, EventType, Waiver};
use kingsentry_judge::Risk;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::{Effect, names};

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SessionQuery {
    /// Words that must all occur in the title, folder, CLI or id.
    pub q: Option<String>,
    /// `all` by default.
    #[param(inline)]
    pub status: Option<SessionStatus>,
    /// `last_event` by default.
    #[param(inline)]
    pub sort: Option<SessionOrder>,
    #[param(value_type = Option<names::Risk>)]
    pub min_risk: Option<Risk>,
    pub window_seconds: Option<u32>,
    /// 50 by default, and at most 1,000.
    pub limit: Option<usize>,
    /// How many sessions to skip.
    pub offset: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SessionStatus {
    /// With an event in the last 30 minutes.
    Active,
    All,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SessionOrder {
    LastEvent,
    RiskLevel,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Sessions {
    pub sessions: Vec<Session>,
    pub total_active: u64,
    pub generated_at: Timestamp,
    pub window_seconds: Option<u32>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Projects {
    /// The most recently used first.
    pub projects: Vec<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Session {
    pub session_id: String,
    pub source_framework: String,
    pub workspace_root: String,
    /// The start of its first prompt.
    pub title: Option<String>,
    pub active: bool,
    /// The highest so far.
    #[schema(value_type = names::Risk)]
    pub current_risk_level: Risk,
    pub event_count: u64,
    pub high_risk_event_count: u64,
    pub decision_distribution: BTreeMap<String, u64>,
    pub tools_used: Vec<String>,
    pub first_event_at: Timestamp,
    pub last_event_at: Timestamp,
    pub caution: Option<Caution>,
}

/// A tool's output held planted instructions or a secret, so the session must ask for more.
#[derive(Debug, Serialize, ToSchema)]
pub struct Caution {
    pub until: Timestamp,
    pub cause: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SessionRisk {
    #[serde(flatten)]
    pub session: Session,
    /// The last tool calls, results and prompts, the oldest first.
    pub risk_timeline: Vec<RiskPoint>,
    pub generated_at: Timestamp,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RiskPoint {
    pub event_id: String,
    pub occurred_at: Timestamp,
    #[schema(value_type = names::Risk)]
    pub risk_level: Risk,
    pub tool_name: Option<String>,
    #[schema(value_type = names::Decision)]
    pub decision: Decision,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ReplayQuery {
    pub window_seconds: Option<u32>,
    /// The `next_before` of the previous page.
    pub before: Option<i64>,
    /// 50 by default, and at most 1,000.
    pub limit: Option<usize>,
}

/// A session's last records in AHP's shape. `/report/feed?session_id=` has the same as entries.
#[derive(Debug, Serialize, ToSchema)]
pub struct Replay {
    pub session_id: String,
    pub record_count: usize,
    /// The oldest first.
    pub records: Vec<ReplayRecord>,
    pub next_before: Option<i64>,
    pub generated_at: Timestamp,
    pub window_seconds: Option<u32>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ReplayRecord {
    pub record_id: i64,
    pub recorded_at: Timestamp,
    pub event: ReplayEvent,
    pub decision: ReplayDecision,
    pub risk_snapshot: RiskSnapshot,
    pub meta: ReplayMeta,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ReplayEvent {
    pub schema_version: &'static str,
    pub event_id: String,
    #[schema(value_type = names::EventType)]
    pub event_type: EventType,
    pub event_subtype: String,
    pub session_id: String,
    pub source_framework: String,
    pub occurred_at: Timestamp,
    pub tool_name: Option<String>,
    pub approval_id: Option<String>,
    #[schema(value_type = HashMap<String, Value>)]
    pub payload: Value,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ReplayDecision {
    #[schema(value_type = names::Decision)]
    pub decision: Decision,
    pub reason: String,
    /// The gravest rule that objected.
    pub policy_id: Option<String>,
    #[schema(value_type = names::Risk)]
    pub risk_level: Risk,
    /// `policy`, or `operator` if the person answered.
    pub decision_source: &'static str,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RiskSnapshot {
    #[schema(value_type = names::Risk)]
    pub risk_level: Risk,
    pub rule_hits: Vec<String>,
    pub effects: Vec<Effect>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ReplayMeta {
    pub degraded: bool,
    #[schema(value_type = Option<names::Waiver>)]
    pub waived: Option<Waiver>,
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Enforcement {
    pub session_id: String,
    pub state: SessionStanding,
    pub caution: Option<Caution>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SessionStanding {
    Normal,
    /// Under caution.
    Enforced,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct EnforcementChange {
    #[schema(inline)]
    pub action: EnforcementAction,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EnforcementAction {
    Release,
}
