//! How far a conversation's work is, and what it has taken.

use jiff::Timestamp;
use kingsentry_protocol::{Check, Usage};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A turn whose call waits for a person is `running`, and has an open card.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorkState {
    /// A turn is to come. `GetBlockers` says what it waits for.
    Queued,
    Running,
    /// The job's check runs.
    Checking,
    /// It goes on by itself at `Progress.resumes_at`.
    Paused,
    /// Nothing is left to do, and no check has failed.
    Done,
    /// The agent has had all its tries at the check.
    CheckFailed,
    /// A turn failed, and `Retry` is on offer.
    Failed,
    Stopped,
}

/// The sums are of the turns that have ended.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    /// When it was queued, if it is a job.
    pub queued_at: Option<Timestamp>,
    /// When its first turn began.
    pub started_at: Option<Timestamp>,
    /// When its last turn ended.
    pub ended_at: Option<Timestamp>,
    /// When it goes on after a rate limit, a spent quota or an outage.
    pub resumes_at: Option<Timestamp>,
    /// The time in turns, without queueing and pauses.
    pub worked_ms: u64,
    pub usage: Usage,
    /// In millionths of a US dollar. Absent if no engine reported one.
    pub cost_micro_usd: Option<u64>,
    /// The check of the work as it stands. It is cleared when a turn begins.
    pub check: Option<Check>,
}
