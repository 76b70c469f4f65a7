//! Approval cards.

use jiff::SignedDuration;
use kingsentry_messages::refusal as say;
use kingsentry_protocol::{
    AnswerReported, Answered, Ask, CallPreview, CardId, Cause, Decision, Done, Notice, Order, Question,
    ReportAnswer, RequestId, RunId, Settle,
};

use super::post::Draft;
use super::{App, ComputerCaller, Person, questions};
use crate::api::{Card, GetLosses, Run, Settlement};
use crate::error::{Error, Result, limit};
use crate::rules::conversation::Wake;
use crate::rules::gate;
use crate::store::{Purpose, Writer};

const MAX_REASON_BYTES: usize = 2000;
const MAX_NAME_BYTES: usize = 200;
/// An answer this close to the end of a hold may reach the computer too late.
const LAST_MOMENT: SignedDuration = SignedDuration::from_secs(2);

pub(super) async fn raise(db: &mut Writer, run: &Run, ask: Ask) -> Result<()> {
    let is_same = |card: &Card| card.conversation == run.conversation && card.ask.code == ask.code;
    let open = db.open_cards().await?.into_iter().find(is_same);
    let card = Card {
        id: open.map_or_else(CardId::random, |card| Ok(card.id))?,
        conversation: run.conversation.clone(),
        run: run.id.clone(),
        agent: run.agent.clone(),
        asked_at: db.now,
        ask,
        settled: None,
    };
    db.save_card(&card).await
}

/// The run's call with this code, or all of its calls, no longer wait.
pub(super) async fn end_holds(db: &mut Writer, run: &RunId, code: Option<&str>) -> Result<()> {
    for mut card in db.cards_of(run).await? {
        if code.is_none_or(|code| code == card.ask.code) && card.ask.held_until.take().is_some() {
            db.save_card(&card).await?;
        }
    }
    Ok(())
}

pub(crate) async fn settle(app: App, person: Person, call: Settle) -> Result<Done> {
    let Settle { card, decision, reason } = call;
    limit(say::reason(), reason.as_deref().unwrap_or_default(), MAX_REASON_BYTES)?;
    let reason = reason.as_deref().map(str::trim).filter(|note| !note.is_empty()).map(gate::masked);
    let mut db = app.store.write(&person.tenant).await?;
    let card = db.card(&card).await?;
    match &card.settled {
        Some(earlier) if earlier.decision == decision => return Ok(Done {}),
        Some(earlier) => {
            return Err(Error::Conflict(say::card_answered(&earlier.by)));
        }
        None if card.ask.expires_at <= db.now => {
            return Err(Error::Conflict(say::card_expired()));
        }
        None if decision == Decision::AlwaysAllow && !card.ask.can_always_allow => {
            return Err(Error::Invalid(say::only_once()));
        }
        None => {}
    }

    let by = person.name;
    let computer = db.lease(&card.run).await?.run.computer;
    let order =
        Order::Decide { code: card.ask.code.clone(), decision, reason: reason.clone(), by: by.clone() };
    // A card outlasts a computer that was removed, and still has to be closed.
    if db.find_computer(&computer).await?.is_some() {
        db.order(&computer, order).await?;
    }
    let is_held = card.ask.held_until.is_some_and(|until| db.now + LAST_MOMENT < until);
    let settlement = Settlement { decision, reason, by, at: db.now };
    close(&mut db, card, settlement, is_held).await?;
    db.commit().await?;
    Ok(Done {})
}

