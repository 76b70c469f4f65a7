//! A person's messages, and the timeline.

use std::ops::RangeInclusive;

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{AgentId, Attachment, Author, Cause, MAX_TEXT_BYTES, Message, MessageId};

use super::post::Draft;
use super::{App, Person, questions, team_of};
use crate::api::{GetRunEvents, GetTimeline, RunEvents, SendMessage, Timeline};
use crate::error::{Error, Result, limit, require};
use crate::rules::conversation::{ConversationState, Wake};
use crate::rules::gate;
use crate::rules::mentions::mentioned;
use crate::store::{Reader, Writer};

const DEFAULT_PAGE: u32 = 50;
const MAX_PAGE: u32 = 200;
const EVENTS_PAGE: u64 = 2000;

pub(crate) async fn send(app: App, person: Person, call: SendMessage) -> Result<Message> {
    let mut db = app.store.write(&person.tenant).await?;
    if let Some(sent) = already_sent(&mut db, &call.id, &call.text).await? {
        return if sent.conversation == call.conversation { Ok(sent) } else { Err(id_taken(&call.id)) };
    }
    let mut conversation = db.conversation(&call.conversation).await?;
    if call.attachments.len() > Attachment::MAX_PER_MESSAGE {
        return Err(Error::TooLarge(say::too_many_attachments(Attachment::MAX_PER_MESSAGE)));
    }
    let mut draft = Draft::new(call.id, Author::Person { name: person.name.clone() }, call.text);
    let mut size = 0;
    for id in &call.attachments {
        let attachment = db.attach(id).await?;
        size += attachment.size;
        if size > Attachment::MAX_BYTES_PER_MESSAGE {
            let (name, most) = (attachment.name, Attachment::MAX_BYTES_PER_MESSAGE >> 20);
            return Err(Error::TooLarge(say::attachments_too_large(&name, most)));
        }
        draft.attachments.push(attachment);
    }
    conversation.resume(&person.name, db.now);
    let message = post_as_person(&mut db, &mut conversation, draft, None).await?;
    db.commit().await?;
    Ok(message)
}

/// The message that has this id, if this is a resend of it.
pub(super) async fn already_sent(db: &mut Reader, id: &MessageId, text: &str) -> Result<Option<Message>> {
    match db.find_message(id).await? {
        Some(other) if other.withheld.is_none() && other.text != gate::masked(text) => Err(id_taken(id)),
        sent => Ok(sent),
    }
}

fn id_taken(id: &MessageId) -> Error {
    Error::Conflict(say::message_id_taken(id))
}

/// Wakes `addressee` and those mentioned. With neither, a team's message goes to triage.
pub(super) async fn post_as_person(
    db: &mut Writer,
    conversation: &mut ConversationState,
    draft: Draft,
    addressee: Option<AgentId>,
) -> Result<Message> {
    let check = if draft.attachments.is_empty() { require } else { limit };
    check(say::the_message(), &draft.text, MAX_TEXT_BYTES)?;
    let mut to = conversation.agents();
    if to.is_empty() {
        return Err(Error::Conflict(say::no_agent_left()));
    }
    if to.len() != 1 {
        to = mentioned(&draft.text, &team_of(db, conversation).await?);
    }
    to.extend(addressee.filter(|agent| !to.contains(agent)));

    let wake = Wake::by_person(Cause::Message, db.now);
    let message = draft.post_to(db, conversation, to, wake).await?;
    if message.to.is_empty() {
        questions::begin_triage(db, conversation, &message).await?;
    }
    db.save_conversation(conversation).await?;
    Ok(message)
}

pub(crate) async fn timeline(app: App, person: Person, call: GetTimeline) -> Result<Timeline> {
    let mut db = app.store.read(&person.tenant).await?;
    let conversation = db.conversation(&call.conversation).await?;
    let numbers = page_of(&conversation, call.before, call.limit.unwrap_or(DEFAULT_PAGE));
    let messages = db.messages(&conversation.id, numbers.clone()).await?;
    let (runs, cards) = db.runs_around(&conversation.id, numbers).await?;
    Ok(Timeline { messages, runs, cards })
}

/// The numbers of the last `size` messages before `before`.
pub(super) fn page_of(
    conversation: &ConversationState,
    before: Option<u64>,
    size: u32,
) -> RangeInclusive<u64> {
    let end = before.unwrap_or(u64::MAX).min(conversation.last_number + 1);
    end.saturating_sub(size.clamp(1, MAX_PAGE).into())..=end.saturating_sub(1)
}

pub(crate) async fn run_events(app: App, person: Person, call: GetRunEvents) -> Result<RunEvents> {
    let mut db = app.store.read(&person.tenant).await?;
    db.lease(&call.run).await?;
    let first = call.after.map_or(0, |after| after.saturating_add(1));
    let events = db.run_events(&call.run, first, EVENTS_PAGE).await?;
    Ok(RunEvents { more: events.len() as u64 == EVENTS_PAGE, events })
}
