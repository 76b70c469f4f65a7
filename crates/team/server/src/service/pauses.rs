//! Work that goes on by itself after a rate limit, a spent quota or an outage.

use std::time::Duration;

use kingsentry_protocol::{AgentId, Failure, FailureCategory, Recap};

use super::admission;
use crate::api::{AttemptStatus, Blocker};
use crate::error::Result;
use crate::rules::backoff::{Backoff, EngineChoice, Setback};
use crate::rules::conversation::{ConversationState, Wake};
use crate::rules::lease::Lease;
use crate::store::{Reader, Writer};

/// How far back in a run its calls are looked for.
const RECAPPED_EVENTS: u64 = 5000;

/// Holds the engine back after a failure that waiting may mend. True if the turn's messages will get another
/// turn by themselves.
pub(super) async fn begin(
    db: &mut Writer,
    conversation: &mut ConversationState,
    lease: &mut Lease,
    failure: &Failure,
) -> Result<bool> {
    use FailureCategory::{Auth, Guard, MissingEngine};
    // A fall-back engine that was never set up must not end work that the agent's own will take up again.
    let is_unusable =
        lease.engine == EngineChoice::Fallback && matches!(failure.category, Auth | Guard | MissingEngine);
    let (computer, agent) = (db.computer(&lease.run.computer).await?, lease.run.agent.clone());
    let first_pause = Duration::from_millis(computer.status.backoff_ms);
    if first_pause.is_zero() || !(failure.category.is_temporary() || is_unusable) {
        return Ok(false);
    }
    let mut stored = db.agent(&agent).await?;
    let setback = Setback { began: lease.run.started_at, ended: db.now, retry_at: failure.retry_at };
    let backoff = stored.backoff_of(lease.engine);
    *backoff = Some(Backoff::after(*backoff, setback, first_pause));
    db.save_agent(&stored).await?;

    let since = conversation.waits_since(lease.run.started_at);
    let participant = conversation.participant_mut(&agent);
    let Some(participant) = participant.filter(|own| own.owes_answer() && !own.tries.are_used_up()) else {
        return Ok(false);
    };
    participant.was_lost = false;
    participant.wake_up(Wake::by_person(lease.run.cause, since));
    lease.enter_in_ledger(AttemptStatus::FailedRetrying, failure.clone(), db.now);
    if let Err(Blocker::BackingOff { until, .. }) =
        admission::admit(db, &computer, conversation, &agent, &[]).await?
    {
        conversation.progress.resumes_at = Some(until);
    }
    Ok(true)
}

/// The turn's engine has answered, so the agent's other work need not wait for it.
pub(super) async fn end(db: &mut Writer, lease: &Lease) -> Result<()> {
    let mut stored = db.agent(&lease.run.agent).await?;
    // A turn from before the pause may only be telling of an earlier request.
    if stored.backoff_of(lease.engine).take_if(|backoff| backoff.since <= lease.run.started_at).is_some() {
        db.save_agent(&stored).await?;
        db.nudge(&lease.run.computer);
    }
    Ok(())
}

/// What the agent's turns did that were cut short, if there were any.
pub(super) async fn recap(
    db: &mut Reader,
    conversation: &ConversationState,
    agent: &AgentId,
) -> Result<Option<Recap>> {
    let Some(participant) = conversation.participant(agent).filter(|own| !own.tries.is_empty()) else {
        return Ok(None);
    };
    let mut recap = Recap::default();
    for run in &participant.tries.runs {
        let first = db.lease(run).await?.next_event.saturating_sub(RECAPPED_EVENTS);
        db.run_events(run, first, RECAPPED_EVENTS).await?.iter().for_each(|entry| recap.note(&entry.event));
    }
    Ok(Some(recap))
}
