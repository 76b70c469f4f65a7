//! The server's side of `king-ai chat`.

use std::time::Duration;

use kingsentry_protocol::chat::{Chat, ChatEvent, End, Follow, Progress, Sent};
use kingsentry_protocol::{AgentId, Ask, Author, ConversationId, TurnEvent};
use tokio::time::Instant;

use super::post::{Draft, without_data};
use super::{App, Person, conversations, messages, people, questions, team_of};
use crate::api::{Card, Change, RunEvent};
use crate::error::{Error, Result};
use crate::rules::board::check_member;
use crate::rules::room::Room;
use crate::rules::{coach, starters};
use crate::store::{Reader, Topic, Writer};

/// Also how long a computer has to turn up before the command is told that there is none.
const HOLD: Duration = Duration::from_secs(5);

pub(crate) async fn send(app: App, person: Person, call: Chat) -> Result<Sent> {
    let mut db = app.store.write(&person.tenant).await?;
    let key = format!("chat/{}", call.id);
    if let Some(message) = messages::already_sent(&mut db, &call.id, &call.text).await? {
        let cursor = db.receipt(&key).await?.unwrap_or(db.cursor().await?);
        return Ok(Sent { message, cursor });
    }
    let (agent, mut room) = addressee(&mut db, call.agent.as_deref(), call.conversation.as_deref()).await?;
    room.hold_asks = call.interactive;
    let draft = Draft::new(call.id, Author::Person { name: person.name }, call.text);
    let message = messages::post_as_person(&mut db, &mut room, draft, agent).await?;
    let cursor = db.cursor().await?;
    db.keep_receipt(&key, &cursor).await?;
    db.commit().await?;
    Ok(Sent { message, cursor })
}

/// The agent and the conversation that a person names. Without a conversation, the agent's standing one.
pub(super) async fn addressee(
    db: &mut Writer,
    agent: Option<&str>,
    conversation: Option<&str>,
) -> Result<(Option<AgentId>, Room)> {
    let agent = match agent {
        Some(name) => Some(agent_named(db, name).await?),
        None => None,
    };
    let room = match conversation {
        Some(name) if name.trim().eq_ignore_ascii_case(coach::CONVERSATION) => {
            conversations::study(db).await?
        }
        Some(name) => room_named(db, name).await?,
        None => {
            let device = conversations::chosen_device(db, None).await?;
            let agent = agent.clone().unwrap_or(starters::DEFAULT_AGENT.parse()?);
            conversations::standing(db, &agent, device.as_ref()).await?
        }
    };
    if let Some(agent) = &agent {
        check_member(&team_of(db, &room).await?, agent)?;
    }
    Ok((agent, room))
}

pub(crate) async fn follow(app: App, person: Person, call: Follow) -> Result<Progress> {
    let deadline = Instant::now() + HOLD;
    let mut changed = app.store.subscribe(Topic::changes(&person.tenant));
    let mut progress = Progress { events: Vec::new(), cursor: call.cursor, end: None };
    loop {
        let mut db = app.store.read(&person.tenant).await?;
        // Before the changes, so that everything that led to an end comes with it.
        let room = db.room(&call.conversation).await?;
        let latest = db.cursor().await?;
        for entry in db.changes_after(progress.cursor).await? {
            progress.cursor = entry.cursor;
            let asked = asks_in(&entry.changes);
            progress
                .events
                .extend(entry.changes.into_iter().flat_map(|change| events_of(change, &asked, &call)));
        }
        let is_behind = progress.cursor < latest;
        progress.end = end_of(&room, call.message).filter(|_| !is_behind);
        drop(db);
        if is_behind || progress.end.is_some() || !progress.events.is_empty() {
            // The login may have been revoked while this call waited.
            return people::check_login(&app, &person).await.map(|()| progress);
        }
        if !app.signalled(&mut changed, deadline).await {
            let obstacle = obstacle(&mut app.store.read(&person.tenant).await?, &room).await?;
            let notice = obstacle.map(|cause| format!("The message is stored, and waits: {cause}."));
            return Ok(Progress { end: notice.map(|notice| End::Failed { notice }), ..progress });
        }
    }
}

