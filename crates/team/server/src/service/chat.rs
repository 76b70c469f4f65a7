//! The server's side of `king-ai chat`.

use std::time::Duration;

use kingsentry_messages::call::verbatim;
use kingsentry_messages::{refusal as say, turn};
use kingsentry_protocol::Translations;
use kingsentry_protocol::chat::{Chat, ChatEvent, End, Follow, Progress, Sent};
use kingsentry_protocol::{AgentId, Ask, Author, ConversationId, Location, Message, TurnEvent};
use tokio::time::Instant;

use super::placement::{self, Workplace};
use super::post::Draft;
use super::{App, Person, blockers, messages, people, team_of};
use crate::api::{Card, Change, RunEvent};
use crate::error::{Error, Result};
use crate::rules::board::check_member;
use crate::rules::conversation::ConversationState;
use crate::rules::{coach, starters};
use crate::store::{Reader, Topic, Writer};

/// Also how long a computer has to turn up before the command is told that there is none.
const HOLD: Duration = Duration::from_secs(5);

pub(crate) async fn send(app: App, person: Person, call: Chat) -> Result<Sent> {
    let mut db = app.store.write(&person.tenant).await?;
    let key = format!("chat/{}", call.id);
    if let Some(message) = messages::already_sent(&mut db, &call.id, &call.text).await? {
        let cursor = db.receipt(&key).await?.unwrap_or(db.cursor().await?);
        let conversation = db.conversation(&message.conversation).await?;
        return Ok(Sent::new(message, cursor, &placement::describe(&mut db, &conversation).await?));
    }
    let (agent, mut conversation) =
        addressee(&mut db, call.agent.as_deref(), call.conversation.as_deref(), call.location.as_ref())
            .await?;
    conversation.resume(&person.name, db.now);
    conversation.hold_asks = call.interactive;
    let draft = Draft::new(call.id, Author::Person { name: person.name }, call.text);
    let message = messages::post_as_person(&mut db, &mut conversation, draft, agent).await?;
    let (cursor, workplace) = (db.cursor().await?, placement::describe(&mut db, &conversation).await?);
    db.keep_receipt(&key, &cursor).await?;
    db.commit().await?;
    Ok(Sent::new(message, cursor, &workplace))
}

/// The agent and the conversation that a person names. Without a conversation, the agent's default one at
/// the location.
pub(super) async fn addressee(
    db: &mut Writer,
    agent: Option<&str>,
    conversation: Option<&str>,
    location: Option<&Location>,
) -> Result<(Option<AgentId>, ConversationState)> {
    let agent = match agent {
        Some(name) => Some(agent_named(db, name).await?),
        None => None,
    };
    let conversation = match conversation {
        Some(name) if name.trim().eq_ignore_ascii_case(coach::CONVERSATION) => placement::study(db).await?,
        Some(name) => conversation_named(db, name).await?,
        None if coach::is_alone(&agent) => placement::study(db).await?,
        None => {
            let workplace = Workplace::at(db, location).await?;
            let agent = agent.clone().unwrap_or(starters::default_agent(&db.agents().await?)?);
            placement::default_conversation(db, &agent, &workplace).await?
        }
    };
    if let Some(agent) = &agent {
        check_member(&team_of(db, &conversation).await?, agent)?;
    }
    Ok((agent, conversation))
}

pub(crate) async fn follow(app: App, person: Person, call: Follow) -> Result<Progress> {
    let deadline = Instant::now() + HOLD;
    let mut changed = app.store.subscribe(Topic::changes(&person.tenant));
    let mut progress = Progress {
        events: Vec::new(),
        cursor: call.cursor,
        end: None,
        waiting: None,
        zh: Translations::default(),
    };
    loop {
        let mut db = app.store.read(&person.tenant).await?;
        // Before the changes, so that everything that led to an end comes with it.
        let conversation = db.conversation(&call.conversation).await?;
        let latest = db.cursor().await?;
        for entry in db.changes_after(progress.cursor).await? {
            progress.cursor = entry.cursor;
            let asked = asks_in(&entry.changes);
            progress
                .events
                .extend(entry.changes.into_iter().flat_map(|change| events_of(change, &asked, &call)));
        }
        let is_behind = progress.cursor < latest;
        progress.end = end_of(&conversation, call.message).filter(|_| !is_behind);
        drop(db);
        if is_behind || progress.end.is_some() || !progress.events.is_empty() {
            // The login may have been revoked while this call waited.
            return people::check_login(&app, &person).await.map(|()| progress);
        }
        if !app.signalled(&mut changed, deadline).await {
            let mut db = app.store.read(&person.tenant).await?;
            if let Some(cause) = blockers::lasting(&mut db, &conversation).await? {
                progress.end = Some(End::Failed { notice: progress.zh.add(&turn::message_waits(&cause)) });
            } else if let Some((agent, _)) = conversation.queue().first() {
                let blocker = blockers::of_turn(&mut db, &conversation, agent).await?;
                progress.waiting = blocker.map(|blocker| progress.zh.add(&blocker));
            }
            return Ok(progress);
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
            vec![ChatEvent::Message { message: Message { data: None, ..*message } }]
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

fn end_of(conversation: &ConversationState, message: u64) -> Option<End> {
    conversation.is_idle().then(|| match conversation.failure().cloned() {
        Some(notice) => End::Failed { notice },
        None if conversation.stopped_at >= message => End::Stopped,
        None => End::Completed,
    })
}

pub(super) async fn agent_named(db: &mut Reader, name: &str) -> Result<AgentId> {
    let agents = db.agents().await?;
    let wanted = name.trim().trim_start_matches('@').to_lowercase();
    let by_id = agents.iter().find(|agent| agent.id.as_str().to_lowercase() == wanted);
    let found = by_id.or_else(|| agents.iter().find(|agent| agent.name.to_lowercase() == wanted));
    found.map(|agent| agent.id.clone()).ok_or_else(|| {
        let known: Vec<_> = agents.iter().map(|agent| agent.id.as_str()).collect();
        Error::NotFound(say::agent_among(name, known.join(", ")))
    })
}

pub(super) async fn conversation_named(db: &mut Reader, name: &str) -> Result<ConversationState> {
    if let Ok(id) = name.trim().parse()
        && let Some(conversation) = db.find_conversation(&id).await?
    {
        return Ok(conversation);
    }
    let mut conversations = db.conversations().await?;
    conversations.retain(|conversation| conversation.title.to_lowercase() == name.trim().to_lowercase());
    match conversations.as_slice() {
        [first, others @ ..] if !others.is_empty() => {
            let ids = others.iter().fold(verbatim(&first.id), |ids, other| say::either(ids, &other.id));
            Err(Error::Conflict(say::several_conversations(name, ids)))
        }
        _ => conversations.pop().ok_or_else(|| Error::NotFound(say::conversation(name))),
    }
}
