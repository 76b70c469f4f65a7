//! Agents, their memory, their token use and their agenda.

use jiff::Timestamp;
use kingsentry_protocol::{Agent, AgentId, ConversationId, Memory, RequestId, Usage};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Adds the agent, or replaces the settings of the one with its id.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SaveAgent {
    pub agent: Agent,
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
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct UsageReport {
    /// Oldest first. A day without use is left out.
    pub days: Vec<DayUsage>,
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
pub struct SaveAgendaItem {
    pub id: RequestId,
    /// Where the agent works and answers.
    pub conversation: ConversationId,
    pub agent: AgentId,
    pub prompt: String,
    pub schedule: Schedule,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct AgendaItem {
    pub id: RequestId,
    pub conversation: ConversationId,
    pub agent: AgentId,
    pub prompt: String,
    pub schedule: Schedule,
    /// Absent once it will not come again.
    pub next_at: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Schedule {
    Once {
        at: Timestamp,
    },
    Cron {
        /// Five fields: minute, hour, day, month, weekday.
        expression: String,
        /// An IANA name, such as `Asia/Shanghai`.
        time_zone: String,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RemoveAgendaItem {
    pub id: RequestId,
}
