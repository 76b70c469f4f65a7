//! What only a computer can answer: diffs, reviews, triage and market alerts.

use std::time::Duration;

use kingsentry_messages::call::verbatim;
use kingsentry_messages::refusal as say;
use kingsentry_protocol::{
    Agent, Answer, Answered, Cause, ComputerId, ConversationId, Diff, Done, Message, Notice, Order, Question,
    RequestId, Triage, TriageVerdict,
};
use tokio::time::Instant;

use super::post::Draft;
use super::{App, ComputerCaller, Person, blockers, budget, review, summary, team_of};
use crate::api::GetDiff;
use crate::error::{Error, Result};
use crate::rules::conversation::{ConversationState, Wake};
use crate::rules::gate;
use crate::store::{PendingQuestion, Purpose, Reader, Topic, Writer};

const TRIAGE_TIME: Duration = Duration::from_secs(30);
const ANSWER_TIME: Duration = Duration::from_mins(1);
const MEASURE_TIME: Duration = Duration::from_secs(20);
/// For a push and a pull request.
const REVIEW_TIME: Duration = Duration::from_mins(5);
const TRIAGE_CONTEXT: u64 = 6;

pub(crate) async fn diff(app: App, person: Person, call: GetDiff) -> Result<Diff> {
    let id = RequestId::random()?;
    let mut db = app.store.write(&person.tenant).await?;
    let conversation = db.conversation(&call.conversation).await?;
    let question =
        Question::Diff { conversation: conversation.id.clone(), place: conversation.place.clone() };
    put(&mut db, &conversation, id.clone(), Purpose::Diff, question).await?;
    match answer_to(&app, db, &id).await? {
        Answered::Diff(diff) => Ok(diff),
        other => Err(no_answer(other)),
    }
}

/// The caller saves the conversation.
pub(super) async fn begin_triage(
    db: &mut Writer,
    conversation: &mut ConversationState,
    message: &Message,
) -> Result<()> {
    let number = message.number;
    conversation.in_triage.push(number);
    let Some(agent) = triager(db, conversation).await? else {
        return end_triage(db, conversation, number, None).await;
    };
    let purpose = Purpose::Triage { message: number, payer: Some(agent.id.clone()) };
    let earlier = db.messages(&conversation.id, number.saturating_sub(TRIAGE_CONTEXT)..=number - 1).await?;
    let earlier = earlier.into_iter().map(gate::outside_prompt).collect();
    let team = team_of(db, conversation).await?;
    let message = gate::outside_prompt(message.clone());
    let question = Question::Triage(Box::new(Triage { agent, team, earlier, message }));
    put(db, conversation, RequestId::random()?, purpose, question).await
}

/// The first of the team that has tokens left, if the computer can be asked.
async fn triager(db: &mut Reader, conversation: &ConversationState) -> Result<Option<Agent>> {
    let Ok(computer) = online_computer(db, conversation).await else { return Ok(None) };
    for agent in conversation.agents() {
        if budget::exhausted(db, &agent, &computer).await?.is_none() {
            return Ok(Some(db.agent(&agent).await?.agent));
        }
    }
    Ok(None)
}

pub(crate) async fn answer(app: App, caller: ComputerCaller, call: Answer) -> Result<Done> {
    let mut db = app.store.write(&caller.tenant).await?;
    let awaited = |asked: &PendingQuestion| asked.computer == caller.id && asked.answer.is_none();
    if let Some(asked) = db.question(&call.request).await?.filter(awaited) {
        follow_up(&mut db, &asked, Some(&call.answer)).await?;
        db.save_question(&PendingQuestion { answer: Some(call.answer), ..asked }).await?;
        db.commit().await?;
    }
    Ok(Done {})
}

pub(super) async fn expire(db: &mut Writer) -> Result<()> {
    for asked in db.take_overdue_questions().await?.iter().filter(|asked| asked.answer.is_none()) {
        // A merge that the person was told had no answer must not happen when the computer returns.
        db.drop_orders(&asked.computer, asked.order, asked.order).await?;
        follow_up(db, asked, None).await?;
    }
    Ok(())
}

