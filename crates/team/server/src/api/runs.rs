//! Run cards and approval cards.

use jiff::Timestamp;
use kingsentry_protocol::{
    AgentId, Ask, CardId, Cause, ComputerId, ConversationId, Decision, Engine, Failure, RequestId, RunId,
    Translations, TurnEvent, UndoOptions, Usage,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// One turn of one agent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Run {
    pub id: RunId,
    pub conversation: ConversationId,
    pub agent: AgentId,
    pub computer: ComputerId,
    pub cause: Cause,
    pub state: RunState,
    /// The number of the conversation's last message when it began: its card goes after that one.
    pub after_message: u64,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub engine: Option<Engine>,
    pub model: Option<String>,
    pub skill_snapshot: Option<String>,
    pub usage: Usage,
    pub tool_calls: u32,
    /// The calls that the guard refused or denied.
    pub refusals: u32,
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Translations::is_empty")]
    pub zh: Translations,
    /// The attempt ledger: each attempt that failed.
    pub attempts: Vec<Attempt>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    Running,
    /// It has been told to stop.
    Stopping,
    Completed,
    Failed,
    Stopped,
    /// Its computer went away. If that comes back with the turn, it runs on.
    Lost,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Attempt {
    /// Counts from 1.
    pub attempt: u32,
    pub status: AttemptStatus,
    pub failure: Failure,
    pub at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AttemptStatus {
    FailedRetrying,
    FailedFinal,
}

/// The same here as in the stream, so one whose number has been seen can be dropped.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RunEvent {
    /// Rises, with gaps.
    pub number: u64,
    pub at: Timestamp,
    pub event: TurnEvent,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GetRunEvents {
    pub run: RunId,
    /// Only events with a higher number.
    pub after: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RunEvents {
    pub events: Vec<RunEvent>,
    /// Ask again, after the last of these.
    pub more: bool,
}

/// A call that waits, or waited, for a person. It is open until it is settled or `ask.expires_at`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Card {
    pub id: CardId,
    pub conversation: ConversationId,
    pub run: RunId,
    pub agent: AgentId,
    pub asked_at: Timestamp,
    /// `held_until` is cleared when the call stops waiting. Approving it then wakes the agent.
    pub ask: Ask,
    pub settled: Option<Settlement>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Settlement {
    pub decision: Decision,
    pub reason: Option<String>,
    /// The person's name.
    pub by: String,
    pub at: Timestamp,
}

/// An open card's preview with nothing left out. 503 if its computer is offline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GetLosses {
    pub card: CardId,
}

/// Takes back what a turn changed. 409 while an agent is working there, and 503 if its computer is offline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct UndoTurn {
    pub id: RequestId,
    pub run: RunId,
    #[serde(default)]
    pub options: UndoOptions,
}
