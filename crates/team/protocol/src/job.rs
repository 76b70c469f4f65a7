//! A job: a conversation that was queued to work unattended, on a worktree of its own.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::ConversationId;

/// What a job has beyond any other conversation.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Job {
    /// Where its branch starts, as the person wrote it: a revision, a remote's branch or a pull request.
    /// Without one, the person's last commit.
    pub base: Option<String>,
    /// The job that it waits for, and on whose work it builds.
    pub after: Option<ConversationId>,
    /// A shell command that must succeed before the job is done. Without one, the project's.
    pub check_command: Option<String>,
}

/// One run of a job's check.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Check {
    pub command: String,
    pub status: CheckStatus,
    /// The end of what it printed, without secrets.
    pub output: String,
    pub duration_ms: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Passed,
    Failed,
    TimedOut,
    /// It could not be started, which no change to the work would mend.
    NotRun,
}
