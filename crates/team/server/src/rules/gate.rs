//! What may reach a model.
//!
//! Secrets are masked before anything is stored, so no route can carry one, and none makes the guard
//! refuse a prompt. They are masked again on the way to a model, for what an earlier release stored.
//!
//! Whether other text is safe is for the guard on each computer to say, by its owner's policy. It sees
//! only prompts, so text that it might refuse goes to a model in a prompt or not at all.

use std::collections::BTreeSet;

use kingsentry_protocol::{Message, Task, Withheld};
use kingsentry_scan::{ConcernKind, find_secrets, mask_secrets, scan_prompt};
use serde_json::Value;

const KEPT_BY_THE_GUARD: &str = "[The guard keeps this text from models.]";

pub(crate) fn masked(text: &str) -> String {
    mask_secrets(text).into_owned()
}

/// Masks the secrets in `text`, and returns their kinds.
pub(crate) fn mask(text: &mut String) -> Vec<String> {
    let kinds: BTreeSet<_> = find_secrets(text).iter().map(|secret| secret.kind.to_owned()).collect();
    if !kinds.is_empty() {
        *text = masked(text);
    }
    kinds.into_iter().collect()
}

/// As [`mask`], for a text file. Bytes that are not UTF-8 stay as they are.
pub(crate) fn mask_file(content: &mut Vec<u8>) -> Vec<String> {
    let (mut clean, mut kinds) = (Vec::with_capacity(content.len()), BTreeSet::new());
    for chunk in content.utf8_chunks() {
        let mut text = chunk.valid().to_owned();
        kinds.extend(mask(&mut text));
        clean.extend_from_slice(text.as_bytes());
        clean.extend_from_slice(chunk.invalid());
    }
    *content = clean;
    kinds.into_iter().collect()
}

pub(crate) fn mask_data(data: &mut Value) {
    match data {
        Value::String(text) => *text = masked(text),
        Value::Array(items) => items.iter_mut().for_each(mask_data),
        Value::Object(fields) => fields.values_mut().for_each(mask_data),
        _ => {}
    }
}

pub(crate) fn mask_task(task: &mut Task) {
    for text in texts_of(task) {
        *text = masked(text);
    }
}

/// Whether the guard might refuse a prompt for this text, apart from its secrets.
pub(crate) fn is_suspect(text: &str) -> bool {
    scan_prompt(text).iter().any(|concern| concern.kind != ConcernKind::Secret)
}

/// A message as a turn's prompt has it, if that has it at all.
pub(crate) fn in_prompt(message: Message) -> Option<Message> {
    message.withheld.is_none().then(|| Message { text: masked(&message.text), data: None, ..message })
}

/// A message as an agent's own commands, and triage, show it.
pub(crate) fn outside_prompt(message: Message) -> Message {
    let stand_in = match message.withheld {
        Some(Withheld::Deleted { .. }) => "[This message was deleted.]",
        Some(Withheld::Stopped) => "[This message was withdrawn before any agent read it.]",
        Some(Withheld::Guard) => KEPT_BY_THE_GUARD,
        None if is_suspect(&message.text) => KEPT_BY_THE_GUARD,
        None => return Message { text: masked(&message.text), data: None, ..message },
    };
    Message { text: stand_in.to_owned(), data: None, attachments: Vec::new(), ..message }
}

/// An open task is in each of its owner's prompts, so the guard's objection to one would refuse them all.
pub(crate) fn task_for_model(mut task: Task) -> Task {
    for text in texts_of(&mut task) {
        *text = if is_suspect(text) { KEPT_BY_THE_GUARD.to_owned() } else { masked(text) };
    }
    task
}

fn texts_of(task: &mut Task) -> impl Iterator<Item = &mut String> {
    [&mut task.title, &mut task.description].into_iter().chain(&mut task.note).chain(&mut task.acceptance)
}
