//! Queueing jobs. A job is a conversation, so everything else about it is as for any other.

use std::time::Duration;

use kingsentry_messages::{refusal as say, turn};
use kingsentry_protocol::{
    AgentId, Author, Cause, ConversationId, Failure, FailureCategory, Isolation, Job, MAX_TEXT_BYTES,
    MessageId, Place, QueueJobs, QueuedJob, QueuedJobs, Translations,
};

use super::placement::{self, Workplace};
use super::post::Draft;
use super::{App, Person, blockers, chat, turn_end};
use crate::api::{ReviewOutcome, WorkState};
use crate::error::{Error, Result, require};
use crate::rules::conversation::{ConversationState, Step, Wake, title_from};
use crate::rules::{gate, starters};
use crate::store::{Reader, Writer};

const ID_LENGTH: usize = 6;
const MAX_BASE_BYTES: usize = 1 << 10;
const MAX_CHECK_BYTES: usize = 8 << 10;

pub(crate) async fn queue(app: App, person: Person, call: QueueJobs) -> Result<QueuedJobs> {
    check(&call)?;
    let QueueJobs { id, texts, agent, location, job } = call;
    let (mut db, key) = (app.store.write(&person.tenant).await?, format!("jobs/{id}"));
    if let Some(queued) = db.receipt(&key).await? {
        return Ok(queued);
    }
    let agent = match agent {
        Some(name) => chat::agent_named(&mut db, &name).await?,
        None => starters::default_agent(&db.agents().await?)?,
    };
    let (computer, place) = if let Some(earlier) = &job.after {
        let earlier = to_build_on(&mut db, earlier).await?;
        (earlier.computer, earlier.place)
    } else {
        let workplace = Workplace::at(&mut db, location.as_ref()).await?;
        if workplace.computer.is_none() {
            return Err(Error::Conflict(say::no_computer()));
        }
        (workplace.computer_id(), workplace.place(1, Some(Isolation::Worktree), None)?)
    };

    let mut queued =
        QueuedJobs { jobs: Vec::new(), workplace: String::new(), waiting: None, zh: Translations::default() };
    for (position, text) in (0..).zip(texts) {
        let mut conversation = new_conversation(&mut db, &text, &agent, &place).await?;
        conversation.computer.clone_from(&computer);
        conversation.note_request(&person.name);
        // Times are kept to the millisecond, and the list's order is to hold.
        conversation.progress.queued_at = Some(db.now + Duration::from_millis(position));
        let request = Draft::new(MessageId::random()?, Author::Person { name: person.name.clone() }, text);
        queued.jobs.push(start(&mut db, &mut conversation, job.clone(), request, agent.clone()).await?);
        if position == 0 {
            queued.workplace = queued.zh.add(&placement::describe(&mut db, &conversation).await?);
            queued.waiting =
                blockers::lasting(&mut db, &conversation).await?.map(|blocker| queued.zh.add(&blocker));
        }
    }
    db.keep_receipt(&key, &queued).await?;
    db.commit().await?;
    Ok(queued)
}

/// Makes a job of a new conversation, and gives `lead` the request.
pub(super) async fn start(
    db: &mut Writer,
    conversation: &mut ConversationState,
    job: Job,
    request: Draft,
    lead: AgentId,
) -> Result<QueuedJob> {
    conversation.job = Some(job);
    let wake = Wake::by_person(Cause::Message, *conversation.progress.queued_at.get_or_insert(db.now));
    let masked = request.post_to(db, conversation, vec![lead], wake).await?.masked;
    db.save_conversation(conversation).await?;
    Ok(QueuedJob { id: conversation.id.clone(), title: conversation.title.clone(), masked })
}

/// The job that this one still waits for. One that has failed or was stopped may yet be finished.
pub(super) async fn awaited(
    db: &mut Reader,
    conversation: &ConversationState,
) -> Result<Option<ConversationId>> {
    let Some(id) = unstarted_after(conversation) else { return Ok(None) };
    let Some(earlier) = db.find_conversation(id).await? else { return Ok(None) };
    // A person who merges it or opens a pull request takes it for done, whatever its check said.
    let is_accepted = earlier.review.outcome.is_some() && earlier.is_idle();
    let is_done = is_accepted || earlier.state() == WorkState::Done && !has_open_card(db, id).await?;
    Ok((!is_done).then_some(earlier.id))
}

