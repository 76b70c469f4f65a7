//! The ways in which a turn ends: it completes, fails, pauses, is stopped or is lost.

use std::collections::HashSet;

use kingsentry_messages::{refusal as say, turn};
use kingsentry_protocol::{
    AgentId, Author, Cause, Done, Failure, FailureCategory, Finish, MAX_TEXT_BYTES, MessageId, Notice, Order,
    Outcome, RunId, Translations, TurnEvent,
};
use serde_json::Value;

use super::post::{Draft, enforce_cap};
use super::{App, ComputerCaller, budget, cards, checks, in_turn, pauses, schedules, tasks, withholding};
use crate::api::{AttemptStatus, RunState, ScheduleOutcome};
use crate::error::{Error, Result};
use crate::rules::backoff::Tries;
use crate::rules::conversation::{ConversationState, Participant, Wake};
use crate::rules::gate;
use crate::rules::lease::{Lease, StopReason};
use crate::store::Writer;

pub(crate) async fn finish(app: App, caller: ComputerCaller, call: Finish) -> Result<Done> {
    let mut db = app.store.write(&caller.tenant).await?;
    let mut lease = own_lease(&mut db, &caller, &call.run).await?;
    if lease.run.state == RunState::Lost {
        return Err(Error::Conflict(say::turn_given_up()));
    }
    if lease.is_live() {
        if let Some(memory) = call.memory {
            keep_memory(&mut db, &lease, memory).await?;
        }
        let outcome = unless_mute(&mut db, &mut lease, call.outcome).await?;
        conclude(&mut db, lease, outcome).await?;
        db.commit().await?;
    }
    Ok(Done {})
}

/// A person's message is never passed over in silence.
async fn unless_mute(db: &mut Writer, lease: &mut Lease, outcome: Outcome) -> Result<Outcome> {
    let is_blank = matches!(&outcome, Outcome::Completed { text, .. } if text.trim().is_empty());
    if !is_blank || !lease.said.is_empty() {
        return Ok(outcome);
    }
    // A message that is left for the next turn has not been passed over.
    let number = lease.addressed.min(lease.delivered);
    let last = db.messages(&lease.run.conversation, number..=number).await?;
    if !last.iter().any(|message| matches!(message.author, Author::Person { .. })) {
        return Ok(outcome);
    }
    if lease.run.tool_calls > 0 {
        lease.tally(&TurnEvent::warning(&turn::mute()), db.now);
        return Ok(outcome);
    }
    let failure = Failure {
        engine: lease.run.engine,
        ..Failure::new(FailureCategory::Unknown, &turn::mute()).advising([turn::retry_or_doctor()])
    };
    Ok(Outcome::Failed { failure })
}

/// The computer's lease of a run. If that was lost, hearing of it revives it.
pub(super) async fn own_lease(db: &mut Writer, caller: &ComputerCaller, run: &RunId) -> Result<Lease> {
    let lease = db.find_lease(run).await?.filter(|lease| lease.run.computer == caller.id);
    let mut lease = lease.ok_or_else(|| Error::NotFound(say::run_here(run)))?;
    revive(db, &mut lease).await?;
    Ok(lease)
}

/// A lost turn runs on, unless another has begun in its conversation, or that has moved or lost the agent.
pub(super) async fn revive(db: &mut Writer, lease: &mut Lease) -> Result<()> {
    if lease.run.state != RunState::Lost {
        return Ok(());
    }
    let mut conversation = db.conversation(&lease.run.conversation).await?;
    let is_as_it_was = conversation.computer.as_ref() == Some(&lease.run.computer)
        && conversation.participant(&lease.run.agent).is_some();
    if is_as_it_was && conversation.last_run.as_ref() == Some(&lease.run.id) {
        lease.run.state = if lease.stop.is_some() { RunState::Stopping } else { RunState::Running };
        conversation.progress.count(lease, u64::saturating_sub);
        lease.run.ended_at = None;
        lease.run.attempts.pop_if(|attempt| attempt.failure.category == FailureCategory::Lost);
        conversation.working = Some(lease.run.agent.clone());
        if let Some(participant) = conversation.participant_mut(&lease.run.agent) {
            (participant.was_lost, participant.failure) = (false, None);
        }
        db.save_conversation(&conversation).await?;
        db.save_lease(lease).await?;
    }
    Ok(())
}

/// The caller saves the lease. A lost turn gets the order too, since it may still be running.
pub(super) async fn order_stop(db: &mut Writer, lease: &mut Lease, reason: StopReason) -> Result<()> {
    if lease.stop.is_none() && matches!(lease.run.state, RunState::Running | RunState::Lost) {
        lease.stop = Some(reason);
        if lease.is_live() {
            lease.run.state = RunState::Stopping;
        }
        if db.find_computer(&lease.run.computer).await?.is_some() {
            db.order(&lease.run.computer, Order::Stop { run: lease.run.id.clone() }).await?;
        }
    }
    Ok(())
}

