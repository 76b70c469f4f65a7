//! What an agent can do inside its turn, apart from tasks.

use kingsentry_messages::refusal as say;
use kingsentry_protocol::in_turn::{History, Hit, Inbox, Recall, Roster, Say, Team};
use kingsentry_protocol::{
    AgentId, Author, Cause, ConversationId, MAX_TEXT_BYTES, Message, MessageId, Teammate,
};
use serde_json::Value;

use super::post::Draft;
use super::{AgentCaller, App, dispatch, messages, search, team_of};
use crate::api::RunState;
use crate::error::{Error, Result, require};
use crate::rules::board::check_member;
use crate::rules::conversation::{ConversationState, Wake};
use crate::rules::gate;
use crate::rules::lease::{Lease, StopReason};
use crate::rules::mentions::mentioned;
use crate::store::{Reader, Writer, sha256};

const MAX_MESSAGES_IN_A_TURN: usize = 100;

/// The caller's turn and its conversation, which `named` must be if it is given.
pub(super) async fn turn_of(
    db: &mut Reader,
    caller: &AgentCaller,
    named: Option<&ConversationId>,
) -> Result<(Lease, ConversationState)> {
    let lease = db.lease(&caller.run).await?;
    if lease.run.state != RunState::Running {
        return Err(Error::Conflict(say::turn_stopped()));
    }
    if named.is_some_and(|named| *named != lease.run.conversation) {
        return Err(Error::Forbidden(say::other_conversation()));
    }
    let conversation = db.conversation(&lease.run.conversation).await?;
    Ok((lease, conversation))
}

/// The caller's agent, as its conversation has it now.
pub(super) async fn member_in_turn(
    db: &mut Reader,
    caller: &AgentCaller,
) -> Result<(Teammate, ConversationState)> {
    let (lease, conversation) = turn_of(db, caller, None).await?;
    let own = team_of(db, &conversation).await?.into_iter().find(|mate| mate.id == lease.run.agent);
    Ok((own.ok_or(Error::Forbidden(say::left_conversation()))?, conversation))
}

pub(crate) async fn say(app: App, caller: AgentCaller, call: Say) -> Result<Message> {
    require(say::the_message(), &call.text, MAX_TEXT_BYTES)?;
    let mut db = app.store.write(&caller.tenant).await?;
    let (mut lease, mut conversation) = turn_of(&mut db, &caller, call.conversation.as_ref()).await?;
    if let Some(sent) = messages::already_sent(&mut db, &call.id, &call.text).await? {
        return Ok(gate::outside_prompt(sent));
    }
    if lease.said.len() >= MAX_MESSAGES_IN_A_TURN {
        return Err(Error::Conflict(say::too_many_messages(MAX_MESSAGES_IN_A_TURN)));
    }
    let message = speak(&mut db, &mut conversation, &mut lease, (call.id, call.text, None), call.to).await?;
    db.save_conversation(&conversation).await?;
    db.save_lease_quietly(&lease).await?;
    db.commit().await?;
    Ok(message)
}

/// Posts as the turn's agent, and wakes `addressee` and those mentioned.
pub(super) async fn speak(
    db: &mut Writer,
    conversation: &mut ConversationState,
    lease: &mut Lease,
    (id, text, data): (MessageId, String, Option<Value>),
    addressee: Option<AgentId>,
) -> Result<Message> {
    let team = team_of(db, conversation).await?;
    addressee.iter().try_for_each(|agent| check_member(&team, agent))?;
    let mut to = mentioned(&text, &team);
    to.extend(addressee.filter(|agent| !to.contains(agent)));
    to.retain(|agent| *agent != lease.run.agent && lease.stop != Some(StopReason::Person));

    let agent = db.agent(&lease.run.agent).await?.agent;
    lease.said.push(sha256(text.trim()));
    conversation.streak += 1;
    let draft = Draft::new(id, Author::Agent { id: agent.id, name: agent.name }, text);
    let wake = Wake::by_agent(Cause::Message, db.now);
    let message =
        Draft { data, run: Some(lease.run.id.clone()), ..draft }.post_to(db, conversation, to, wake).await?;
    if !message.masked.is_empty() {
        // It was streamed in pieces, none of which may look like a secret.
        db.delete_streamed_text(&lease.run.id).await?;
    }
    Ok(message)
}

pub(super) fn has_said(lease: &Lease, text: &str) -> bool {
    !lease.said.is_empty() && lease.said.contains(&sha256(text.trim()))
}

pub(crate) async fn inbox(app: App, caller: AgentCaller, call: Inbox) -> Result<Vec<Message>> {
    let mut db = app.store.write(&caller.tenant).await?;
    let (mut lease, _) = turn_of(&mut db, &caller, None).await?;
    let key = format!("inbox/{}/{}", caller.run, call.id);
    if let Some(messages) = db.receipt(&key).await? {
        return Ok(messages);
    }
    let mut messages = dispatch::deliver(&mut db, &mut lease).await?;
    // Only a prompt passes the guard, so from here on the messages wait for the next turn.
    if let Some(first) = messages.iter().find(|message| gate::is_suspect(&message.text)) {
        lease.delivered = first.number - 1;
        messages.retain(|message| message.number <= lease.delivered);
    }
    db.save_lease_quietly(&lease).await?;
    db.keep_receipt(&key, &messages).await?;
    db.commit().await?;
    Ok(messages)
}

pub(crate) async fn history(app: App, caller: AgentCaller, call: History) -> Result<Vec<Message>> {
    let mut db = app.store.read(&caller.tenant).await?;
    let (_, conversation) = turn_of(&mut db, &caller, call.conversation.as_ref()).await?;
    let messages =
        db.messages(&conversation.id, messages::page_of(&conversation, call.before, call.tail)).await?;
    Ok(messages.into_iter().map(gate::outside_prompt).collect())
}

pub(crate) async fn roster(app: App, caller: AgentCaller, _: Roster) -> Result<Team> {
    let mut db = app.store.read(&caller.tenant).await?;
    let (lease, conversation) = turn_of(&mut db, &caller, None).await?;
    Ok(Team { you: lease.run.agent, members: team_of(&mut db, &conversation).await? })
}

pub(crate) async fn recall(app: App, caller: AgentCaller, call: Recall) -> Result<Vec<Hit>> {
    let mut db = app.store.read(&caller.tenant).await?;
    let (lease, _) = turn_of(&mut db, &caller, None).await?;
    let mut conversations = db.conversations().await?;
    conversations.retain(|conversation| conversation.participant(&lease.run.agent).is_some());
    if let Some(only) = &call.conversation {
        conversations.retain(|conversation| conversation.id == *only);
        if conversations.is_empty() {
            return Err(Error::NotFound(say::own_conversation(only)));
        }
    }
    search::recall(&mut db, &conversations, &call.query, call.limit).await
}
