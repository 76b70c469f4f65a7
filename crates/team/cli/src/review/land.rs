//! `king-ai merge`, `pr` and `discard`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use kingsentry_messages::{Argument, Message, review as say};
use kingsentry_protocol::{CleanUp, Merge as Merged, PullRequestOptions, RequestId, ReviewAction, Reviewed};
use kingsentry_server::api::{
    Conversation, GetDiff, MergeBranch, ReviewOutcome, WorkState, result_of_check, short_id,
};

use super::{Format, Team, how_to_resolve};
use crate::output::{self, in_language};

#[derive(Debug, Args)]
pub(crate) struct Merge {
    /// Jobs' ids, or the start of each. One that is refused holds up no other
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// Also a job that is not finished, or whose check did not pass
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, Args)]
pub(crate) struct PullRequest {
    /// A job's id, or the start of it
    id: String,
    /// [default: the job's]
    #[arg(long)]
    title: Option<String>,
    /// [default: the subjects of its commits]
    #[arg(long, allow_hyphen_values = true)]
    body: Option<String>,
    /// Open it as a draft
    #[arg(long)]
    draft: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, Args)]
pub(crate) struct Discard {
    /// Jobs' ids, or the start of each
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// Bring discarded jobs back as they were
    #[arg(long)]
    undo: bool,
    #[command(flatten)]
    format: Format,
}

impl Merge {
    pub(super) async fn run(self) -> Result<ExitCode> {
        let (team, mut code) = (Team::connect().await?, ExitCode::SUCCESS);
        for job in team.find_all(&self.ids)? {
            let merged = if let Some(doubt) = doubt_about(job).filter(|_| !self.force) {
                Merged::Refused { reason: in_language(say::merge_anyway(doubt)), files: Vec::new() }
            } else {
                let (id, language) = (RequestId::random()?, output::language_tag());
                team.client.call(&MergeBranch { id, conversation: job.id.clone(), language }).await?
            };
            let (words, more): (Argument, _) = match &merged {
                Merged::Merged { target, commit, clean_up, is_checked, .. } => {
                    let check = job
                        .progress
                        .check
                        .iter()
                        .map(|it| say::check_was(result_of_check(it.status, !is_checked)));
                    let words = check.fold(say::merged_as(target, format!("{commit:.7}")), say::and);
                    (words.into(), clean_up.as_ref().and_then(after_clean_up))
                }
                Merged::NothingToMerge if job.review.outcome == Some(ReviewOutcome::Merged) => {
                    (say::is_merged().into(), None)
                }
                Merged::NothingToMerge => (say::nothing_to_merge().into(), None),
                Merged::Refused { reason, files } => {
                    code = ExitCode::FAILURE;
                    (reason.into(), if files.is_empty() { None } else { way_out(&team, job).await })
                }
            };
            self.format.tell(job, &merged, words, more)?;
        }
        Ok(code)
    }
}

impl PullRequest {
    pub(super) async fn run(self) -> Result<ExitCode> {
        let options = PullRequestOptions { title: self.title, body: self.body, is_draft: self.draft };
        review_each(&[self.id], &ReviewAction::Publish(options), self.format).await
    }
}

impl Discard {
    pub(super) async fn run(self) -> Result<ExitCode> {
        let action = if self.undo { ReviewAction::Restore } else { ReviewAction::Discard };
        review_each(&self.ids, &action, self.format).await
    }
}

async fn review_each(ids: &[String], action: &ReviewAction, format: Format) -> Result<ExitCode> {
    let (team, mut code) = (Team::connect().await?, ExitCode::SUCCESS);
    for job in team.find_all(ids)? {
        let reviewed = team.review(job, action.clone()).await?;
        let (words, more): (Argument, _) = match &reviewed {
            Reviewed::Published(request) => {
                let words =
                    if request.is_new { say::opened(&request.url) } else { say::updated(&request.url) };
                (words.into(), (request.unpushed > 0).then(|| say::with_unpushed(request.unpushed)))
            }
            Reviewed::Discarded { clean_up } => {
                (say::undo_discard(short_id(&job.id)).into(), after_clean_up(clean_up))
            }
            Reviewed::Restored { .. } => (say::restored().into(), None),
            Reviewed::Refused { reason } => {
                code = ExitCode::FAILURE;
                (reason.into(), None)
            }
        };
        format.tell(job, &reviewed, words, more)?;
    }
    Ok(code)
}

/// Why the person may not want it merged, although it could be.
pub(super) fn doubt_about(job: &Conversation) -> Option<Message> {
    match (job.state, &job.progress.check) {
        _ if matches!(job.review.outcome, Some(ReviewOutcome::Merged | ReviewOutcome::Discarded)) => None,
        (WorkState::CheckFailed, Some(check)) => Some(say::check_did_not_pass(&check.command)),
        (WorkState::Queued | WorkState::Paused | WorkState::Failed | WorkState::Stopped, _) => {
            Some(say::not_finished())
        }
        _ => None,
    }
}

async fn way_out(team: &Team, job: &Conversation) -> Option<Message> {
    let diff = team.client.call(&GetDiff { conversation: job.id.clone() }).await.ok()?;
    how_to_resolve(&job.id, &diff.obstacle?)
}

fn after_clean_up(clean_up: &CleanUp) -> Option<Message> {
    match clean_up {
        CleanUp::Removed { leftovers } => leftovers.as_ref().map(say::leftovers),
        CleanUp::Kept { reason } => Some(say::worktree_stays(reason)),
    }
}
