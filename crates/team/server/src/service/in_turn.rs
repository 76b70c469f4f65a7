//! What an agent can do inside its turn, apart from tasks.

use kingsentry_protocol::in_turn::{History, Hit, Inbox, Recall, Roster, Say, Team};
use kingsentry_protocol::{
    AgentId, Author, Cause, ConversationId, MAX_TEXT_BYTES, Message, MessageId, Teammate,
};
use serde_json::Value;

use super::post::{Draft, without_data};
use super::{App, Worker, dispatch, messages, team_of};
use crate::api::RunState;
use crate::error::{Error, Result, require};
use crate::rules::board::check_member;
use crate::rules::lease::{Lease, StopReason};
use crate::rules::mentions::mentioned;
use crate::rules::room::{Room, Wake};
use crate::store::{Reader, Writer, sha256};

const MAX_MESSAGES_IN_A_TURN: usize = 100;

/// The worker's turn and its conversation, which `named` must be if it is given.
pub(super) async fn turn_of(
    db: &mut Reader,
    worker: &Worker,
    named: Option<&ConversationId>,
) -> Result<(Lease, Room)> {
    let lease = db.lease(&worker.run).await?;
    if lease.run.state != RunState::Running {
        return Err(Error::Conflict("this turn has been stopped".to_owned()));
    }
    if named.is_some_and(|named| *named != lease.run.conversation) {
        return Err(Error::Forbidden("this turn belongs to another conversation"));
    }
    let room = db.room(&lease.run.conversation).await?;
    Ok((lease, room))
}

/// The worker's agent, as its conversation has it now.
pub(super) async fn member_in_turn(db: &mut Reader, worker: &Worker) -> Result<(Teammate, Room)> {
    let (lease, room) = turn_of(db, worker, None).await?;
    let own = team_of(db, &room).await?.into_iter().find(|mate| mate.id == lease.run.agent);
    Ok((own.ok_or(Error::Forbidden("you are no longer in this conversation"))?, room))
}

pub(crate) async fn say(app: App, worker: Worker, call: Say) -> Result<Message> {
    require("the message", &call.text, MAX_TEXT_BYTES)?;
    let mut db = app.store.write(&worker.tenant).await?;
    let (mut lease, mut room) = turn_of(&mut db, &worker, call.conversation.as_ref()).await?;
    if let Some(sent) = messages::already_sent(&mut db, &call.id, &call.text).await? {
        return Ok(without_data(sent));
    }
    if lease.said.len() >= MAX_MESSAGES_IN_A_TURN {
        return Err(Error::Conflict(format!("a turn can post {MAX_MESSAGES_IN_A_TURN} messages at most")));
    }
    let message = speak(&mut db, &mut room, &mut lease, (call.id, call.text, None), call.to).await?;
    db.save_room(&room).await?;
    db.save_lease_quietly(&lease).await?;
    db.commit().await?;
    Ok(message)
}

/// Posts as the turn's agent, and wakes `addressee` and those mentioned.
pub(super) async fn speak(
    db: &mut Writer,
    room: &mut Room,
    lease: &mut Lease,
    (id, text, data): (MessageId, String, Option<Value>),
    addressee: Option<AgentId>,
) -> Result<Message> {
    let team = team_of(db, room).await?;
    addressee.iter().try_for_each(|agent| check_member(&team, agent))?;
    let mut to = mentioned(&text, &team);
    to.extend(addressee.filter(|agent| !to.contains(agent)));
    to.retain(|agent| *agent != lease.run.agent && lease.stop != Some(StopReason::Person));

    let agent = db.profile(&lease.run.agent).await?.agent;
    lease.said.push(sha256(text.trim()));
    room.streak += 1;
    let draft = Draft::new(id, Author::Agent { id: agent.id, name: agent.name }, text);
    let wake = Wake::by_agent(Cause::Message, db.now);
    Draft { data, run: Some(lease.run.id.clone()), ..draft }.post_to(db, room, to, wake).await
}

pub(super) fn has_said(lease: &Lease, text: &str) -> bool {
    !lease.said.is_empty() && lease.said.contains(&sha256(text.trim()))
}

pub(crate) async fn inbox(app: App, worker: Worker, call: Inbox) -> Result<Vec<Message>> {
    let mut db = app.store.write(&worker.tenant).await?;
    let (mut lease, _) = turn_of(&mut db, &worker, None).await?;
    let key = format!("inbox/{}/{}", worker.run, call.id);
    if let Some(messages) = db.receipt(&key).await? {
        return Ok(messages);
    }
    let messages = dispatch::deliver(&mut db, &mut lease).await?;
    db.save_lease_quietly(&lease).await?;
    db.keep_receipt(&key, &messages).await?;
    db.commit().await?;
    Ok(messages)
}

pub(crate) async fn history(app: App, worker: Worker, call: History) -> Result<Vec<Message>> {
    let mut db = app.store.read(&worker.tenant).await?;
    let (_, room) = turn_of(&mut db, &worker, call.conversation.as_ref()).await?;
    let messages = db.messages(&room.id, messages::page_of(&room, call.before, call.tail)).await?;
    Ok(messages.into_iter().map(without_data).collect())
}

pub(crate) async fn roster(app: App, worker: Worker, _: Roster) -> Result<Team> {
    let mut db = app.store.read(&worker.tenant).await?;
    let (lease, room) = turn_of(&mut db, &worker, None).await?;
    Ok(Team { you: lease.run.agent, members: team_of(&mut db, &room).await? })
}

pub(crate) async fn recall(app: App, worker: Worker, call: Recall) -> Result<Vec<Hit>> {
    let mut db = app.store.read(&worker.tenant).await?;
    let (lease, _) = turn_of(&mut db, &worker, None).await?;
    let mut rooms = db.rooms().await?;
    rooms.retain(|room| room.seat(&lease.run.agent).is_some());
    if let Some(only) = &call.conversation {
        rooms.retain(|room| room.id == *only);
        if rooms.is_empty() {
            return Err(Error::NotFound(format!("conversation `{only}` that you are in")));
        }
    }
    messages::find(&mut db, &rooms, &call.query, call.limit).await
}
