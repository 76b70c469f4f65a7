//! What a conversation has changed, and merging it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const MAX_NAMED_FILES: usize = 20;

/// For a worktree, exactly what a merge would change.
///
/// It must fit in [`MAX_BODY_BYTES`](crate::MAX_BODY_BYTES): past that, leave patches out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Diff {
    /// The conversation's branch, if it has a worktree.
    pub branch: Option<String>,
    /// The branch that a merge would go into.
    pub target: Option<String>,
    pub files: Vec<FileDiff>,
    #[serde(default)]
    #[schema(required)]
    pub left_out: Vec<LeftOut>,
    /// Why a merge would be refused now.
    pub obstacle: Option<Obstacle>,
    /// For work in place: the folder's first state is lost, so this shows the changes since the last commit.
    #[serde(default)]
    #[schema(required)]
    pub is_since_last_commit: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FileDiff {
    pub path: String,
    /// Its name before a rename.
    pub old_path: Option<String>,
    pub change: FileChange,
    pub additions: u64,
    pub deletions: u64,
    /// Unified hunks, from the first `@@`. Absent for a binary, very large or secret file.
    pub patch: Option<String>,
    /// Whether it is a file for secrets, such as `.env`.
    #[serde(default)]
    #[schema(required)]
    pub is_secret: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Merge {
    Merged {
        target: String,
        commit: String,
    },
    NothingToMerge,
    /// Nothing was changed.
    Refused {
        reason: String,
        /// Those in conflict, or with edits that are in the way.
        files: Vec<String>,
    },
}

/// A file that is new or changed in the worktree, and that the daemon does not commit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LeftOut {
    pub path: String,
    pub reason: LeftOutReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LeftOutReason {
    Secret,
    /// By the person's checkout, though not by the worktree.
    Ignored,
    TooLarge,
    /// A repository of its own.
    Repository,
    /// It needs a filter that only the repository's settings name.
    Filtered,
    /// It is as the set-up command left it.
    SetUp,
    Submodule,
}

/// Why a branch cannot be committed or merged as things stand.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Obstacle {
    #[error("your checkout is not on a branch; check one out, then merge again")]
    NoBranch,
    #[error(
        "your checkout is on {now}, but this conversation began on {then}; switch back, then merge again"
    )]
    OtherBranch { now: String, then: String },
    #[error("you have uncommitted edits in {}, which the branch changes too; commit them, then merge again", list_files(.files))]
    Edited { files: Vec<String> },
    #[error("the branch conflicts with {into} in {}; ask an agent to merge {into} into its branch", list_files(.files))]
    Conflict { into: String, files: Vec<String> },
    #[error("the work in {} builds on changes that {into} does not have; ask an agent to run `git rebase --onto {into} {base}`", list_files(.files))]
    Rewritten { into: String, base: String, files: Vec<String> },
    #[error("the worktree is in the middle of a merge or a rebase; ask an agent to finish or abort it")]
    Unfinished { files: Vec<String> },
    #[error("there are conflict markers in {}; ask an agent to resolve them", list_files(.files))]
    Markers { files: Vec<String> },
    #[error("the worktree has left its branch {branch}; ask an agent to bring its work back there")]
    OffBranch { branch: String },
    #[error("{} needs a filter that this repository's settings name; merge {branch} with git yourself", list_files(.files))]
    Filtered { branch: String, files: Vec<String> },
}

impl Obstacle {
    /// Those that are in the way.
    pub fn files(&self) -> &[String] {
        match self {
            Self::NoBranch | Self::OtherBranch { .. } | Self::OffBranch { .. } => &[],
            Self::Edited { files }
            | Self::Conflict { files, .. }
            | Self::Rewritten { files, .. }
            | Self::Unfinished { files }
            | Self::Markers { files }
            | Self::Filtered { files, .. } => files,
        }
    }
}

/// The first few, and how many more there are.
pub fn list_files(files: &[String]) -> String {
    match files.split_at_checked(MAX_NAMED_FILES) {
        None | Some((_, [])) => files.join(", "),
        Some((named, more)) => format!("{} and {} more", named.join(", "), more.len()),
    }
}
