//! The events of the stream.

use jiff::Timestamp;
use kingsentry_journal::Decision;
use kingsentry_judge::Risk;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Alert, Entry, SessionStanding, names};

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct StreamQuery {
    pub session_id: Option<String>,
    #[param(value_type = Option<names::Risk>)]
    pub min_risk: Option<Risk>,
    /// Event types, with commas between them.
    pub types: Option<String>,
    /// Resume after this event. The `Last-Event-ID` header outranks it. With neither, the stream
    /// starts with the last 50 records.
    pub last_event_id: Option<i64>,
    /// A person can see this stream and answer, so asks are held while it is open. A page
    /// reconnects without this when its tab is hidden.
    pub watching: Option<bool>,
}

/// The `data` of a server-sent event. Its `type` is also the event's name.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum StreamEvent {
    /// Every record makes one, after any other events that it makes.
    Decision(Box<Entry>),
    SessionStart {
        session_id: String,
        source_framework: String,
        timestamp: Timestamp,
    },
    SessionRiskChange {
        session_id: String,
        #[schema(value_type = names::Risk)]
        previous_risk: Risk,
        #[schema(value_type = names::Risk)]
        current_risk: Risk,
        trigger_event: String,
        timestamp: Timestamp,
    },
    SessionEnforcementChange {
        session_id: String,
        state: SessionStanding,
        timestamp: Timestamp,
    },
    Alert {
        #[serde(flatten)]
        alert: Box<Alert>,
        timestamp: Timestamp,
    },
    PostActionFinding {
        event_id: String,
        session_id: String,
        source_framework: String,
        patterns_matched: Vec<String>,
        timestamp: Timestamp,
    },
    /// A call is held, or was refused with a code. `GET /approvals` has all about it.
    DeferPending {
        approval_id: String,
        session_id: String,
        held: bool,
        tool_name: Option<String>,
        command: Option<String>,
        reason: Option<String>,
        /// How long the call is held.
        timeout_s: Option<u64>,
        timestamp: Timestamp,
    },
    /// The person answered, or a hold ran out. After a hold, the code can still be approved.
    DeferResolved {
        approval_id: String,
        session_id: String,
        /// `resolved` or `timeout`.
        approval_state: String,
        #[schema(value_type = names::Decision)]
        resolved_decision: Decision,
        resolved_reason: Option<String>,
        timestamp: Timestamp,
    },
}

impl StreamEvent {
    pub const NAMES: [&str; 8] = [
        "decision",
        "session_start",
        "session_risk_change",
        "session_enforcement_change",
        "alert",
        "post_action_finding",
        "defer_pending",
        "defer_resolved",
    ];

    pub fn name(&self) -> &'static str {
        match self {
            Self::Decision(_) => "decision",
            Self::SessionStart { .. } => "session_start",
            Self::SessionRiskChange { .. } => "session_risk_change",
            Self::SessionEnforcementChange { .. } => "session_enforcement_change",
            Self::Alert { .. } => "alert",
            Self::PostActionFinding { .. } => "post_action_finding",
            Self::DeferPending { .. } => "defer_pending",
            Self::DeferResolved { .. } => "defer_resolved",
        }
    }
}
