//! What a conversation has changed, and merging it.

use std::fmt;

use kingsentry_messages::{Message, review as say};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::CleanUp;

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
    /// Where the agents work, on their computer. Absent while there is no worktree.
    pub folder: Option<String>,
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
    /// Whether the job's last check ran on the work as it is now.
    #[serde(default)]
    #[schema(required)]
    pub is_checked: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DiffSize {
    pub files: u64,
    pub additions: u64,
    pub deletions: u64,
}

impl DiffSize {
    pub fn of(files: &[FileDiff]) -> Self {
        let sum = |count: fn(&FileDiff) -> u64| files.iter().map(count).sum();
        Self {
            files: sum(|_| 1),
            additions: sum(|file| file.additions),
            deletions: sum(|file| file.deletions),
        }
    }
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
        size: Option<DiffSize>,
        clean_up: Option<CleanUp>,
        /// Whether the job's last check ran on the work as it was merged.
        #[serde(default)]
        is_checked: bool,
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
    NoBranch,
    OtherBranch {
        now: String,
        then: String,
    },
    Edited {
        files: Vec<String>,
    },
    Conflict {
        into: String,
        files: Vec<String>,
    },
    Rewritten {
        into: String,
        base: String,
        files: Vec<String>,
    },
    /// The branch has a copy of a commit that the person has dropped.
    Replayed {
        commit: String,
        files: Vec<String>,
    },
    Unfinished {
        files: Vec<String>,
    },
    Markers {
        files: Vec<String>,
    },
    OffBranch {
        branch: String,
    },
    Filtered {
        branch: String,
        files: Vec<String>,
    },
    /// An agent has committed files that were only copied into the worktree.
    Private {
        files: Vec<String>,
    },
}

impl fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(formatter)
    }
}

impl Obstacle {
    pub fn message(&self) -> Message {
        let files = list_files(self.files());
        match self {
            Self::NoBranch => say::no_branch(),
            Self::OtherBranch { now, then } => say::other_branch(now, then),
            Self::Edited { .. } => say::edited(files),
            Self::Conflict { into, .. } => say::conflict(into, files),
            Self::Rewritten { into, base, .. } => say::rewritten(files, into, base),
            Self::Replayed { commit, .. } => say::replayed(commit),
            Self::Unfinished { .. } => say::unfinished(),
            Self::Markers { .. } => say::markers(files),
            Self::OffBranch { branch } => say::off_branch(branch),
            Self::Filtered { branch, .. } => say::filtered(files, branch),
            Self::Private { .. } => say::private(files),
        }
    }

    /// What to tell an agent, if an agent can clear it.
    pub fn request(&self) -> Option<String> {
        let files = list_files(self.files());
        Some(match self {
            Self::NoBranch | Self::OtherBranch { .. } | Self::Edited { .. } | Self::Filtered { .. } => {
                return None;
            }
            Self::Conflict { into, .. } => {
                format!(
                    "Merge {into} into your branch, and resolve the conflicts in {files}. Keep both sides' intent."
                )
            }
            Self::Rewritten { into, base, .. } => {
                format!("Run `git rebase --onto {into} {base}`, and resolve any conflicts.")
            }
            Self::Replayed { commit, .. } => {
                format!(
                    "I dropped the commit that {commit} is a copy of. Take it out of your branch's history."
                )
            }
            Self::Unfinished { .. } => "Finish or abort the merge or rebase in your worktree.".to_owned(),
            Self::Markers { .. } => format!("Resolve the conflict markers in {files}."),
            Self::OffBranch { branch } => format!("Bring your work back to the branch {branch}."),
            Self::Private { .. } => {
                format!("Take {files} out of every commit on your branch, without reading them.")
            }
        })
    }

    /// Those that are in the way.
    pub fn files(&self) -> &[String] {
        match self {
            Self::NoBranch | Self::OtherBranch { .. } | Self::OffBranch { .. } => &[],
            Self::Edited { files }
            | Self::Conflict { files, .. }
            | Self::Rewritten { files, .. }
            | Self::Replayed { files, .. }
            | Self::Private { files }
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
