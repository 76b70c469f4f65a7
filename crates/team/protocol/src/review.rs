//! What a person does with a conversation's branch, apart from merging it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{ConversationId, DiffSize, Obstacle, Place};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReviewAction {
    /// Push the branch and open a pull request, or bring the open one up to date.
    Publish(PullRequestOptions),
    /// Stop the work, and remove the worktree and the branch.
    Discard,
    /// Undo a discard, or make a worktree again that was removed by hand.
    Restore,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct PullRequestOptions {
    /// Without one, the conversation's.
    pub title: Option<String>,
    /// Without one, the subjects of the commits.
    pub body: Option<String>,
    pub is_draft: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Reviewed {
    Published(PullRequest),
    Discarded {
        clean_up: CleanUp,
    },
    Restored {
        /// Absent if no turn has made a worktree yet.
        folder: Option<String>,
    },
    Refused {
        reason: String,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PullRequest {
    pub url: String,
    /// If not, the one that was open has the new commits.
    pub is_new: bool,
    /// How many commits of the person's own went with the branch, because the remote lacked them.
    pub unpushed: u64,
}

/// What became of a merged or discarded worktree and its branch.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum CleanUp {
    Removed {
        /// The folder that now has those of its files that were in no commit.
        leftovers: Option<String>,
    },
    Kept {
        reason: String,
    },
}

/// A conversation, and where it works.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placed {
    pub conversation: ConversationId,
    pub place: Place,
}

/// A diff without its files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Measured {
    pub conversation: ConversationId,
    pub size: DiffSize,
    pub obstacle: Option<Obstacle>,
    pub is_checked: bool,
}
