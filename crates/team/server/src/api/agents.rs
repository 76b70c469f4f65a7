//! Agents, their memory, their token use and their schedules.

use jiff::Timestamp;
use kingsentry_protocol::{Agent, AgentId, ConversationId, Location, Memory, RequestId, Usage};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Adds the agent, or replaces the settings of the one with its id. See `Agent.revision`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SaveAgent {
    pub agent: Agent,
}

/// Gives the agent another id. It keeps its settings, memory, folders, conversations, tasks and schedules,
/// and starts new engine sessions. 409 while it works.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RenameAgent {
    pub agent: AgentId,
    pub to: AgentId,
}

/// It leaves its conversations and gives up its tasks. Its messages and its folders stay. 409 while it works.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RemoveAgent {
    pub agent: AgentId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GetMemory {
    pub agent: AgentId,
}

/// `memory.revision` is the one that was edited; 409 if the file has changed since.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SaveMemory {
    pub agent: AgentId,
    pub memory: Memory,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GetUsage {
    /// How many days, up to and including today. 366 at most.
    pub days: u32,
    /// An id or a name. Without one, every agent.
    pub agent: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct UsageReport {
    /// The first and the last day that were asked for, as `YYYY-MM-DD` in UTC.
    pub since: String,
    pub today: String,
    /// Oldest first. A day without use is left out.
    pub days: Vec<DayUsage>,
    /// An agent's own, or else one for each computer that sets one.
    pub budgets: Vec<Budget>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Budget {
    pub agent: AgentId,
    /// The name of the computer whose `KING_AI_TOKEN_BUDGET` this is. Absent for the agent's own.
    pub computer: Option<String>,
    /// Tokens a day.
    pub limit: u64,
    /// Today's, on all computers.
    pub spent: u64,
    pub state: BudgetState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum BudgetState {
    Ample,
    /// 80% or more is used.
    Low,
    Exhausted,
}

impl BudgetState {
    const LOW_AT_PERCENT: u128 = 80;

    pub(crate) fn of(spent: u64, limit: u64) -> Self {
        if spent >= limit {
            Self::Exhausted
        } else if u128::from(spent) * 100 >= u128::from(limit) * Self::LOW_AT_PERCENT {
            Self::Low
        } else {
            Self::Ample
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DayUsage {
    pub agent: AgentId,
    /// `YYYY-MM-DD`, in UTC.
    pub day: String,
    pub usage: Usage,
}

/// Adds the item, or replaces the one with its id.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SaveSchedule {
    pub id: RequestId,
    /// The id or title of where the agent works and answers. Without one, its default conversation.
    pub conversation: Option<String>,
    /// An id or a name. Without one, the first of the conversation, or else the default agent.
    pub agent: Option<String>,
    pub prompt: String,
    pub schedule: Schedule,
    /// The one that was edited. 409 if the schedule has been changed or removed since.
    pub revision: Option<u64>,
    /// Where the default conversation is, for the commands. Without one, the default computer's first folder.
    #[schema(ignore)]
    pub location: Option<Location>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ScheduledPrompt {
    pub id: RequestId,
    pub conversation: ConversationId,
    pub agent: AgentId,
    pub prompt: String,
    pub schedule: Schedule,
    /// Absent once it will not come again.
    pub next_at: Option<Timestamp>,
    /// Goes up with each save.
    #[serde(default)]
    pub revision: u64,
    /// The person who saved it last, if that is known.
    pub saved_by: Option<String>,
    /// That person's login was revoked. Its times are skipped until someone saves it again.
    #[serde(default)]
    pub is_suspended: bool,
    pub last_run: Option<ScheduledRun>,
}

/// What came of a time at which a schedule was due.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ScheduledRun {
    pub at: Timestamp,
    pub outcome: ScheduleOutcome,
    /// The number of the message with its prompt, unless it was skipped.
    pub message: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ScheduleOutcome {
    /// Its turn runs, or is to come.
    Pending,
    Completed,
    Failed,
    Stopped,
    Skipped,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Schedule {
    Once {
        at: Timestamp,
        /// The one that the time was given in, to show it in.
        time_zone: Option<String>,
    },
    Cron {
        /// Five fields: minute, hour, day, month, weekday.
        expression: String,
        /// An IANA name, such as `Asia/Shanghai`.
        time_zone: String,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RemoveSchedule {
    pub id: RequestId,
}

/// Checks a schedule, and tells when it would run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PreviewSchedule {
    pub schedule: Schedule,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Upcoming {
    /// The next few, and never none.
    pub times: Vec<Timestamp>,
}