async fn follow_up(db: &mut Writer, asked: &PendingQuestion, answer: Option<&Answered>) -> Result<()> {
    if let (Purpose::Measure | Purpose::Summary, Some(Answered::Measure(all))) = (&asked.purpose, answer) {
        summary::record(db, &asked.computer, all).await?;
    }
    if matches!(asked.purpose, Purpose::Summary) {
        summary::send(db).await?;
    }
    let Some(conversation) = &asked.conversation else { return Ok(()) };
    if let (Purpose::Triage { payer: Some(payer), .. }, Some(Answered::Triage(verdict))) =
        (&asked.purpose, answer)
        && verdict.usage.spent() > 0
        && db.find_agent(payer).await?.is_some()
    {
        budget::charge(db, payer, &asked.computer, conversation, verdict.usage).await?;
    }
    let mut conversation = db.conversation(conversation).await?;
    match (&asked.purpose, answer) {
        (Purpose::Triage { message, .. }, Some(Answered::Triage(verdict))) => {
            end_triage(db, &mut conversation, *message, Some(verdict)).await?;
        }
        (Purpose::Triage { message, .. }, _) => end_triage(db, &mut conversation, *message, None).await?,
        (Purpose::Merge { by } | Purpose::Review { by }, Some(answer)) => {
            review::record(db, &mut conversation, by, answer).await?;
        }
        (Purpose::Undo { agent, by }, Some(Answered::Undo(plan))) if plan.is_done => {
            super::undo::announce(db, &mut conversation, (agent, by), plan).await?;
        }
        _ => return Ok(()),
    }
    db.save_conversation(&conversation).await
}

/// Without a usable verdict, the lead takes the message.
async fn end_triage(
    db: &mut Writer,
    conversation: &mut ConversationState,
    number: u64,
    verdict: Option<&TriageVerdict>,
) -> Result<()> {
    let mut chosen = conversation.agents();
    // The person has pressed stop since.
    if conversation.in_triage.extract_if(.., |waiting| *waiting == number).count() == 0 {
        return Ok(());
    }
    match verdict {
        Some(verdict) if verdict.wake.is_empty() && !conversation.is_idle() => return Ok(()),
        Some(TriageVerdict { wake, reason, .. }) if wake.is_empty() => {
            return Draft::of(Notice::Unanswered { reason: reason.clone() })?
                .post(db, conversation)
                .await
                .map(drop);
        }
        Some(verdict) if chosen.iter().any(|agent| verdict.wake.contains(agent)) => {
            chosen.retain(|agent| verdict.wake.contains(agent));
        }
        _ => chosen.truncate(1),
    }
    for agent in &chosen {
        conversation.address(agent, number, Wake::by_person(Cause::Message, db.now));
    }
    Ok(())
}

pub(super) async fn put(
    db: &mut Writer,
    conversation: &ConversationState,
    id: RequestId,
    purpose: Purpose,
    question: Question,
) -> Result<()> {
    let computer = online_computer(db, conversation).await?;
    put_to(db, computer, Some(conversation.id.clone()), id, purpose, question).await
}

pub(super) async fn put_to(
    db: &mut Writer,
    computer: ComputerId,
    conversation: Option<ConversationId>,
    id: RequestId,
    purpose: Purpose,
    question: Question,
) -> Result<()> {
    let deadline = db.now + time_for(&purpose);
    let order = db.order(&computer, Order::Ask { request: id.clone(), question: Box::new(question) }).await?;
    db.save_question(&PendingQuestion { id, computer, order, conversation, purpose, deadline, answer: None })
        .await
}

fn time_for(purpose: &Purpose) -> Duration {
    match purpose {
        Purpose::Triage { .. } => TRIAGE_TIME,
        Purpose::Measure | Purpose::Summary => MEASURE_TIME,
        Purpose::Review { .. } => REVIEW_TIME,
        Purpose::Diff | Purpose::Losses | Purpose::Signals | Purpose::Merge { .. } | Purpose::Undo { .. } => {
            ANSWER_TIME
        }
    }
}

/// Commits, and waits.
pub(super) async fn answer_to(app: &App, mut db: Writer, id: &RequestId) -> Result<Answered> {
    let time = db.question(id).await?.map_or(ANSWER_TIME, |asked| time_for(&asked.purpose));
    let (tenant, deadline) = (db.tenant.clone(), Instant::now() + time);
    let mut answers = app.store.subscribe(Topic::answers(&tenant));
    db.commit().await?;
    loop {
        let asked = app.store.read(&tenant).await?.question(id).await?;
        if let Some(answer) = asked.and_then(|asked| asked.answer) {
            return Ok(answer);
        }
        if !app.signalled(&mut answers, deadline).await {
            return Err(Error::Unavailable(say::computer_silent()));
        }
    }
}

pub(super) async fn online_computer(db: &mut Reader, conversation: &ConversationState) -> Result<ComputerId> {
    Ok(blockers::computer_of(db, conversation).await??.id)
}

pub(super) fn no_answer(answer: Answered) -> Error {
    match answer {
        Answered::Failed(cause) => Error::Conflict(verbatim(cause)),
        Answered::Refused(refusal) => Error::Conflict(refusal.message()),
        _ => Error::Conflict(say::other_answer()),
    }
}