pub(crate) async fn report_answer(
    app: App,
    caller: ComputerCaller,
    call: ReportAnswer,
) -> Result<AnswerReported> {
    let ReportAnswer { run, code, decision, reason, by, was_held } = call;
    limit(say::name(), &by, MAX_NAME_BYTES)?;
    let reason = reason.map(|note| gate::masked(note.split_at(note.floor_char_boundary(MAX_REASON_BYTES)).0));
    let mut db = app.store.write(&caller.tenant).await?;
    // An agent may have asked the same in several conversations.
    let mut cards = db.open_cards().await?;
    cards.retain(|card| card.run != run);
    cards.extend(db.cards_of(&run).await?);
    let mut has_card = false;
    for mut card in cards.into_iter().filter(|card| card.ask.code == code) {
        if db.lease(&card.run).await?.run.computer != caller.id {
            continue;
        }
        let is_held = was_held && card.run == run;
        has_card |= card.run == run;
        match (decision, card.settled.as_ref().map(|earlier| earlier.decision)) {
            (None, Some(_)) => {}
            (None, None) => {
                card.ask.expires_at = db.now.min(card.ask.expires_at);
                db.save_card(&card).await?;
            }
            // The card's own answer has come back, and its agent has been told.
            (Some(now), Some(earlier)) if (now == Decision::Refuse) == (earlier == Decision::Refuse) => {}
            (Some(decision), _) => {
                let settlement =
                    Settlement { decision, reason: reason.clone(), by: gate::masked(&by), at: db.now };
                close(&mut db, card, settlement, is_held).await?;
            }
        }
    }
    db.commit().await?;
    Ok(AnswerReported { has_card })
}

pub(crate) async fn losses(app: App, person: Person, call: GetLosses) -> Result<CallPreview> {
    let id = RequestId::random()?;
    let mut db = app.store.write(&person.tenant).await?;
    let card = db.card(&call.card).await?;
    let conversation = db.conversation(&card.conversation).await?;
    let question = Question::Losses { code: card.ask.code };
    questions::put(&mut db, &conversation, id.clone(), Purpose::Losses, question).await?;
    match questions::answer_to(&app, db, &id).await? {
        Answered::Losses(preview) => Ok(*preview),
        other => Err(questions::no_answer(other)),
    }
}

/// Records the answer, and wakes the agent if it has something to hear.
async fn close(db: &mut Writer, mut card: Card, settlement: Settlement, is_held: bool) -> Result<()> {
    let Settlement { decision, reason, by, .. } = settlement.clone();
    if decision != Decision::Refuse && !is_held {
        let text = format!(
            "{by} approved this {}. If it was refused, make exactly the same call again.",
            call_of(&card.ask)
        );
        let notice = Draft::notice(
            Notice::Approved { card: card.id.clone(), by: by.clone() },
            quoting(&text, &card.ask),
        )?;
        tell_agent(db, &card, &by, notice, Cause::Approval).await?;
    }
    // The guard gives the agent only the note of a refusal, and only while the call waits.
    if let Some(note) = reason.filter(|_| decision != Decision::Refuse || !is_held) {
        let answer = if decision == Decision::Refuse { "refused" } else { "approved" };
        let text = quoting(&format!("{by} {answer} this {}.", call_of(&card.ask)), &card.ask);
        let text = format!("{text}\n\nTheir note: {note}");
        let notice = Draft::notice(Notice::CardNote { card: card.id.clone(), by: by.clone(), note }, text)?;
        tell_agent(db, &card, &by, notice, Cause::Message).await?;
    }
    card.settled = Some(settlement);
    db.save_card(&card).await
}

async fn tell_agent(db: &mut Writer, card: &Card, by: &str, notice: Draft, cause: Cause) -> Result<()> {
    let mut conversation = db.conversation(&card.conversation).await?;
    conversation.resume(by, db.now);
    let wake = Wake::by_person(cause, db.now);
    notice.post_to(db, &mut conversation, vec![card.agent.clone()], wake).await?;
    db.save_conversation(&conversation).await
}

fn call_of(ask: &Ask) -> String {
    format!("{} call in {}", ask.tool, ask.directory)
}

fn quoting(text: &str, ask: &Ask) -> String {
    let quoted: Vec<_> = ask.input.lines().map(|line| format!("    {line}")).collect();
    format!("{text}\n\n{}", quoted.join("\n"))
}
