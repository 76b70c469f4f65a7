//! Tells what a turn or a schedule waits for.

use jiff::SignedDuration;
use kingsentry_protocol::{AgentId, Poll};

use super::{App, Person, admission, budget};
use crate::api::{BlockedSchedule, Blocker, Blockers, GetBlockers, ScheduledPrompt, WaitingTurn};
use crate::error::Result;
use crate::rules::conversation::ConversationState;
use crate::store::{ComputerState, Reader};

/// A command that waits for a turn sits out a pause up to this long.
const SHORT_PAUSE: SignedDuration = SignedDuration::from_mins(1);

pub(crate) async fn list(app: App, person: Person, _: GetBlockers) -> Result<Blockers> {
    let mut db = app.store.read(&person.tenant).await?;
    let (conversations, mut turns, mut schedules) = (db.conversations().await?, Vec::new(), Vec::new());
    for conversation in &conversations {
        for (agent, _) in conversation.queue() {
            let blocker = of_turn(&mut db, conversation, &agent).await?;
            turns.extend(blocker.map(|blocker| WaitingTurn {
                conversation: conversation.id.clone(),
                agent,
                blocker,
            }));
        }
    }
    for item in db.schedules().await?.into_iter().filter(|item| item.next_at.is_some()) {
        if let Some(conversation) =
            conversations.iter().find(|conversation| conversation.id == item.conversation)
        {
            let blocker = of_schedule(&mut db, conversation, &item).await?;
            schedules.extend(blocker.map(|blocker| BlockedSchedule { id: item.id, blocker }));
        }
    }
    Ok(Blockers { turns, schedules })
}

/// Why no turn will start soon, if only a person or a long wait can change that.
pub(super) async fn lasting(db: &mut Reader, conversation: &ConversationState) -> Result<Option<Blocker>> {
    if let Err(blocker) = computer_of(db, conversation).await? {
        return Ok(Some(blocker));
    }
    let mut paused = None;
    for (agent, _) in conversation.queue().into_iter().filter(|_| conversation.working.is_none()) {
        paused = Some(match conversation.progress.resumes_at {
            _ if db.agent(&agent).await?.agent.disabled => Blocker::AgentPaused { agent },
            Some(until) if until > db.now + SHORT_PAUSE => Blocker::BackingOff { agent, until },
            _ => return Ok(None),
        });
    }
    Ok(paused)
}

pub(super) async fn of_turn(
    db: &mut Reader,
    conversation: &ConversationState,
    agent: &AgentId,
) -> Result<Option<Blocker>> {
    let computer = match able(db, conversation, agent).await? {
        Ok(computer) => computer,
        Err(blocker) => return Ok(Some(blocker)),
    };
    if conversation.working.is_some() {
        return Ok(None);
    }
    let running = db.leases_of(&computer.id).await?;
    let is_full = running.len() >= Poll::USUAL_CAPACITY as usize;
    let blocker = admission::admit(db, &computer, conversation, agent, &running).await?.err();
    Ok(blocker.or_else(|| is_full.then(|| Blocker::ComputerBusy { name: computer.name().to_owned() })))
}

/// The conversation's computer, if that is online.
pub(super) async fn computer_of(
    db: &mut Reader,
    conversation: &ConversationState,
) -> Result<Result<ComputerState, Blocker>> {
    Ok(match &conversation.computer {
        Some(id) => online(Some(db.computer(id).await?)),
        None => online(None),
    })
}

pub(super) fn online(computer: Option<ComputerState>) -> Result<ComputerState, Blocker> {
    let computer = computer.ok_or(Blocker::NoComputer)?;
    let name = computer.name().to_owned();
    match (computer.revoked, computer.is_online()) {
        (true, _) => Err(Blocker::ComputerRevoked { name }),
        (false, false) => Err(Blocker::ComputerOffline { name }),
        (false, true) => Ok(computer),
    }
}

/// A turn would fail for a missing folder or engine, which a schedule has to say beforehand.
async fn of_schedule(
    db: &mut Reader,
    conversation: &ConversationState,
    item: &ScheduledPrompt,
) -> Result<Option<Blocker>> {
    if item.is_suspended {
        return Ok(Some(Blocker::Suspended));
    }
    let computer = match able(db, conversation, &item.agent).await? {
        Ok(computer) => computer,
        Err(blocker) => return Ok(Some(blocker)),
    };
    if let Some(folder) = conversation.place.workspace.clone().filter(|folder| !computer.offers(folder)) {
        return Ok(Some(Blocker::FolderNotOffered { folder }));
    }
    let engine = db.agent(&item.agent).await?.agent.engine.or(computer.status.default_engine);
    let is_installed =
        computer.status.engines.iter().any(|each| each.installed && Some(each.engine) == engine);
    // A computer that has only just paired has not listed its engines yet.
    let is_missing = !is_installed && !computer.status.engines.is_empty();
    Ok(is_missing.then(|| Blocker::NoEngine { name: computer.name().to_owned() }))
}

/// The computer on which the agent could work in this conversation, once nothing else is in the way.
async fn able(
    db: &mut Reader,
    conversation: &ConversationState,
    agent: &AgentId,
) -> Result<Result<ComputerState, Blocker>> {
    let agent = agent.clone();
    if conversation.participant(&agent).is_none() {
        return Ok(Err(Blocker::AgentLeft { agent }));
    }
    if db.agent(&agent).await?.agent.disabled {
        return Ok(Err(Blocker::AgentPaused { agent }));
    }
    Ok(match computer_of(db, conversation).await? {
        Ok(computer) if budget::exhausted(db, &agent, &computer.id).await?.is_some() => {
            Err(Blocker::OutOfTokens { agent })
        }
        outcome => outcome,
    })
}
