//! How each job stands, and the summary that is sent when the queue has drained.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use kingsentry_messages::review as say;
use kingsentry_notify::{Kind, Notification};
use kingsentry_protocol::{ComputerId, Isolation, Measured, Placed, Question, RequestId};

use super::questions::{answer_to, online_computer, put_to};
use super::{App, Person, blockers, notifications, review};
use crate::api::{
    Blocker, JobGroup, JobStatus, JobSummaries, JobSummary, ListJobs, ReviewOutcome, WorkState,
};
use crate::error::Result;
use crate::rules::conversation::ConversationState;
use crate::store::{Purpose, Reader, Writer};

/// How long a job stays in the list once it has landed or was discarded.
const RECENT: SignedDuration = SignedDuration::from_hours(24);
const MAX_NOTIFIED: usize = 20;

pub(crate) async fn list(app: App, person: Person, call: ListJobs) -> Result<JobSummaries> {
    if call.measure {
        let unmeasured = to_measure(&mut app.store.read(&person.tenant).await?).await?;
        for (computer, all) in unmeasured {
            let (mut db, id) = (app.store.write(&person.tenant).await?, RequestId::random()?);
            put_to(&mut db, computer, None, id.clone(), Purpose::Measure, Question::Measure { all }).await?;
            // Without an answer the last sizes will do.
            answer_to(&app, db, &id).await.ok();
        }
    }
    summaries(&mut app.store.read(&person.tenant).await?, call.all).await
}

pub(super) async fn record(db: &mut Writer, computer: &ComputerId, all: &[Measured]) -> Result<()> {
    for Measured { conversation, size, obstacle, is_checked } in all {
        let found = db.find_conversation(conversation).await?.filter(|it| is_measurable(it, db.now));
        let Some(mut conversation) = found.filter(|it| it.computer.as_ref() == Some(computer)) else {
            continue;
        };
        let before = (conversation.review.clone(), conversation.progress.clone());
        conversation.progress.note_checked(*is_checked);
        // A pull request keeps its size, which would read as nothing once the person has pulled its merge.
        if conversation.review.outcome.is_none() {
            (conversation.review.size, conversation.review.obstacle) = (Some(*size), obstacle.clone());
        }
        if (&conversation.review, &conversation.progress) != (&before.0, &before.1) {
            db.save_conversation(&conversation).await?;
        }
    }
    Ok(())
}

/// Call it when a turn has ended. Each job is the cause of one summary at most, so the turns of a review
/// send none.
pub(super) async fn send_if_drained(db: &mut Writer, ended: &ConversationState) -> Result<()> {
    let has_ended = matches!(ended.state(), WorkState::Done | WorkState::CheckFailed | WorkState::Failed);
    if ended.job.is_none() || !has_ended || !db.outboxes().await?.is_on() {
        return Ok(());
    }
    let mut untold = Vec::new();
    for job in db.conversations().await?.into_iter().filter(|it| it.job.is_some()) {
        if goes_on_by_itself(db, &job).await? {
            return Ok(());
        }
        if job.summarized_at.is_none() && job.last_run.is_some() {
            untold.push(job);
        }
    }
    if untold.is_empty() {
        return Ok(());
    }
    for mut job in untold {
        job.summarized_at = Some(db.now);
        db.save_conversation(&job).await?;
    }
    let mut unmeasured = to_measure(db).await?.into_iter().peekable();
    if unmeasured.peek().is_none() {
        return send(db).await;
    }
    while let Some((computer, all)) = unmeasured.next() {
        let purpose = if unmeasured.peek().is_some() { Purpose::Measure } else { Purpose::Summary };
        put_to(db, computer, None, RequestId::random()?, purpose, Question::Measure { all }).await?;
    }
    Ok(())
}

pub(super) async fn send(db: &mut Writer) -> Result<()> {
    let mut summaries = summaries(db, false).await?;
    summaries.jobs.retain(|job| job.group != JobGroup::Finished);
    let jobs = summaries.jobs.iter().take(MAX_NOTIFIED).map(JobSummary::line);
    let more = summaries.jobs.len().checked_sub(MAX_NOTIFIED + 1).map(|more| say::more_jobs(more + 1));
    let lines = [summaries.spent()].into_iter().chain(jobs).chain(more);
    let notification = lines.fold(Notification::new(Kind::Summary, summaries.headline()), Notification::line);
    notifications::queue(db, notification).await
}

