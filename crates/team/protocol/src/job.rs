//! A job: a conversation that was queued to work unattended, on a worktree of its own.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{ConversationId, Location, RequestId, Translations, call};

/// What a job has beyond any other conversation.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Job {
    /// Where its branch starts, as the person wrote it: a revision, a remote's branch or a pull request.
    /// Without one, the person's last commit.
    pub base: Option<String>,
    /// What `base` meant when the job was queued. Without one, it is resolved at the first turn.
    pub start: Option<Start>,
    /// The job that it waits for, and on whose work it builds.
    pub after: Option<ConversationId>,
    /// A shell command that must succeed before the job is done. Without one, the project's.
    pub check_command: Option<String>,
}

/// Where a job's branch starts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Start {
    pub commit: String,
    /// The branch that the person was on, which a merge goes into.
    pub target: Option<String>,
    /// The remote's own name for the branch, if the base is one of its branches.
    pub remote_branch: Option<String>,
}

/// Queues a job for each text, in this order: all of them, or none.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueueJobs {
    pub id: RequestId,
    pub texts: Vec<String>,
    /// An id or a name. Without one, the default agent.
    pub agent: Option<String>,
    /// Not used for a job that comes after another, which works where that one does.
    pub location: Option<Location>,
    #[serde(default)]
    pub job: Job,
}
call!(QueueJobs, "/api/jobs/queue", QueuedJobs);

impl QueueJobs {
    pub const MAX_JOBS: usize = 500;
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueuedJobs {
    pub jobs: Vec<QueuedJob>,
    /// The folder and the computer where the work happens, in words.
    pub workplace: String,
    /// Why no job can start until a person acts, in words.
    pub waiting: Option<String>,
    #[serde(default, skip_serializing_if = "Translations::is_empty")]
    pub zh: Translations,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueuedJob {
    pub id: ConversationId,
    pub title: String,
    /// The kinds of secret that were taken out of its text.
    pub masked: Vec<String>,
}

/// One run of a job's check.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Check {
    pub command: String,
    pub status: CheckStatus,
    /// The end of what it printed, without secrets.
    pub output: String,
    pub duration_ms: u64,
    /// Whether the work had changed since, when it was last measured or was merged.
    #[serde(default)]
    #[schema(required)]
    pub is_outdated: bool,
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
