//! Renaming and removing agents.

use std::iter;

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{Agent, AgentId, Done};

use super::{App, Person, conversations};
use crate::api::{RemoveAgent, RenameAgent};
use crate::error::{Error, Result};
use crate::rules::coach;
use crate::rules::conversation::ConversationState;
use crate::store::{AgentState, Reader, Writer};

pub(crate) async fn rename(app: App, person: Person, call: RenameAgent) -> Result<Agent> {
    let RenameAgent { agent: from, to } = call;
    let mut db = app.store.write(&person.tenant).await?;
    if let Some(renamed) =
        db.find_agent(&to).await?.filter(|found| from == to || found.former_ids.contains(&from))
    {
        return Ok(renamed.agent);
    }
    if [&from, &to].iter().any(|id| id.as_str() == coach::AGENT) {
        return Err(Error::Conflict(say::coach_id(coach::AGENT)));
    }
    let mut stored = db.agent(&from).await?;
    let mut others = db.agent_states().await?;
    others.retain(|other| other.agent.id != from);
    check_free(&to, &others)?;

    for conversation in conversations_of(&mut db, &from).await? {
        rename_in(&mut db, conversation, &from, &to).await?;
    }
    for mut item in db.schedules().await?.into_iter().filter(|item| item.agent == from) {
        item.agent = to.clone();
        db.save_schedule(&item).await?;
    }
    db.move_usage(&from, &to).await?;
    db.remove_agent(&from).await?;
    stored.former_ids.retain(|former| *former != to);
    stored.former_ids.push(from);
    stored.agent.id = to;
    db.save_agent(&stored).await?;
    db.commit().await?;
    Ok(stored.agent)
}

pub(crate) async fn remove(app: App, person: Person, call: RemoveAgent) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    if db.agents().await?.iter().all(|agent| agent.id == call.agent) {
        return Err(Error::Conflict(say::last_agent()));
    }
    for mut conversation in conversations_of(&mut db, &call.agent).await? {
        let others = conversation.agents().into_iter().filter(|agent| *agent != call.agent).collect();
        conversations::change_team(&mut db, &app.policy, &mut conversation, others, &person.name).await?;
        conversation.revision += 1;
        db.save_conversation(&conversation).await?;
    }
    db.remove_agent(&call.agent).await?;
    db.commit().await?;
    Ok(Done {})
}

/// Mentions ignore letter case, and so do some disks, where two such agents would share a home.
pub(super) fn check_free(id: &AgentId, others: &[AgentState]) -> Result<()> {
    let is_same = |other: &AgentId| other.as_str().eq_ignore_ascii_case(id.as_str());
    let holder =
        others.iter().find(|other| iter::once(&other.agent.id).chain(&other.former_ids).any(is_same));
    match holder.map(|holder| &holder.agent.id) {
        None => Ok(()),
        Some(holder) if is_same(holder) => Err(Error::Conflict(say::agent_exists(holder))),
        Some(holder) => Err(Error::Conflict(say::former_name(holder, id))),
    }
}

/// Refuses while the agent works in one of them.
async fn conversations_of(db: &mut Reader, agent: &AgentId) -> Result<Vec<ConversationState>> {
    let mut conversations = db.conversations().await?;
    conversations.retain(|conversation| conversation.participant(agent).is_some());
    match conversations.iter().find(|conversation| conversation.working.as_ref() == Some(agent)) {
        Some(busy) => Err(Error::Conflict(say::agent_busy(agent, &busy.title))),
        None => Ok(conversations),
    }
}

async fn rename_in(
    db: &mut Writer,
    mut conversation: ConversationState,
    from: &AgentId,
    to: &AgentId,
) -> Result<()> {
    let rename = |ids: &mut dyn Iterator<Item = &mut AgentId>| {
        ids.filter(|id| *id == from).map(|id| id.clone_from(to)).count() > 0
    };
    for mut record in db.task_records(&conversation.id).await? {
        if rename(
            &mut record.task.owner.iter_mut().chain(&mut record.task.reviewer).chain(&mut record.creator),
        ) {
            db.save_task(&record).await?;
        }
    }
    // A late approval wakes the card's agent.
    for mut card in db.open_cards().await?.into_iter().filter(|card| card.conversation == conversation.id) {
        if rename(&mut iter::once(&mut card.agent)) {
            db.save_card(&card).await?;
        }
    }
    for mut decision in db.decisions().await? {
        if decision.conversation.as_ref() == Some(&conversation.id) && rename(&mut decision.agent.iter_mut())
        {
            db.save_decision(&decision).await?;
        }
    }
    if let Some(participant) = conversation.participant_mut(from) {
        participant.agent = to.clone();
        let unread = participant.read + 1..=participant.addressed;
        for mut message in db.messages(&conversation.id, unread).await? {
            if rename(&mut message.to.iter_mut()) {
                db.replace_message(&message).await?;
            }
        }
    }
    conversation.revision += 1;
    db.save_conversation(&conversation).await
}
