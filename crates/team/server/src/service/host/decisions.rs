//! Cards that only a logged-in person can answer.

use jiff::SignedDuration;
use kingsentry_messages::refusal as say;
use kingsentry_protocol::host::{
    DecisionAdvice, DecisionAnswer, HeldCommand, HostAction, HumanDecision, ItemChange, ItemId, Permission,
};
use kingsentry_protocol::{CardId, Cause, ConversationId, Done, Notice};
use serde_json::{Value, json};

use super::{Asker, runs, workflow};
use crate::api::{AnswerDecision, Decisions, GetDecisions};
use crate::error::{Error, Result, limit, require};
use crate::rules::conversation::Wake;
use crate::rules::gate;
use crate::service::post::Draft;
use crate::service::{App, Person};
use crate::store::{Reader, Writer, sha256};

const TIME_TO_ANSWER: SignedDuration = SignedDuration::from_hours(7 * 24);
const TIME_TO_USE: SignedDuration = SignedDuration::from_hours(24);
const MAX_OPEN: usize = 100;
const MAX_ADVICE: usize = 20;
const MAX_TITLE_BYTES: usize = 1000;
/// A card shows all that it would admit.
const MAX_SHOWN_BYTES: usize = 128 << 10;
const MAX_NOTE_BYTES: usize = 2000;

/// What a card is about.
pub(super) struct Subject {
    pub(super) conversation: Option<ConversationId>,
    pub(super) title: String,
    pub(super) detail: String,
}

pub(crate) async fn list(app: App, person: Person, _: GetDecisions) -> Result<Decisions> {
    Ok(Decisions { decisions: app.store.read(&person.tenant).await?.decisions().await? })
}

/// The first answer stands.
pub(crate) async fn answer(app: App, person: Person, call: AnswerDecision) -> Result<Done> {
    let AnswerDecision { card, approved, note } = call;
    limit(say::note(), note.as_deref().unwrap_or_default(), MAX_NOTE_BYTES)?;
    let mut db = app.store.write(&person.tenant).await?;
    let mut decision = db.decision(&card).await?;
    if decision.answer.as_ref().is_some_and(|earlier| earlier.approved == approved) {
        return Ok(Done {});
    }
    check_open(&db, &decision)?;
    let answer =
        DecisionAnswer { approved, by: person.name, note: note.as_deref().map(gate::masked), at: db.now };
    wake_asker(&mut db, &decision, &answer).await?;
    (decision.answer, decision.expires_at) = (Some(answer), db.now + TIME_TO_USE);
    db.save_decision(&decision).await?;
    db.commit().await?;
    Ok(Done {})
}

/// The card for exactly this action of this asker, which is raised if there is none. An answer on it is
/// used up.
pub(super) async fn consult(
    db: &mut Writer,
    asker: &Asker,
    permission: Permission,
    action: &HostAction,
) -> Result<HumanDecision> {
    let own = asker.turn.as_ref().map(|(_, conversation)| conversation.id.clone());
    let plain = |title: String| Subject { conversation: own.clone(), title, detail: String::new() };
    let (name, subject, input) = match action {
        HostAction::Local { command, input, .. } => {
            (command.as_str(), plain(format!("Run {command}")), input.clone())
        }
        HostAction::Start(launch) => {
            runs::check_unstarted(db, &launch.key).await?;
            let title = format!("Start the run request {}", launch.key.id);
            ("execute-run", Subject { detail: launch.spec.goal.clone(), ..plain(title) }, json!(launch))
        }
        HostAction::Stop(run) => {
            ("cancel-run", plain(format!("Cancel the run request {}", run.id)), json!(run))
        }
        HostAction::Create(item) => {
            let conversation = workflow::open_board(db, asker, item.conversation.as_deref()).await?;
            let subject =
                Subject { conversation: Some(conversation.id), ..plain("Add a workflow item".to_owned()) };
            ("workflow-create", subject, json!(item))
        }
        HostAction::Update(change) => {
            ("workflow-update", workflow::subject_of(db, asker, change).await?, json!(change))
        }
        HostAction::List(filter) => ("workflow-list", plain("List the workflow".to_owned()), json!(filter)),
        HostAction::Usage => ("usage", plain("Show the use of tokens".to_owned()), json!({})),
    };
    let digest = sha256(json!([asker.identity(), asker.role(), subject.conversation, action]).to_string());
    let Some(mut decision) = db.decision_on(&digest).await? else {
        let command = HeldCommand { name: name.to_owned(), input: shown(input), permission };
        limit(say::input(), &command.input, MAX_SHOWN_BYTES)?;
        return raise(db, asker, subject, Some(command), &digest).await;
    };
    if decision.answer.is_some() {
        decision.is_used = true;
        db.save_decision(&decision).await?;
    }
    Ok(decision)
}