/// Its messages get one more turn. If that is lost as well, they may be the cause.
pub(super) async fn lose(db: &mut Writer, mut lease: Lease) -> Result<()> {
    let failure = Failure {
        engine: lease.run.engine,
        ..Failure::new(FailureCategory::Lost, &turn::computer_lost()).advising([turn::check_computer()])
    };
    let mut conversation = db.conversation(&lease.run.conversation).await?;
    note_try(&mut conversation, &lease);
    let since = conversation.waits_since(lease.run.started_at);
    match left_waiting(&mut conversation, &lease) {
        Some(participant) if participant.was_lost => fail(db, &mut conversation, &mut lease, failure).await?,
        Some(participant) => {
            participant.was_lost = true;
            participant.wake_up(Wake::by_person(lease.run.cause, since));
            lease.enter_in_ledger(AttemptStatus::FailedRetrying, failure, db.now);
        }
        None => {}
    }
    release(db, conversation, lease, RunState::Lost).await
}

/// Its daemon was told to stop. The messages are not to blame, so they get another turn each time.
pub(super) async fn postpone(db: &mut Writer, lease: Lease) -> Result<()> {
    let mut conversation = db.conversation(&lease.run.conversation).await?;
    note_try(&mut conversation, &lease);
    let since = conversation.waits_since(lease.run.started_at);
    if let Some(participant) = left_waiting(&mut conversation, &lease) {
        participant.wake_up(Wake::by_person(lease.run.cause, since));
    }
    release(db, conversation, lease, RunState::Lost).await
}

/// The agent of a turn that was cut short, if it still has work to do.
fn left_waiting<'a>(conversation: &'a mut ConversationState, lease: &Lease) -> Option<&'a mut Participant> {
    let is_check = lease.run.cause == Cause::Check && lease.stop.is_none();
    conversation.participant_mut(&lease.run.agent).filter(|participant| is_check || participant.owes_answer())
}

async fn conclude(db: &mut Writer, mut lease: Lease, outcome: Outcome) -> Result<()> {
    let mut conversation = db.conversation(&lease.run.conversation).await?;
    let state = match (outcome, lease.stop) {
        (Outcome::Checked { check }, _) => {
            checks::record(db, &mut conversation, &lease, check).await?;
            RunState::Completed
        }
        (Outcome::Completed { text, data }, _) => {
            pauses::end(db, &lease).await?;
            if lease.is_prompt_refused && withholding::keep_refused(db, &mut conversation, &lease).await? {
                let wake = Wake::by_person(lease.run.cause, lease.run.started_at);
                conversation.address(&lease.run.agent, lease.addressed, wake);
            } else {
                mark_read(db, &mut conversation, &lease);
            }
            reply(db, &mut conversation, &mut lease, &text, data).await?;
            if lease.is_check_due && lease.stop.is_none() {
                checks::request(&mut conversation, &lease);
            }
            RunState::Completed
        }
        (_, Some(StopReason::Person)) => {
            mark_read(db, &mut conversation, &lease);
            RunState::Stopped
        }
        (Outcome::Failed { failure }, _) => {
            note_try(&mut conversation, &lease);
            if !pauses::begin(db, &mut conversation, &mut lease, &failure).await? {
                fail(db, &mut conversation, &mut lease, failure).await?;
            }
            RunState::Failed
        }
        (Outcome::Stopped, Some(StopReason::Budget)) => {
            note_try(&mut conversation, &lease);
            let failure = budget::failure(lease.budget.unwrap_or_default());
            fail(db, &mut conversation, &mut lease, failure).await?;
            // It keeps its place in the queue, and goes on once it has tokens again.
            if let Some(participant) =
                conversation.participant_mut(&lease.run.agent).filter(|participant| participant.owes_answer())
            {
                participant.wake.get_or_insert(Wake::by_person(lease.run.cause, lease.run.started_at));
            }
            RunState::Failed
        }
        // The computer went by a budget that has since been raised or renewed.
        (Outcome::Stopped, None) => {
            note_try(&mut conversation, &lease);
            if let Some(participant) =
                conversation.participant_mut(&lease.run.agent).filter(|participant| participant.owes_answer())
            {
                participant.wake_up(Wake::by_person(lease.run.cause, lease.run.started_at));
            }
            RunState::Stopped
        }
    };
    release(db, conversation, lease, state).await
}

/// So that the next turn on these messages is told what this one did.
fn note_try(conversation: &mut ConversationState, lease: &Lease) {
    let participant = conversation.participant_mut(&lease.run.agent);
    if let Some(participant) = participant.filter(|own| own.owes_answer() && lease.run.cause != Cause::Check)
    {
        participant.tries.add(&lease.run);
    }
}

fn mark_read(db: &Writer, conversation: &mut ConversationState, lease: &Lease) {
    let Some(participant) = conversation.participant_mut(&lease.run.agent) else { return };
    (participant.read, participant.was_lost, participant.failure) =
        (participant.read.max(lease.delivered), false, None);
    (participant.tries, participant.last_engine) = (Tries::default(), lease.engine);
    if !participant.owes_answer() {
        participant.wake = None;
    } else if lease.delivered < lease.addressed {
        participant.wake_up(Wake::by_person(lease.run.cause, db.now));
    }
}

