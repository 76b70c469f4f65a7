//! Workflow items, as `--input` gives them. A decision is a card, and all others are on the task board.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::HumanDecision;
use crate::{CardId, ConversationId, Task, TaskId, TaskKind};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    #[default]
    Task,
    Initiative,
    Handoff,
    Review,
    Artifact,
    Decision,
}

impl ItemKind {
    pub fn on_board(self) -> Option<TaskKind> {
        Some(match self {
            Self::Task => TaskKind::Task,
            Self::Initiative => TaskKind::Initiative,
            Self::Handoff => TaskKind::Handoff,
            Self::Review => TaskKind::Review,
            Self::Artifact => TaskKind::Artifact,
            Self::Decision => return None,
        })
    }
}

/// `3`, `"#3"`, `"task-3"` or `"decision-…"`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ItemId {
    Task(TaskId),
    Decision(CardId),
}

impl ItemId {
    pub const DECISION_PREFIX: &str = "decision-";
}

impl Serialize for ItemId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Task(id) => id.serialize(serializer),
            Self::Decision(id) => id.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for ItemId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match Value::deserialize(deserializer)? {
            Value::String(text) => text.trim().to_lowercase(),
            other => other.to_string(),
        };
        let id = if text.starts_with(Self::DECISION_PREFIX) {
            text.parse().ok().map(Self::Decision)
        } else {
            text.trim_start_matches("task-").parse().ok().map(Self::Task)
        };
        id.ok_or_else(|| D::Error::custom("an item's id is a task's number or `decision-…`"))
    }
}

/// An agent is named by its id, its name or its role.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct NewItem {
    /// An id or a title.
    pub conversation: Option<String>,
    pub kind: ItemKind,
    pub title: String,
    #[serde(alias = "description")]
    pub detail: String,
    pub assignee: Option<String>,
    /// `assignee` comes first.
    #[serde(alias = "targetRole")]
    pub owner_role: Option<String>,
    #[serde(alias = "reviewer")]
    pub reviewer_role: Option<String>,
    pub depends_on: Vec<ItemId>,
    pub acceptance: Vec<String>,
    #[serde(alias = "path")]
    pub artifact_path: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ItemChange {
    pub conversation: Option<String>,
    pub id: ItemId,
    pub status: Option<ItemStatus>,
    #[serde(alias = "ownerRole")]
    pub assignee: Option<String>,
    pub depends_on: Option<Vec<ItemId>>,
    pub acceptance: Option<Vec<String>>,
    #[serde(alias = "result", alias = "detail")]
    pub note: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemStatus {
    #[serde(alias = "open")]
    Pending,
    #[serde(alias = "rejected")]
    Assigned,
    InProgress,
    Review,
    #[serde(alias = "approved")]
    Done,
    #[serde(alias = "cancelled")]
    Failed,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ItemFilter {
    pub conversation: Option<String>,
    pub kind: Option<ItemKind>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Items {
    pub conversation: Option<ConversationId>,
    /// The folder and the computer of the board, in words, if a person left the choice to the server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workplace: Option<String>,
    pub tasks: Vec<Task>,
    pub decisions: Vec<HumanDecision>,
}