/// Fails a job whose earlier one was discarded or deleted, unless a person has since asked for it to go on.
pub(super) async fn fail_if_orphaned(
    db: &mut Writer,
    conversation: &mut ConversationState,
    agent: &AgentId,
) -> Result<bool> {
    let Some(id) =
        unstarted_after(conversation).filter(|_| conversation.last_step != Step::Orphaned).cloned()
    else {
        return Ok(false);
    };
    if db.find_conversation(&id).await?.is_some_and(|earlier| !is_discarded(&earlier)) {
        return Ok(false);
    }
    let failure = Failure::new(FailureCategory::Workspace, &turn::earlier_job_gone(&id))
        .advising([turn::retry_without_job()]);
    conversation.last_step = Step::Orphaned;
    turn_end::give_up(db, conversation, agent, None, failure).await?;
    db.save_conversation(conversation).await?;
    Ok(true)
}

/// The job as its computer gets it: it builds on no work that the person has thrown away.
pub(super) async fn for_turn(db: &mut Reader, conversation: &ConversationState) -> Result<Option<Job>> {
    let Some(mut job) = conversation.job.clone() else { return Ok(None) };
    if let Some(id) = &job.after
        && db.find_conversation(id).await?.is_none_or(|earlier| is_discarded(&earlier))
    {
        job.after = None;
    }
    Ok(Some(job))
}

pub(super) async fn has_open_card(db: &mut Reader, conversation: &ConversationId) -> Result<bool> {
    Ok(db.open_cards().await?.iter().any(|card| card.conversation == *conversation))
}

fn check(QueueJobs { texts, job, .. }: &QueueJobs) -> Result<()> {
    if !(1..=QueueJobs::MAX_JOBS).contains(&texts.len()) {
        return Err(Error::Invalid(say::job_count(QueueJobs::MAX_JOBS)));
    }
    if job.after.is_some() && (job.base.is_some() || job.start.is_some()) {
        return Err(Error::Invalid(say::base_and_after()));
    }
    texts.iter().try_for_each(|text| require(say::job_text(), text, MAX_TEXT_BYTES))?;
    for (what, text, most) in
        [(say::base(), &job.base, MAX_BASE_BYTES), (say::check(), &job.check_command, MAX_CHECK_BYTES)]
    {
        let Some(text) = text else { continue };
        require(what.clone(), text, most)?;
        // It is stored, shown and given to the agent, and would no longer work if it were masked.
        if gate::masked(text) != *text {
            return Err(Error::Invalid(say::holds_secret(&what)));
        }
    }
    Ok(())
}

async fn to_build_on(db: &mut Reader, id: &ConversationId) -> Result<ConversationState> {
    let earlier = db.find_conversation(id).await?.ok_or_else(|| Error::NotFound(say::job(id)))?;
    if earlier.place.isolation != Isolation::Worktree {
        return Err(Error::Invalid(say::job_in_place(id)));
    }
    if is_discarded(&earlier) {
        return Err(Error::Conflict(say::job_discarded(id)));
    }
    Ok(earlier)
}

/// With an id that is short enough to type, and a title from the text's first line.
async fn new_conversation(
    db: &mut Reader,
    text: &str,
    agent: &AgentId,
    place: &Place,
) -> Result<ConversationState> {
    let title = title_from(gate::masked(text).trim().lines().next().unwrap_or_default());
    loop {
        let id = format!("{:.ID_LENGTH$}", ConversationId::random()?).parse()?;
        if db.find_conversation(&id).await?.is_none() {
            return Ok(ConversationState::new(id, title, vec![agent.clone()], place.clone(), db.now));
        }
    }
}

fn unstarted_after(conversation: &ConversationState) -> Option<&ConversationId> {
    conversation.job.as_ref()?.after.as_ref().filter(|_| conversation.progress.started_at.is_none())
}

fn is_discarded(conversation: &ConversationState) -> bool {
    conversation.review.outcome == Some(ReviewOutcome::Discarded)
}
