//! The task board.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AgentId, ConversationId};

/// Counts from 1 in each conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
pub struct TaskId(pub u32);

impl FromStr for TaskId {
    type Err = ParseIntError;

    fn from_str(id: &str) -> Result<Self, ParseIntError> {
        id.trim().trim_start_matches('#').parse().map(Self)
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Task {
    pub id: TaskId,
    pub conversation: ConversationId,
    #[serde(default)]
    pub kind: TaskKind,
    pub title: String,
    pub description: String,
    /// How to tell that it is done.
    #[serde(default)]
    pub acceptance: Vec<String>,
    pub state: TaskState,
    pub owner: Option<AgentId>,
    /// With one, the owner cannot close the task, only hand it over.
    pub reviewer: Option<AgentId>,
    /// The tasks that must be done first.
    pub after: Vec<TaskId>,
    /// What was said with the last change.
    pub note: Option<String>,
    pub updated_at: Timestamp,
}

/// All take the same steps, except that an artifact is done from the start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskKind {
    #[default]
    Task,
    Initiative,
    Handoff,
    Review,
    Artifact,
}

impl fmt::Display for TaskKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskState {
    /// Ready, and without an owner.
    Pending,
    /// Waits for the tasks before it.
    Blocked,
    Assigned,
    InProgress,
    Review,
    Done,
    Failed,
}

impl TaskState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Blocked => "blocked",
            Self::Assigned => "assigned",
            Self::InProgress => "in_progress",
            Self::Review => "review",
            Self::Done => "done",
            Self::Failed => "failed",
        }
    }
}
