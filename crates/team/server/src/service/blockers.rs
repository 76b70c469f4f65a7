//! Tells what a turn or a schedule waits for. `dispatch` is what holds them back, by the same conditions.

use kingsentry_protocol::{AgentId, Poll};

use super::{App, Person, budget};
use crate::api::{BlockedSchedule, Blocker, Blockers, GetBlockers, ScheduledPrompt, WaitingTurn};
use crate::error::Result;
use crate::rules::conversation::ConversationState;
use crate::rules::lease::Lease;
use crate::store::{ComputerState, Reader};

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

/// Why no turn will start, if only a person can change that.
pub(super) async fn lasting(db: &mut Reader, conversation: &ConversationState) -> Result<Option<Blocker>> {
    if let Err(blocker) = computer_of(db, conversation).await? {
        return Ok(Some(blocker));
    }
    let mut paused = None;
    for (agent, _) in conversation.queue().into_iter().filter(|_| conversation.working.is_none()) {
        if !db.agent(&agent).await?.agent.disabled {
            return Ok(None);
        }
        paused = Some(Blocker::AgentPaused { agent });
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
    let backoff =
        db.agent(agent).await?.backoff.filter(|backoff| backoff.holds(conversation.attended_at, db.now));
    if let Some(backoff) = backoff {
        return Ok(Some(Blocker::BackingOff { agent: agent.clone(), until: backoff.until() }));
    }
    if conversation.working.is_some() {
        return Ok(None);
    }
    let running = db.leases_of(&computer.id).await?;
    let place_of = |holds: &dyn Fn(&Lease) -> bool| {
        running.iter().find(|lease| holds(lease)).map(|lease| lease.run.conversation.clone())
    };
    let own = place_of(&|lease| lease.run.agent == *agent);
    let in_folder =
        place_of(&|lease| lease.folder.is_some() && lease.folder.as_ref() == conversation.shared_folder());
    Ok(match (own, in_folder) {
        (Some(conversation), _) => Some(Blocker::AgentBusy { agent: agent.clone(), conversation }),
        (None, Some(conversation)) => Some(Blocker::FolderBusy { conversation }),
        (None, None) => (running.len() >= Poll::USUAL_CAPACITY as usize)
            .then(|| Blocker::ComputerBusy { name: computer.name().to_owned() }),
    })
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