/// Asking again while the question is open gives the same card.
pub(super) async fn ask(db: &mut Writer, asker: &Asker, subject: Subject) -> Result<HumanDecision> {
    let digest =
        sha256(json!([asker.identity(), subject.conversation, subject.title, subject.detail]).to_string());
    match db.decision_on(&digest).await? {
        Some(open) => Ok(open),
        None => raise(db, asker, subject, None, &digest).await,
    }
}

/// The open card that `change` tries to settle, which no role can.
pub(super) async fn reserved(
    db: &mut Reader,
    asker: &Asker,
    change: &ItemChange,
) -> Result<Option<HumanDecision>> {
    match (&change.id, change.status) {
        (ItemId::Decision(card), Some(_)) => open_to(db, asker, card).await.map(Some),
        _ => Ok(None),
    }
}

pub(super) async fn advise(
    db: &mut Writer,
    asker: &Asker,
    card: &CardId,
    text: String,
) -> Result<HumanDecision> {
    require(say::note(), &text, MAX_NOTE_BYTES)?;
    let mut decision = open_to(db, asker, card).await?;
    if decision.advice.len() >= MAX_ADVICE {
        return Err(Error::Conflict(say::too_many_notes(MAX_ADVICE)));
    }
    decision.advice.push(DecisionAdvice { by: asker.name.clone(), text: gate::masked(&text) });
    db.save_decision(&decision).await?;
    Ok(decision)
}

/// An agent sees only those of its conversation.
async fn open_to(db: &mut Reader, asker: &Asker, card: &CardId) -> Result<HumanDecision> {
    let decision = db.decision(card).await?;
    if asker
        .turn
        .as_ref()
        .is_some_and(|(_, conversation)| decision.conversation.as_ref() != Some(&conversation.id))
    {
        return Err(Error::NotFound(say::card_here(card)));
    }
    check_open(db, &decision)?;
    Ok(decision)
}

fn check_open(db: &Reader, decision: &HumanDecision) -> Result<()> {
    match &decision.answer {
        Some(earlier) => Err(Error::Conflict(say::card_answered(&earlier.by))),
        None if decision.is_open(db.now) => Ok(()),
        None => Err(Error::Conflict(say::decision_expired())),
    }
}

async fn raise(
    db: &mut Writer,
    asker: &Asker,
    subject: Subject,
    command: Option<HeldCommand>,
    digest: &str,
) -> Result<HumanDecision> {
    let Subject { conversation, title, detail } = subject;
    require(say::title(), &title, MAX_TITLE_BYTES)?;
    limit(say::detail(), &detail, MAX_SHOWN_BYTES)?;
    let now = db.now;
    if db.decisions().await?.iter().filter(|decision| decision.is_open(now)).count() >= MAX_OPEN {
        return Err(Error::Conflict(say::too_many_decisions(MAX_OPEN)));
    }
    let decision = HumanDecision {
        id: format!("{}{:.12}", ItemId::DECISION_PREFIX, CardId::random()?).parse()?,
        conversation,
        asker: asker.name.clone(),
        agent: asker.agent().map(|agent| agent.id.clone()),
        role: asker.role().map(str::to_owned),
        title: gate::masked(&title),
        detail: gate::masked(&detail),
        command,
        advice: Vec::new(),
        asked_at: now,
        expires_at: now + TIME_TO_ANSWER,
        answer: None,
        is_used: false,
    };
    db.add_decision(&decision, digest).await?;
    Ok(decision)
}

/// Without the fields that were not given.
fn shown(mut input: Value) -> String {
    if let Some(fields) = input.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    gate::masked(&format!("{input:#}"))
}

async fn wake_asker(db: &mut Writer, decision: &HumanDecision, answer: &DecisionAnswer) -> Result<()> {
    let Some((agent, conversation)) = decision.agent.as_ref().zip(decision.conversation.as_ref()) else {
        return Ok(());
    };
    let DecisionAnswer { approved, by, note, .. } = answer;
    let admitted = decision.command.as_ref().filter(|_| *approved);
    let paragraphs = [
        Some(format!(
            "{by} {} {}: {}",
            if *approved { "approved" } else { "refused" },
            decision.id,
            decision.title
        )),
        note.as_ref().map(|note| format!("Their note: {note}")),
        admitted.map(|command| {
            format!("Run your `king-ai host` command ({}) again, unchanged. It passes once.", command.name)
        }),
    ];
    let text = paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    let notice = Notice::Decided { card: decision.id.clone(), by: by.clone(), approved: *approved };
    let wake = Wake::by_person(if admitted.is_some() { Cause::Approval } else { Cause::Message }, db.now);

    let mut conversation = db.conversation(conversation).await?;
    conversation.resume(by, db.now);
    Draft::notice(notice, text)?.post_to(db, &mut conversation, vec![agent.clone()], wake).await?;
    db.save_conversation(&conversation).await
}