/// A job that waits for a failed one, or for anything else that takes a person, holds up no summary.
async fn goes_on_by_itself(db: &mut Reader, job: &ConversationState) -> Result<bool> {
    let Some((agent, _)) = job.queue().into_iter().next().filter(|_| job.working.is_none()) else {
        return Ok(job.working.is_some());
    };
    Ok(matches!(
        blockers::of_turn(db, job, &agent).await?,
        None | Some(Blocker::ComputerBusy { .. } | Blocker::AgentBusy { .. } | Blocker::BackingOff { .. })
    ))
}

/// For each computer that is online.
async fn to_measure(db: &mut Reader) -> Result<BTreeMap<ComputerId, Vec<Placed>>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    let now = db.now;
    for conversation in db.conversations().await?.into_iter().filter(|it| is_measurable(it, now)) {
        if let Ok(computer) = online_computer(db, &conversation).await {
            all.entry(computer).or_default().push(review::placed(&conversation));
        }
    }
    Ok(all)
}

fn is_measurable(conversation: &ConversationState, now: Timestamp) -> bool {
    let may_change = match conversation.review.outcome {
        None => true,
        Some(ReviewOutcome::Published) => conversation.progress.check.is_some(),
        Some(ReviewOutcome::Merged | ReviewOutcome::Discarded) => false,
    };
    may_change && has_branch(conversation) && is_current(conversation, now) && conversation.last_run.is_some()
}

fn is_current(conversation: &ConversationState, now: Timestamp) -> bool {
    match conversation.review.outcome {
        Some(_) => conversation.updated_at + RECENT > now,
        None => !conversation.archived,
    }
}

fn has_branch(conversation: &ConversationState) -> bool {
    conversation.place.isolation == Isolation::Worktree && conversation.last_number > 0
}

async fn summaries(db: &mut Reader, all: bool) -> Result<JobSummaries> {
    let asking: BTreeSet<_> = db.open_cards().await?.into_iter().map(|card| card.conversation).collect();
    let mut jobs = Vec::new();
    for conversation in db.conversations().await?.into_iter().rev().filter(has_branch) {
        if !(all || is_current(&conversation, db.now)) {
            continue;
        }
        let status = status(&conversation, asking.contains(&conversation.id));
        let blocker = match conversation.queue().first() {
            Some((agent, _)) if status == JobStatus::Queued => {
                blockers::of_turn(db, &conversation, agent).await?
            }
            _ => None,
        };
        let failed = conversation.participants.iter().find(|participant| participant.failure.is_some());
        jobs.push(JobSummary {
            agents: conversation.agents(),
            status,
            group: status.group(),
            blocker,
            failure: failed.and_then(|participant| participant.failure.clone()),
            zh: failed.map(|participant| participant.zh.clone()).unwrap_or_default(),
            id: conversation.id,
            title: conversation.title,
            workspace: conversation.place.workspace,
            progress: conversation.progress,
            review: conversation.review,
        });
    }
    jobs.sort_by_key(|job| (job.status, job.progress.queued_at.or(job.progress.started_at)));
    Ok(JobSummaries { jobs })
}

fn status(conversation: &ConversationState, is_asking: bool) -> JobStatus {
    let review = &conversation.review;
    match (review.outcome, conversation.state()) {
        (Some(ReviewOutcome::Merged), _) => JobStatus::Merged,
        (Some(ReviewOutcome::Published), _) => JobStatus::Published,
        (Some(ReviewOutcome::Discarded), _) => JobStatus::Discarded,
        _ if is_asking => JobStatus::NeedsApproval,
        (_, WorkState::Queued) => JobStatus::Queued,
        (_, WorkState::Running) => JobStatus::Running,
        (_, WorkState::Checking) => JobStatus::Checking,
        (_, WorkState::Paused) => JobStatus::Paused,
        (_, WorkState::CheckFailed) => JobStatus::CheckFailed,
        (_, WorkState::Failed) => JobStatus::Failed,
        (_, WorkState::Stopped) => JobStatus::Stopped,
        (_, WorkState::Done) if review.obstacle.is_some() => JobStatus::Blocked,
        (_, WorkState::Done) if review.size.is_some_and(|size| size.files == 0) => JobStatus::NoChanges,
        (_, WorkState::Done) => JobStatus::Ready,
    }
}
