//! Whether a turn may start now, and on which engine. Dispatch goes by this, and the page says why not.

use kingsentry_protocol::{AgentId, Cause};

use super::jobs;
use crate::api::Blocker;
use crate::error::Result;
use crate::rules::backoff::{Backoff, EngineChoice};
use crate::rules::conversation::ConversationState;
use crate::rules::lease::Lease;
use crate::store::{AgentState, ComputerState, Reader};

/// `running` are the computer's turns. Its capacity, a disabled agent and a spent budget are the caller's
/// to see to.
pub(super) async fn admit(
    db: &mut Reader,
    computer: &ComputerState,
    conversation: &ConversationState,
    agent: &AgentId,
    running: &[Lease],
) -> Result<Result<EngineChoice, Blocker>> {
    if let Some(earlier) = jobs::awaited(db, conversation).await? {
        return Ok(Err(Blocker::EarlierJob { conversation: earlier }));
    }
    let stored = db.agent(agent).await?;
    let cause = conversation.participant(agent).and_then(|own| Some(own.wake?.cause));
    let own: Vec<_> = running.iter().filter(|lease| lease.run.agent == *agent).collect();
    let engine = match cause {
        Some(Cause::Check) => Ok(EngineChoice::Own),
        _ => choose_engine(db, computer, conversation, &stored, &own),
    };
    let folder = conversation.shared_folder(agent);
    // A turn that waits for a person gives up its place meanwhile.
    let mut at_work = own.iter().filter(|lease| lease.held.is_empty());
    Ok(if engine.is_err() {
        engine
    } else if let Some(lease) = at_work.nth((stored.agent.conversation_limit() as usize).saturating_sub(1)) {
        Err(busy_with(lease))
    } else if let Some(lease) = running.iter().find(|lease| folder.is_some() && lease.folder == folder) {
        Err(Blocker::FolderBusy { conversation: lease.run.conversation.clone() })
    } else {
        engine
    })
}

/// After a pause, one turn finds out whether the engine is back, and the others follow once it has answered.
fn choose_engine(
    db: &Reader,
    computer: &ComputerState,
    conversation: &ConversationState,
    stored: &AgentState,
    own: &[&Lease],
) -> Result<EngineChoice, Blocker> {
    let try_engine = |choice, backoff: Option<Backoff>| {
        let Some(backoff) = backoff.filter(|backoff| backoff.applies(conversation.attended_at)) else {
            return Ok(choice);
        };
        if db.now < backoff.until {
            return Err(Blocker::BackingOff { agent: stored.agent.id.clone(), until: backoff.until });
        }
        let is_trial = |lease: &&&Lease| {
            lease.engine == choice
                && lease.run.cause != Cause::Check
                && lease.run.started_at >= backoff.until
                && lease.held.is_empty()
        };
        own.iter().find(is_trial).map_or(Ok(choice), |lease| Err(busy_with(lease)))
    };
    let first = try_engine(EngineChoice::Own, stored.backoff);
    let engine = stored.agent.engine.or(computer.status.default_engine);
    let has_fallback = stored.agent.fallback_engine.is_some_and(|fallback| Some(fallback) != engine);
    let Err(Blocker::BackingOff { until: first_until, .. }) = first else { return first };
    match has_fallback.then(|| try_engine(EngineChoice::Fallback, stored.fallback_backoff)) {
        Some(Err(Blocker::BackingOff { until, .. })) if first_until <= until => first,
        second => second.unwrap_or(first),
    }
}

fn busy_with(lease: &Lease) -> Blocker {
    Blocker::AgentBusy { agent: lease.run.agent.clone(), conversation: lease.run.conversation.clone() }
}
