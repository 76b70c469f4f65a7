//! What only a computer can answer: diffs, merges, triage and market alerts.

use std::time::Duration;

use kingsentry_protocol::{
    Agent, Answer, Answered, Cause, ComputerId, ConversationId, Diff, Done, Isolation, Merge, Message,
    Notice, Order, Question, RequestId, Triage, TriageVerdict,
};
use tokio::time::Instant;

use super::post::{Draft, without_data};
use super::{App, Machine, Person, budget, team_of};
use crate::api::{GetDiff, MergeBranch};
use crate::error::{Error, Result};
use crate::rules::room::{Room, Wake};
use crate::store::{Device, Inquiry, Purpose, Reader, Topic, Writer};

const TRIAGE_TIME: Duration = Duration::from_secs(30);
const ANSWER_TIME: Duration = Duration::from_mins(1);
const TRIAGE_CONTEXT: u64 = 6;

pub(crate) async fn diff(app: App, person: Person, call: GetDiff) -> Result<Diff> {
    let id = RequestId::random()?;
    let mut db = app.store.write(&person.tenant).await?;
    let room = db.room(&call.conversation).await?;
    let question = Question::Diff { conversation: room.id.clone(), place: room.place.clone() };
    put(&mut db, &room, id.clone(), Purpose::Diff, question).await?;
    match answer_to(&app, db, &id).await? {
        Answered::Diff(diff) => Ok(diff),
        other => Err(no_answer(other)),
    }
}

pub(crate) async fn merge(app: App, person: Person, call: MergeBranch) -> Result<Merge> {
    let refused = |reason: &str| Ok(Merge::Refused { reason: reason.to_owned(), files: Vec::new() });
    let mut db = app.store.write(&person.tenant).await?;
    let room = db.room(&call.conversation).await?;
    if db.inquiry(&call.id).await?.is_none() {
        if room.place.isolation == Isolation::InPlace {
            return refused("This conversation works in the folder itself, so it has no branch to merge.");
        }
        let computer = online_computer(&mut db, &room).await?;
        let in_the_folder =
            db.leases_of(&computer).await?.iter().any(|lease| lease.folder == room.place.workspace);
        if room.working.is_some() || in_the_folder {
            return refused("An agent is working on the branch or in the folder. Wait for it, or stop it.");
        }
        let Room { id: conversation, place, title, .. } = room.clone();
        let question = Question::Merge { conversation, place, title };
        put(&mut db, &room, call.id.clone(), Purpose::Merge { by: person.name }, question).await?;
    }
    match answer_to(&app, db, &call.id).await? {
        Answered::Merge(merge) => Ok(merge),
        other => Err(no_answer(other)),
    }
}

/// The caller saves the room.
pub(super) async fn begin_triage(db: &mut Writer, room: &mut Room, message: &Message) -> Result<()> {
    let number = message.number;
    room.in_triage.push(number);
    let Some(agent) = triager(db, room).await? else { return end_triage(db, room, number, None).await };
    let purpose = Purpose::Triage { message: number, payer: Some(agent.id.clone()) };
    let earlier = db.messages(&room.id, number.saturating_sub(TRIAGE_CONTEXT)..=number - 1).await?;
    let earlier = earlier.into_iter().map(without_data).collect();
    let team = team_of(db, room).await?;
    let question = Question::Triage(Box::new(Triage { agent, team, earlier, message: message.clone() }));
    put(db, room, RequestId::random()?, purpose, question).await
}

/// The first of the team that has tokens left, if the computer can be asked.
async fn triager(db: &mut Reader, room: &Room) -> Result<Option<Agent>> {
    let Ok(computer) = online_computer(db, room).await else { return Ok(None) };
    for agent in room.agents() {
        if budget::exhausted(db, &agent, &computer).await?.is_none() {
            return Ok(Some(db.profile(&agent).await?.agent));
        }
    }
    Ok(None)
}

pub(crate) async fn answer(app: App, machine: Machine, call: Answer) -> Result<Done> {
    let mut db = app.store.write(&machine.tenant).await?;
    let awaited = |inquiry: &Inquiry| inquiry.computer == machine.id && inquiry.answer.is_none();
    if let Some(inquiry) = db.inquiry(&call.request).await?.filter(awaited) {
        follow_up(&mut db, &inquiry, Some(&call.answer)).await?;
        db.save_inquiry(&Inquiry { answer: Some(call.answer), ..inquiry }).await?;
        db.commit().await?;
    }
    Ok(Done {})
}

pub(super) async fn expire(db: &mut Writer) -> Result<()> {
    for inquiry in db.take_overdue_inquiries().await?.iter().filter(|inquiry| inquiry.answer.is_none()) {
        // A merge that the person was told had no answer must not happen when the computer returns.
        db.drop_orders(&inquiry.computer, inquiry.order, inquiry.order).await?;
        follow_up(db, inquiry, None).await?;
    }
    Ok(())
}