fn asks_in(changes: &[Change]) -> Vec<Ask> {
    let events = changes.iter().flat_map(|change| match change {
        Change::RunEvents { events, .. } => events.as_slice(),
        _ => &[],
    });
    let ask = |entry: &RunEvent| match &entry.event {
        TurnEvent::ApprovalAsked { ask } => Some(ask.clone()),
        _ => None,
    };
    events.filter_map(ask).collect()
}

fn events_of(change: Change, asked: &[Ask], call: &Follow) -> Vec<ChatEvent> {
    let is_here = |conversation: &ConversationId| *conversation == call.conversation;
    // A card changes again when its hold ends, which is no new question.
    let is_new = |card: &Card| card.settled.is_none() && asked.contains(&card.ask);
    match change {
        Change::Message { message } if is_here(&message.conversation) && message.number > call.message => {
            vec![ChatEvent::Message { message: without_data(*message) }]
        }
        Change::RunEvents { conversation, agent, events, .. } if is_here(&conversation) => events
            .into_iter()
            .map(|entry| ChatEvent::Turn { agent: agent.clone(), event: entry.event })
            .collect(),
        Change::Card { card } if is_here(&card.conversation) && is_new(&card) => {
            vec![ChatEvent::Card { card: card.id, ask: card.ask }]
        }
        _ => Vec::new(),
    }
}

pub(super) fn end_of(room: &Room, message: u64) -> Option<End> {
    room.is_idle().then(|| match room.seats.iter().find_map(|seat| seat.failure.clone()) {
        Some(notice) => End::Failed { notice },
        None if room.stopped_at >= message => End::Stopped,
        None => End::Completed,
    })
}

/// Why no turn will start, if waiting will not help.
pub(super) async fn obstacle(db: &mut Reader, room: &Room) -> Result<Option<String>> {
    match questions::online_computer(db, room).await {
        Err(Error::Unavailable(cause)) => return Ok(Some(cause)),
        outcome => outcome?,
    };
    let mut disabled = None;
    for (agent, _) in room.queue().into_iter().filter(|_| room.working.is_none()) {
        if !db.profile(&agent).await?.agent.disabled {
            return Ok(None);
        }
        disabled = Some(format!("{agent} is disabled"));
    }
    Ok(disabled)
}

pub(super) async fn agent_named(db: &mut Reader, name: &str) -> Result<AgentId> {
    let agents = db.agents().await?;
    let wanted = name.trim().trim_start_matches('@').to_lowercase();
    let by_id = agents.iter().find(|agent| agent.id.as_str().to_lowercase() == wanted);
    let found = by_id.or_else(|| agents.iter().find(|agent| agent.name.to_lowercase() == wanted));
    found.map(|agent| agent.id.clone()).ok_or_else(|| {
        let known: Vec<_> = agents.iter().map(|agent| agent.id.as_str()).collect();
        Error::NotFound(format!("agent `{name}`; there are {}", known.join(", ")))
    })
}

pub(super) async fn room_named(db: &mut Reader, name: &str) -> Result<Room> {
    if let Ok(id) = name.trim().parse()
        && let Some(room) = db.find_room(&id).await?
    {
        return Ok(room);
    }
    let mut rooms = db.rooms().await?;
    rooms.retain(|room| room.title.to_lowercase() == name.trim().to_lowercase());
    if rooms.len() > 1 {
        let ids: Vec<_> = rooms.iter().map(|room| room.id.as_str()).collect();
        return Err(Error::Conflict(format!(
            "several conversations are called `{name}`; choose {}",
            ids.join(" or ")
        )));
    }
    rooms.pop().ok_or_else(|| Error::NotFound(format!("conversation `{name}`")))
}
