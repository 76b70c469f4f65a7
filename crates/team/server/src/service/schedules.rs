//! Work that is due at a set time.

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{AgentId, Author, Cause, ConversationId, Done, MAX_TEXT_BYTES, Message, Notice};

use super::post::Draft;
use super::{App, Person, chat};
use crate::api::{
    PreviewSchedule, RemoveSchedule, SaveSchedule, Schedule, ScheduleOutcome, ScheduledPrompt, ScheduledRun,
    Upcoming,
};
use crate::error::{Error, Result, require};
use crate::rules::conversation::{ConversationState, Wake};
use crate::rules::gate;
use crate::rules::lease::Lease;
use crate::rules::schedule::{first_after, next_after};
use crate::store::{Reader, Writer};

const MAX_ITEMS: usize = 500;
const PREVIEWED_TIMES: usize = 3;

pub(crate) async fn save(app: App, person: Person, call: SaveSchedule) -> Result<ScheduledPrompt> {
    let SaveSchedule { id, conversation, agent, prompt, schedule, revision, location } = call;
    require(say::prompt(), &prompt, MAX_TEXT_BYTES)?;
    let mut db = app.store.write(&person.tenant).await?;
    let (agent, conversation) =
        chat::addressee(&mut db, agent.as_deref(), conversation.as_deref(), location.as_ref()).await?;
    let agent = agent.or_else(|| conversation.agents().into_iter().next());
    let agent = agent.ok_or_else(|| Error::NotFound(say::agent_there()))?;

    let all = db.schedules().await?;
    let earlier = all.iter().find(|item| item.id == id);
    let next_at = match earlier {
        Some(earlier) if earlier.schedule == schedule => earlier.next_at,
        None if revision.is_some() => {
            return Err(Error::Conflict(say::schedule_removed()));
        }
        None if all.len() >= MAX_ITEMS => {
            return Err(Error::Conflict(say::too_many_schedules(MAX_ITEMS)));
        }
        _ => Some(first_after(&schedule, db.now)?),
    };
    let last_run = earlier
        .filter(|earlier| earlier.conversation == conversation.id)
        .and_then(|earlier| earlier.last_run.clone());
    let mut item = ScheduledPrompt {
        id,
        conversation: conversation.id,
        agent,
        prompt: gate::masked(&prompt),
        schedule,
        next_at,
        revision: earlier.map_or(0, |earlier| earlier.revision),
        saved_by: Some(person.name),
        is_suspended: false,
        last_run,
    };
    // A resend changes nothing, and is no conflict.
    if earlier != Some(&item) {
        if revision.is_some_and(|edited| edited != item.revision) {
            return Err(Error::Conflict(say::schedule_changed()));
        }
        item.revision += 1;
    }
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
            tracing::warn!("schedule {} will not run again: {error}", item.id);
            None
        });
        item.last_run = Some(start(db, &item).await?);
        db.save_schedule(&item).await?;
    }
    Ok(())
}

async fn start(db: &mut Writer, item: &ScheduledPrompt) -> Result<ScheduledRun> {
    let mut conversation = db.conversation(&item.conversation).await?;
    if item.is_suspended || conversation.participant(&item.agent).is_none() {
        return Ok(ScheduledRun { at: db.now, outcome: ScheduleOutcome::Skipped, message: None });
    }
    if let Some(person) = &item.saved_by {
        conversation.note_request(person);
    }
    let wake = Wake::by_person(Cause::Agenda, db.now);
    let is_repeating = matches!(item.schedule, Schedule::Cron { .. });
    let number = if is_repeating && let Some(number) = still_waiting(db, &conversation, item).await? {
        // Without a wake-up, its last turn has failed, and this is the time to try again.
        if let Some(participant) = conversation.participant_mut(&item.agent).filter(|own| own.wake.is_none())
        {
            participant.wake_up(wake);
        }
        number
    } else {
        // A person set it up, so it gets a whole allowance of talk.
        (conversation.streak, conversation.hold_asks) = (0, true);
        let notice = Draft::notice(Notice::Agenda { agent: item.agent.clone() }, item.prompt.clone())?;
        notice.post_to(db, &mut conversation, vec![item.agent.clone()], wake).await?.number
    };
    db.save_conversation(&conversation).await?;
    Ok(ScheduledRun { at: db.now, outcome: ScheduleOutcome::Pending, message: Some(number) })
}

/// Says what became of the prompts, up to message `last`, that this agent or any had not seen through.
pub(super) async fn record_outcome(
    db: &mut Writer,
    conversation: &ConversationId,
    agent: Option<&AgentId>,
    last: u64,
    outcome: ScheduleOutcome,
) -> Result<()> {
    for mut item in db.schedules().await? {
        let is_meant = item.conversation == *conversation && agent.is_none_or(|agent| *agent == item.agent);
        let Some(run) = item.last_run.as_mut().filter(|_| is_meant) else { continue };
        // Only a later turn on that very prompt makes up for a failure.
        let is_open = match run.outcome {
            ScheduleOutcome::Pending => run.message <= Some(last),
            ScheduleOutcome::Failed => run.message == Some(last),
            _ => false,
        };
        if is_open {
            run.outcome = outcome;
            db.save_schedule(&item).await?;
        }
    }
    Ok(())
}

/// The number of the item's earlier prompt, if no turn has seen that through or has it now.
async fn still_waiting(
    db: &mut Reader,
    conversation: &ConversationState,
    item: &ScheduledPrompt,
) -> Result<Option<u64>> {
    let Some(participant) = conversation.participant(&item.agent) else { return Ok(None) };
    let taken =
        match conversation.last_run.as_ref().filter(|_| conversation.working.as_ref() == Some(&item.agent)) {
            Some(run) => db.lease(run).await?.delivered,
            None => participant.read,
        };
    let waiting =
        db.messages(&conversation.id, taken.max(conversation.stopped_at) + 1..=participant.addressed).await?;
    let is_it =
        |message: &Message| message.to.contains(&item.agent) && message.text == gate::masked(&item.prompt);
    Ok(waiting.iter().find(|message| is_item(message) && is_it(message)).map(|message| message.number))
}

/// Cuts a turn's messages to either one scheduled prompt or the talk before one, since that runs in the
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
