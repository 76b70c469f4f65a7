//! Taking a turn back.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{ConversationId, Place, RunId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Undo {
    pub conversation: ConversationId,
    pub place: Place,
    pub run: RunId,
    pub options: UndoOptions,
    /// The person's name.
    pub by: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct UndoOptions {
    /// Only say what would be done.
    pub dry_run: bool,
    /// Also restore what has changed again since.
    pub force: bool,
    /// A tag such as `zh`, for the sentences in the answer.
    pub language: String,
}

/// What taking a turn back would do, or has done. It has no file's contents.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct UndoPlan {
    pub is_done: bool,
    /// Whether anything is without an obstacle.
    pub has_work: bool,
    pub action_count: usize,
    /// Those with an obstacle come first. At most 500.
    pub actions: Vec<UndoAction>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct UndoAction {
    /// A path, a branch, the stash.
    pub subject: String,
    /// It takes away something that the turn made.
    pub removes: bool,
    /// Why it is left alone.
    pub obstacle: Option<String>,
    pub yields_to_force: bool,
}

/// How much of a call could be taken back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reversible {
    Fully,
    Partly,
    No,
}
