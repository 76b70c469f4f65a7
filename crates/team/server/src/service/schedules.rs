//! Work that is due at a set time.

use kingsentry_protocol::{Author, Cause, Done, MAX_TEXT_BYTES, Message, Notice};

use super::post::Draft;
use super::{App, Person, chat};
use crate::api::{PreviewSchedule, RemoveSchedule, SaveSchedule, Schedule, ScheduledPrompt, Upcoming};
use crate::error::{Error, Result, require};
use crate::rules::conversation::{ConversationState, Wake};
use crate::rules::gate;
use crate::rules::lease::Lease;
use crate::rules::schedule::{first_after, next_after};
use crate::store::{Reader, Writer};

const MAX_ITEMS: usize = 500;
const PREVIEWED_TIMES: usize = 3;

pub(crate) async fn save(app: App, person: Person, call: SaveSchedule) -> Result<ScheduledPrompt> {
    let SaveSchedule { id, conversation, agent, prompt, schedule } = call;
    require("the prompt", &prompt, MAX_TEXT_BYTES)?;
    let prompt = gate::masked(&prompt);
    let mut db = app.store.write(&person.tenant).await?;
    let (agent, conversation) = chat::addressee(&mut db, agent.as_deref(), conversation.as_deref()).await?;
    let agent = agent.or_else(|| conversation.agents().into_iter().next());
    let agent = agent.ok_or_else(|| Error::NotFound("agent in that conversation".to_owned()))?;

    let agenda = db.schedules().await?;
    let next_at = match agenda.iter().find(|item| item.id == id) {
        Some(earlier) if earlier.schedule == schedule => earlier.next_at,
        None if agenda.len() >= MAX_ITEMS => {
            return Err(Error::Conflict(format!("the agenda holds {MAX_ITEMS} items at most; remove one")));
        }
        _ => Some(first_after(&schedule, db.now)?),
    };
    let item = ScheduledPrompt { id, conversation: conversation.id, agent, prompt, schedule, next_at };
    db.save_schedule(&item).await?;
    db.commit().await?;
    Ok(item)
}

pub(crate) async fn remove(app: App, person: Person, call: RemoveSchedule) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    db.remove_schedule(&call.id).await?;
    db.commit().await?;
    Ok(Done {})
}

pub(crate) async fn preview(app: App, person: Person, call: PreviewSchedule) -> Result<Upcoming> {
    let first = first_after(&call.schedule, app.store.read(&person.tenant).await?.now)?;
    let times = std::iter::successors(Some(first), |&time| next_after(&call.schedule, time).ok()?);
    Ok(Upcoming { times: times.take(PREVIEWED_TIMES).collect() })
}

/// Times that were missed, while the server was down or the last one still waited, make one turn.
pub(super) async fn start_due(db: &mut Writer) -> Result<()> {
    let now = db.now;
    let mut due = db.schedules().await?;
    due.retain(|item| item.next_at.is_some_and(|time| time <= now));
    due.sort_by_key(|item| item.next_at);
    for mut item in due {
        item.next_at = next_after(&item.schedule, now).unwrap_or_else(|error| {
            tracing::warn!("agenda item {} will not run again: {error}", item.id);
            None
        });
        db.save_schedule(&item).await?;
        start(db, item).await?;
    }
    Ok(())
}

async fn start(db: &mut Writer, item: ScheduledPrompt) -> Result<()> {
    let mut conversation = db.conversation(&item.conversation).await?;
    let wake = Wake::by_person(Cause::Agenda, db.now);
    let is_repeat =
        matches!(item.schedule, Schedule::Cron { .. }) && still_waits(db, &conversation, &item).await?;
    let Some(participant) = conversation.participant_mut(&item.agent) else {
        tracing::warn!("agenda item {} is skipped: {} has left its conversation", item.id, item.agent);
        return Ok(());
    };
    if is_repeat {
        if participant.wake.is_some() {
            return Ok(());
        }
        // Its last turn failed, and this is the time to try again.
        participant.wake_up(wake);
    } else {
        // A person set it up, so it gets a whole allowance of talk.
        (conversation.streak, conversation.hold_asks) = (0, true);
        let notice = Draft::notice(Notice::Agenda { agent: item.agent.clone() }, item.prompt)?;
        notice.post_to(db, &mut conversation, vec![item.agent], wake).await?;
    }
    db.save_conversation(&conversation).await
}

/// Whether the item was posted before, and no turn has seen it through or has it now.
async fn still_waits(
    db: &mut Reader,
    conversation: &ConversationState,
    item: &ScheduledPrompt,
) -> Result<bool> {
    let Some(participant) = conversation.participant(&item.agent) else { return Ok(false) };
    let taken =
        match conversation.last_run.as_ref().filter(|_| conversation.working.as_ref() == Some(&item.agent)) {
            Some(run) => db.lease(run).await?.delivered,
            None => participant.read,
        };
    let waiting =
        db.messages(&conversation.id, taken.max(conversation.stopped_at) + 1..=participant.addressed).await?;
    let is_it =
        |message: &Message| message.to.contains(&item.agent) && message.text == gate::masked(&item.prompt);
    Ok(waiting.iter().any(|message| is_item(message) && is_it(message)))
}

/// Cuts a turn's messages to either one agenda item or the talk before one, since an item runs in the
/// agent's default session and talk in the conversation's. What is cut comes with the next turn.
pub(super) fn keep_apart(conversation: &ConversationState, lease: &mut Lease, messages: &mut Vec<Message>) {
    let agent = &lease.run.agent;
    let mut calls = messages
        .iter()
        .filter(|message| message.number > conversation.stopped_at && message.to.contains(agent));
    let begins_with_item = calls.clone().next().is_some_and(is_item);
    if let Some(item) = calls.find(|message| is_item(message)) {
        lease.delivered = if begins_with_item { item.number } else { item.number - 1 };
        messages.retain(|message| message.number <= lease.delivered);
    }
    if begins_with_item {
        lease.run.cause = Cause::Agenda;
    } else if lease.run.cause == Cause::Agenda {
        lease.run.cause = Cause::Message;
    }
}

fn is_item(message: &Message) -> bool {
    matches!(&message.author, Author::System { notice } if matches!(**notice, Notice::Agenda { .. }))
}