async fn reply(
    db: &mut Writer,
    conversation: &mut ConversationState,
    lease: &mut Lease,
    text: &str,
    mut data: Option<Value>,
) -> Result<()> {
    // A cut between two parts could fall inside a secret.
    let whole = (text.len() > MAX_TEXT_BYTES).then(|| gate::masked(text));
    let mut rest = whole.as_deref().unwrap_or(text).trim();
    if data.is_none() && in_turn::has_said(lease, rest) {
        rest = "";
    }
    while !rest.is_empty() {
        let part;
        (part, rest) = rest.split_at(rest.floor_char_boundary(MAX_TEXT_BYTES));
        let id = MessageId::made_at(db.now)?;
        in_turn::speak(db, conversation, lease, (id, part.to_owned(), data.take()), None).await?;
    }
    if lease.said.is_empty() {
        conversation.streak += 1;
    }
    if lease.stop.is_none() {
        tasks::remind_of_own(db, conversation, lease).await?;
    }
    enforce_cap(db, conversation).await
}

async fn fail(
    db: &mut Writer,
    conversation: &mut ConversationState,
    lease: &mut Lease,
    failure: Failure,
) -> Result<()> {
    lease.enter_in_ledger(AttemptStatus::FailedFinal, failure.clone(), db.now);
    if lease.run.cause == Cause::Check {
        let check = checks::not_run(conversation, &failure);
        return checks::record(db, conversation, lease, Some(check)).await;
    }
    let agent = &lease.run.agent;
    let for_later_message = conversation
        .participant(agent)
        .filter(|participant| participant.addressed > lease.addressed)
        .and_then(|participant| participant.wake);
    give_up(db, conversation, agent, Some(lease.run.id.clone()), failure).await?;
    if let Some((participant, wake)) = conversation.participant_mut(agent).zip(for_later_message) {
        participant.wake_up(wake);
    }
    Ok(())
}

/// Posts the failure notice. The agent's messages stay unread, until a click or the next message.
pub(super) async fn give_up(
    db: &mut Writer,
    conversation: &mut ConversationState,
    agent: &AgentId,
    run: Option<RunId>,
    failure: Failure,
) -> Result<()> {
    let mut zh = Translations::default();
    zh.add(&turn::turn_failed(agent, &failure));
    let draft = Draft { run, ..Draft::of(Notice::Failed { agent: agent.clone(), failure })? };
    if let Some(participant) = conversation.participant_mut(agent) {
        participant.zh = zh;
        (participant.wake, participant.was_lost, participant.failure) =
            (None, false, Some(draft.text.clone()));
        participant.tries.renew();
    }
    draft.post(db, conversation).await?;
    Ok(())
}

async fn release(
    db: &mut Writer,
    mut conversation: ConversationState,
    mut lease: Lease,
    state: RunState,
) -> Result<()> {
    (lease.run.state, lease.run.ended_at) = (state, Some(db.now));
    conversation.working = None;
    conversation.progress.ended_at = Some(db.now);
    conversation.progress.count(&lease, u64::saturating_add);
    let outcome = match state {
        RunState::Completed if !lease.is_prompt_refused => Some(ScheduleOutcome::Completed),
        RunState::Completed => Some(ScheduleOutcome::Failed),
        _ => conversation
            .participant(&lease.run.agent)
            .and_then(|own| own.failure.as_ref())
            .map(|_| ScheduleOutcome::Failed),
    };
    // A turn of any kind may have read a scheduled prompt in its inbox.
    let may_be_scheduled = lease.run.cause == Cause::Agenda || lease.delivered > lease.run.after_message;
    if let Some(outcome) = outcome.filter(|_| may_be_scheduled) {
        schedules::record_outcome(db, &conversation.id, Some(&lease.run.agent), lease.delivered, outcome)
            .await?;
    }
    cards::end_holds(db, &lease.run.id, None).await?;
    db.save_lease(&lease).await?;
    db.save_conversation(&conversation).await?;
    // Other conversations may be waiting for the agent or the folder.
    db.nudge(&lease.run.computer);
    super::summary::send_if_drained(db, &conversation).await
}

/// If a person edited the memory during the turn, their text stands, with the agent's new lines after it.
async fn keep_memory(db: &mut Writer, lease: &Lease, written: String) -> Result<()> {
    let mut stored = db.agent(&lease.run.agent).await?;
    let text = if stored.memory.revision == lease.memory_revision {
        written
    } else {
        let known: HashSet<_> = stored.memory.text.lines().chain(stored.earlier_memory.lines()).collect();
        let added = written.lines().filter(|line| !known.contains(line));
        stored.memory.text.lines().chain(added).flat_map(|line| [line, "\n"]).collect()
    };
    stored.remember(text);
    db.save_agent(&stored).await
}