async fn follow_up(db: &mut Writer, inquiry: &Inquiry, answer: Option<&Answered>) -> Result<()> {
    let Some(conversation) = &inquiry.conversation else { return Ok(()) };
    if let (Purpose::Triage { payer: Some(payer), .. }, Some(Answered::Triage(verdict))) =
        (&inquiry.purpose, answer)
        && verdict.usage.spent() > 0
    {
        budget::charge(db, payer, &inquiry.computer, conversation, verdict.usage).await?;
    }
    let mut room = db.room(conversation).await?;
    match (&inquiry.purpose, answer) {
        (Purpose::Triage { message, .. }, Some(Answered::Triage(verdict))) => {
            end_triage(db, &mut room, *message, Some(verdict)).await?;
        }
        (Purpose::Triage { message, .. }, _) => end_triage(db, &mut room, *message, None).await?,
        (Purpose::Merge { by }, Some(Answered::Merge(Merge::Merged { target, commit }))) => {
            let notice = Notice::Merged { target: target.clone(), commit: commit.clone(), by: by.clone() };
            Draft::notice(notice, format!("{by} merged the branch into {target} ({commit})."))?
                .post(db, &mut room)
                .await?;
        }
        _ => return Ok(()),
    }
    db.save_room(&room).await
}

/// Without a usable verdict, the lead takes the message.
async fn end_triage(
    db: &mut Writer,
    room: &mut Room,
    number: u64,
    verdict: Option<&TriageVerdict>,
) -> Result<()> {
    let mut chosen = room.agents();
    // The person has pressed stop since.
    if room.in_triage.extract_if(.., |waiting| *waiting == number).count() == 0 {
        return Ok(());
    }
    match verdict {
        Some(verdict) if verdict.wake.is_empty() && !room.is_idle() => return Ok(()),
        Some(TriageVerdict { wake, reason, .. }) if wake.is_empty() => {
            let text = format!("No agent was woken: {reason}\n\nMention one with `@` to wake it.");
            return Draft::notice(Notice::Unanswered { reason: reason.clone() }, text)?
                .post(db, room)
                .await
                .map(drop);
        }
        Some(verdict) if chosen.iter().any(|agent| verdict.wake.contains(agent)) => {
            chosen.retain(|agent| verdict.wake.contains(agent));
        }
        _ => chosen.truncate(1),
    }
    for agent in &chosen {
        room.address(agent, number, Wake::by_person(Cause::Message, db.now));
    }
    Ok(())
}

async fn put(
    db: &mut Writer,
    room: &Room,
    id: RequestId,
    purpose: Purpose,
    question: Question,
) -> Result<()> {
    let computer = online_computer(db, room).await?;
    put_to(db, computer, Some(room.id.clone()), id, purpose, question).await
}

pub(super) async fn put_to(
    db: &mut Writer,
    computer: ComputerId,
    conversation: Option<ConversationId>,
    id: RequestId,
    purpose: Purpose,
    question: Question,
) -> Result<()> {
    let deadline = db.now + if matches!(purpose, Purpose::Triage { .. }) { TRIAGE_TIME } else { ANSWER_TIME };
    let order = db.order(&computer, Order::Ask { request: id.clone(), question: Box::new(question) }).await?;
    db.save_inquiry(&Inquiry { id, computer, order, conversation, purpose, deadline, answer: None }).await
}

/// Commits, and waits.
pub(super) async fn answer_to(app: &App, db: Writer, id: &RequestId) -> Result<Answered> {
    let (tenant, deadline) = (db.tenant.clone(), Instant::now() + ANSWER_TIME);
    let mut answers = app.store.subscribe(Topic::answers(&tenant));
    db.commit().await?;
    loop {
        let inquiry = app.store.read(&tenant).await?.inquiry(id).await?;
        if let Some(answer) = inquiry.and_then(|inquiry| inquiry.answer) {
            return Ok(answer);
        }
        if !app.signalled(&mut answers, deadline).await {
            return Err(Error::Unavailable("the computer did not answer in time".to_owned()));
        }
    }
}

pub(super) async fn online_computer(db: &mut Reader, room: &Room) -> Result<ComputerId> {
    let device = match &room.computer {
        Some(id) => Some(db.device(id).await?),
        None => None,
    };
    online(device)
}

pub(super) fn online(device: Option<Device>) -> Result<ComputerId> {
    let Some(device) = device else {
        return Err(Error::Unavailable(
            "no computer is paired; run `king-ai up`, or pair one in the page".to_owned(),
        ));
    };
    if !device.is_online() {
        let name = device.status.host_name;
        return Err(Error::Unavailable(format!(
            "the computer {name} is offline; run `king-ai agent computer` on it"
        )));
    }
    Ok(device.id)
}

pub(super) fn no_answer(answer: Answered) -> Error {
    match answer {
        Answered::Failed(cause) => Error::Conflict(cause),
        _ => Error::Conflict("the computer answered another question".to_owned()),
    }
}
