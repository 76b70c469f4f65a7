//! Calls that wait for the person, and the person's answers.

use jiff::Timestamp;
use kingsentry_journal::EventType;
use kingsentry_judge::{Reversible, Risk};
use kingsentry_messages::Message;
use kingsentry_preview::CallPreview;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{Effect, names};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    /// The short code that `clawsentry approve` takes.
    pub approval_id: String,
    /// While this is set, the call waits in its hook and approving lets it run. Otherwise it has
    /// been refused, and approving lets one retry through.
    pub held_until: Option<Timestamp>,
    pub requested_at: Timestamp,
    /// Of the request, or once it is approved, of the approval.
    pub expires_at: Timestamp,
    /// A team's agent asked. An approval wakes it.
    #[serde(default)]
    pub supervised: bool,
    pub source_framework: String,
    pub session_id: String,
    pub directory: String,
    /// `pre_action` or `pre_prompt`.
    #[schema(value_type = names::EventType)]
    pub event_type: EventType,
    pub tool_name: Option<String>,
    pub command: Option<String>,
    /// The call's arguments, redacted.
    #[schema(value_type = Option<HashMap<String, Value>>)]
    pub tool_input: Option<Value>,
    #[schema(value_type = names::Risk)]
    pub risk_level: Risk,
    pub rules: Vec<String>,
    pub reason: Option<String>,
    /// Those whose verdict is not `allow` say what would be lost.
    pub effects: Vec<Effect>,
    /// All that would be lost. Lists have it abridged, and a request that 0.2.0 made has none.
    pub preview: Option<CallPreview>,
    /// How much of it `clawsentry undo` could take back. Null for a prompt.
    #[schema(value_type = Option<names::Reversible>)]
    pub reversible: Option<Reversible>,
    /// What `allow-always` would add to the policy. Empty if that answer is not on offer.
    pub always_allow: Vec<AlwaysAllow>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Approvals {
    /// Held calls first, and then the newest.
    pub approvals: Vec<Approval>,
    /// Approved, and waiting for their retry.
    #[serde(default)]
    pub unused: Vec<Approval>,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct RefuseAll {
    /// The requests that the person has seen. By default, all that wait.
    pub approval_ids: Option<Vec<String>>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RefusedAll {
    pub count: usize,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Resolve {
    pub approval_id: String,
    pub decision: Resolution,
    /// With `deny`, a held call's agent is told this.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Resolution {
    AllowOnce,
    /// Once, and from now on for the same rules and targets in the same project.
    AllowAlways,
    Deny,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Resolved {
    /// Always `ok`.
    pub status: String,
    pub approval_id: String,
    /// Whether the call was still waiting in its hook. If not, the agent has to try again.
    pub held: bool,
    /// Until when an approval waits for its retry.
    pub expires_at: Option<Timestamp>,
}

/// A standing approval in the person's policy.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct AlwaysAllow {
    pub rule: String,
    pub target: String,
    pub project: String,
    /// If set, only calls with this effect are allowed. Pass it back as it is.
    #[schema(value_type = Option<Value>)]
    pub effect: Option<Message>,
    /// If set, only this command is allowed.
    pub command: Option<String>,
    /// What it allows, in plain words.
    #[serde(default)]
    pub covers: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AlwaysAllowed {
    pub entries: Vec<AlwaysAllow>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Ticket {
    pub path: String,
}
