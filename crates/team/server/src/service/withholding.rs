//! Messages that agents are not to be given: refused by the guard, stopped before their turn, or deleted.

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{AgentId, Author, ConversationId, Done, Message, Withheld};

use super::{App, Person, schedules};
use crate::api::{DeleteMessage, ScheduleOutcome};
use crate::error::{Error, Result};
use crate::rules::conversation::{ConversationState, Participant};
use crate::rules::gate;
use crate::rules::lease::Lease;
use crate::store::{Reader, Writer};

pub(crate) async fn delete_message(app: App, person: Person, call: DeleteMessage) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    let message = db.find_message(&call.message).await?;
    let message = message.ok_or_else(|| Error::NotFound(say::message(&call.message)))?;
    if matches!(message.withheld, Some(Withheld::Deleted { .. })) {
        return Ok(Done {});
    }
    let mut conversation = db.conversation(&message.conversation).await?;
    // An engine would send it to its model again with every request of the session.
    if message.withheld.is_none()
        && (message.run.is_some() || message.number <= last_given(&mut db, &conversation).await?)
    {
        conversation.session = Some(ConversationId::random()?);
    }
    conversation.forget_title_from(&message);
    conversation.forget_preview_of(&message);
    conversation.in_triage.retain(|number| *number != message.number);
    db.delete_message(&message, person.name).await?;

    for participant in &mut conversation.participants {
        if participant.owes_answer() && !has_request(&mut db, &message.conversation, participant).await? {
            (participant.addressed, participant.wake, participant.failure) = (participant.read, None, None);
            let (agent, stopped) = (Some(&participant.agent), ScheduleOutcome::Stopped);
            schedules::record_outcome(&mut db, &message.conversation, agent, message.number, stopped).await?;
        }
    }
    db.save_conversation(&conversation).await?;
    db.commit().await?;
    Ok(Done {})
}

/// The guard refused this turn's prompt. Withholds what may have caused that, and says whether the agent
/// has other messages to answer, for which a new prompt is worth trying.
pub(super) async fn keep_refused(
    db: &mut Writer,
    conversation: &mut ConversationState,
    lease: &Lease,
) -> Result<bool> {
    let Some(participant) = conversation.participant(&lease.run.agent).cloned() else { return Ok(false) };
    let mut refused = db.messages(&conversation.id, participant.read + 1..=lease.delivered).await?;
    refused.retain(|message| message.withheld.is_none());
    let knows_the_cause = refused.iter().any(|message| gate::is_suspect(&message.text));
    refused.retain(|message| {
        if knows_the_cause { gate::is_suspect(&message.text) } else { is_for(&participant, message) }
    });
    for message in refused {
        conversation.forget_title_from(&message);
        db.replace_message(&Message { withheld: Some(Withheld::Guard), ..message }).await?;
    }
    Ok(knows_the_cause && has_request(db, &conversation.id, &participant).await?)
}

/// Marks the requests that no agent has been given, if all who were asked are `dropped`.
pub(super) async fn drop_unread(
    db: &mut Writer,
    conversation: &ConversationState,
    dropped: impl Fn(&AgentId) -> bool,
) -> Result<()> {
    let given = if conversation.working.is_some() {
        last_given(db, conversation).await?
    } else {
        last_read(conversation)
    };
    for message in db.messages(&conversation.id, given + 1..=conversation.last_number).await? {
        let in_triage = conversation.in_triage.contains(&message.number);
        let asked: Vec<_> =
            conversation.participants.iter().filter(|each| in_triage || is_for(each, &message)).collect();
        let is_dropped = !asked.is_empty() && asked.iter().all(|participant| dropped(&participant.agent));
        if is_dropped && message.withheld.is_none() && matches!(message.author, Author::Person { .. }) {
            db.replace_message(&Message { withheld: Some(Withheld::Stopped), ..message }).await?;
        }
    }
    Ok(())
}

/// Whether any of its unread messages still asks something of it.
async fn has_request(
    db: &mut Reader,
    conversation: &ConversationId,
    participant: &Participant,
) -> Result<bool> {
    let unread = db.messages(conversation, participant.read + 1..=participant.addressed).await?;
    Ok(unread.iter().any(|message| message.withheld.is_none() && is_for(participant, message)))
}

/// A person's message that names nobody is for whoever triage chose.
fn is_for(participant: &Participant, message: &Message) -> bool {
    let names_nobody = message.to.is_empty() && matches!(message.author, Author::Person { .. });
    message.number <= participant.addressed && (names_nobody || message.to.contains(&participant.agent))
}

/// The last message that was in a prompt, also of a turn that still runs or has failed.
async fn last_given(db: &mut Reader, conversation: &ConversationState) -> Result<u64> {
    let in_last_turn = match &conversation.last_run {
        Some(run) => db.lease(run).await?.delivered,
        None => 0,
    };
    Ok(in_last_turn.max(last_read(conversation)))
}

fn last_read(conversation: &ConversationState) -> u64 {
    conversation.participants.iter().map(|participant| participant.read).max().unwrap_or(0)
}
