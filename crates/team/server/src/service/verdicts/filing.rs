//! From a turn's events to verdicts. A call has one, however many events tell of it.

use kingsentry_messages::Message;
use kingsentry_protocol::{Ask, Ruling, Translations, TurnEvent};

use crate::api::{Run, RunEvent, VerdictEntry, VerdictKind};
use crate::error::Result;
use crate::store::Writer;

/// As much as the guard's journal keeps.
const MAX_TEXT_BYTES: usize = 4096;
const MAX_NAME_BYTES: usize = 200;
const MAX_RULES: usize = 32;

/// The run's events up to this one, and the card of an ask, must have been saved.
pub(in crate::service) async fn file(db: &mut Writer, run: &Run, event: &RunEvent) -> Result<()> {
    match &event.event {
        TurnEvent::ApprovalAsked { ask } => file_ask(db, run, event, ask).await,
        TurnEvent::Judged { ruling } => {
            let Ruling { tool, input, verdict, reason, zh, rules, code, .. } = ruling;
            let reason = reason.as_deref().map(|reason| zh.message(reason));
            let entry = entry(run, event, (*verdict).into(), (tool, input), reason, rules);
            let asks =
                if code.is_some() { db.asks_in(&run.conversation, event.at).await? } else { Vec::new() };
            let ask = asks.iter().find(|ask| ask.code == *code);
            db.save_verdict(&following(ask, entry)).await
        }
        _ => Ok(()),
    }
}

async fn file_ask(db: &mut Writer, run: &Run, event: &RunEvent, ask: &Ask) -> Result<()> {
    let cards = db.cards_of(&run.id).await?.into_iter().filter(|card| card.ask.code == ask.code);
    let entry = VerdictEntry {
        code: Some(cut(&ask.code, MAX_NAME_BYTES)),
        card: cards.max_by_key(|card| card.asked_at).map(|card| card.id),
        ..entry(
            run,
            event,
            VerdictKind::Asked,
            (&ask.tool, &ask.input),
            Some(ask.zh.message(&ask.reason)),
            &ask.rules,
        )
    };
    db.save_verdict(&entry).await
}

/// The end of a call takes the place of its ask. A retry is a verdict of its own, on the same card.
fn following(ask: Option<&VerdictEntry>, entry: VerdictEntry) -> VerdictEntry {
    match ask.cloned() {
        Some(ask) if ask.kind == VerdictKind::Asked && ask.run == entry.run => {
            VerdictEntry { kind: entry.kind, ..ask }
        }
        Some(VerdictEntry { code, card, rules, .. }) => VerdictEntry { rules, code, card, ..entry },
        None => entry,
    }
}

fn entry(
    run: &Run,
    event: &RunEvent,
    kind: VerdictKind,
    (tool, input): (&str, &str),
    reason: Option<Message>,
    rules: &[String],
) -> VerdictEntry {
    let mut zh = Translations::default();
    let reason = reason
        .map(|reason| zh.add(&Message::in_each(|language| cut(&reason.render(language), MAX_TEXT_BYTES))));
    VerdictEntry {
        // Padded, so that the verdicts of one report sort as they came.
        id: format!("{}.{:010}", run.id, event.number),
        at: event.at,
        kind,
        computer: run.computer.clone(),
        agent: run.agent.clone(),
        conversation: run.conversation.clone(),
        run: run.id.clone(),
        after_message: run.after_message,
        tool: cut(tool, MAX_NAME_BYTES),
        input: cut(input, MAX_TEXT_BYTES),
        reason,
        zh,
        rules: rules.iter().take(MAX_RULES).map(|rule| cut(rule, MAX_NAME_BYTES)).collect(),
        code: None,
        card: None,
        settled: None,
    }
}

fn cut(text: &str, most: usize) -> String {
    let (start, rest) = text.split_at(text.floor_char_boundary(most));
    if rest.is_empty() { start.to_owned() } else { format!("{start}…") }
}
