//! How each job stands, for the page, the terminal and the morning's notification.

use kingsentry_messages::{Argument, Message, review as say};
use kingsentry_protocol::{AgentId, CheckStatus, ConversationId, DiffSize, Translations};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Blocker, Progress, Review};

/// As much of a long id as a branch's name has.
const SHORT_ID: usize = 6;
const LONGEST_WHOLE_ID: usize = 16;

/// Every conversation on a worktree counts, however it was begun.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ListJobs {
    /// Also those that were archived, or landed or discarded more than a day ago.
    pub all: bool,
    /// First asks the computers that are online for each diff's size and obstacle.
    pub measure: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct JobSummaries {
    /// In the order of [`JobStatus`], and then the oldest first.
    pub jobs: Vec<JobSummary>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct JobSummary {
    pub id: ConversationId,
    pub title: String,
    pub agents: Vec<AgentId>,
    pub workspace: Option<String>,
    pub status: JobStatus,
    pub group: JobGroup,
    /// What a queued job waits for.
    pub blocker: Option<Blocker>,
    /// Why its last turn failed.
    pub failure: Option<String>,
    /// For the first line of `failure`.
    #[serde(default, skip_serializing_if = "Translations::is_empty")]
    pub zh: Translations,
    pub progress: Progress,
    pub review: Review,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobStatus {
    NeedsApproval,
    Failed,
    CheckFailed,
    /// It is done, and `review.obstacle` is in the way of a merge.
    Blocked,
    Ready,
    NoChanges,
    Stopped,
    Running,
    Checking,
    Paused,
    Queued,
    Published,
    Merged,
    Discarded,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobGroup {
    NeedsYou,
    ToReview,
    InProgress,
    Finished,
}

impl JobStatus {
    pub fn group(self) -> JobGroup {
        match self {
            Self::NeedsApproval | Self::Failed | Self::CheckFailed | Self::Blocked => JobGroup::NeedsYou,
            Self::Ready | Self::NoChanges | Self::Stopped => JobGroup::ToReview,
            Self::Running | Self::Checking | Self::Paused | Self::Queued => JobGroup::InProgress,
            Self::Published | Self::Merged | Self::Discarded => JobGroup::Finished,
        }
    }

    pub fn name(self) -> Message {
        match self {
            Self::NeedsApproval => say::needs_approval(),
            Self::Failed => say::failed(),
            Self::CheckFailed => say::check_failed(),
            Self::Blocked => say::blocked(),
            Self::Ready => say::ready(),
            Self::NoChanges => say::no_changes(),
            Self::Stopped => say::stopped(),
            Self::Running => say::running(),
            Self::Checking => say::checking(),
            Self::Paused => say::paused(),
            Self::Queued => say::queued(),
            Self::Published => say::published(),
            Self::Merged => say::merged(),
            Self::Discarded => say::discarded(),
        }
    }
}

impl JobSummaries {
    pub fn headline(&self) -> Message {
        let [ready, needing, working, finished] =
            [JobGroup::ToReview, JobGroup::NeedsYou, JobGroup::InProgress, JobGroup::Finished]
                .map(|group| self.jobs.iter().filter(|job| job.group == group).count());
        say::headline(ready, needing, working, finished)
    }

    /// The time, tokens and cost of them all.
    pub fn spent(&self) -> Message {
        let mut total = Progress::default();
        for JobSummary { progress, .. } in &self.jobs {
            total.worked_ms += progress.worked_ms;
            total.usage += progress.usage;
            total.cost_micro_usd =
                total.cost_micro_usd.into_iter().chain(progress.cost_micro_usd).reduce(u64::saturating_add);
        }
        total.spent()
    }
}

impl JobSummary {
    /// All of it in one line.
    pub fn line(&self) -> Message {
        let check = self.check().filter(|_| self.status != JobStatus::CheckFailed).map(say::check_was);
        let parts = [self.review.size.map(size_of_diff), check, Some(self.progress.spent())];
        let all = parts.into_iter().flatten().fold(self.status.name(), say::and);
        say::about(format!("{} {}", short_id(&self.id), self.title), all)
    }

    pub fn check(&self) -> Option<Message> {
        self.progress.check.as_ref().map(|check| result_of_check(check.status, check.is_outdated))
    }

    /// What it needs from the person, or waits for.
    pub fn remark(&self) -> Option<Argument> {
        Some(match self.status {
            JobStatus::NeedsApproval => say::answer_in_page().into(),
            JobStatus::Failed => self.zh.message(self.failure.as_ref()?.lines().next()?).into(),
            JobStatus::CheckFailed => say::check_did_not_pass(&self.progress.check.as_ref()?.command).into(),
            JobStatus::Blocked => self.review.obstacle.as_ref()?.message().into(),
            JobStatus::Paused => {
                let time = self.progress.resumes_at?.to_zoned(jiff::tz::TimeZone::system());
                say::resumes_at(time.strftime("%m-%d %H:%M:%S").to_string()).into()
            }
            JobStatus::Queued => self.blocker.as_ref()?.message().into(),
            JobStatus::Published => self.review.pull_request.as_ref()?.into(),
            _ => return None,
        })
    }
}

impl Progress {
    /// Takes the computer's word on whether the last check ran on the work as it is.
    pub(crate) fn note_checked(&mut self, is_checked: bool) {
        if let Some(check) = &mut self.check {
            check.is_outdated = !is_checked;
        }
    }

    /// "1h05m", "3m20s" or "12s"
    pub fn time(&self) -> String {
        match self.worked_ms / 1000 {
            seconds @ ..60 => format!("{seconds}s"),
            seconds @ ..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
            seconds => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
        }
    }

    /// "$0.42" or "<$0.01"
    pub fn cost(&self) -> Option<String> {
        const CENT: u64 = 10_000;
        let cost = self.cost_micro_usd?;
        let cents = cost.saturating_add(CENT / 2) / CENT;
        Some(if (1..CENT).contains(&cost) {
            "<$0.01".to_owned()
        } else {
            format!("${}.{:02}", cents / 100, cents % 100)
        })
    }

    fn spent(&self) -> Message {
        self.cost().into_iter().fold(say::spent(self.time(), self.usage.spent()), say::and)
    }
}

pub fn result_of_check(status: CheckStatus, is_outdated: bool) -> Message {
    let result = match status {
        CheckStatus::Passed => say::passed(),
        CheckStatus::Failed => say::failed(),
        CheckStatus::TimedOut => say::timed_out(),
        CheckStatus::NotRun => return say::not_run(),
    };
    if is_outdated { say::on_earlier_state(result) } else { result }
}

pub fn size_of_diff(DiffSize { files, additions, deletions }: DiffSize) -> Message {
    if files == 1 { say::size_of_one(additions, deletions) } else { say::size(files, additions, deletions) }
}

/// Enough of a conversation's id to name it in a command.
pub fn short_id(id: &ConversationId) -> &str {
    let id = id.as_str();
    id.get(..SHORT_ID).filter(|_| id.len() > LONGEST_WHOLE_ID).unwrap_or(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cost_is_rounded_but_never_to_nothing() {
        let shown = [0, 1, 9_999, 10_000, 14_999, 1_995_000]
            .map(|cost| Progress { cost_micro_usd: Some(cost), ..Progress::default() }.cost().unwrap());
        assert_eq!(shown, ["$0.00", "<$0.01", "<$0.01", "$0.01", "$0.01", "$2.00"]);
    }
}
