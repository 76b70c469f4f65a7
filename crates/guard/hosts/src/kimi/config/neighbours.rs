//! Hook entries that Kimi rejects, and with them ours.

use kingsentry_messages::{Message, hooks as say};
use serde_json::Value;

use super::document::Document;
use super::{GATE_TIMEOUT, GATES, Kimi, OBSERVED};

const KEYS: [&str; 4] = ["event", "command", "matcher", "timeout"];
#[rustfmt::skip]
const KIMI_CODE_EVENTS: [&str; 7] = [
    "Interrupt", "PermissionRequest", "PermissionResult", "SessionHeartbeat", "TaskStarted", "TurnStarted",
    "UserPromptQueued",
];

pub(super) fn obstacles(kimi: Kimi, document: &Document<'_>) -> Vec<Message> {
    let describe = |(line, hook): (usize, _)| {
        flaw(kimi, hook).map(|flaw| match kimi {
            Kimi::Cli => say::stops_kimi_cli(line, flaw),
            Kimi::Code => say::stops_kimi_code(line, flaw),
        })
    };
    document.lines().zip(document.hooks()).filter_map(describe).collect()
}

fn flaw(kimi: Kimi, hook: &Value) -> Option<Message> {
    let Some(hook) = hook.as_object() else { return Some(say::not_a_table()) };
    let is_strict = kimi == Kimi::Code;
    let is_event = |name: &str| {
        GATES.contains(&name) || OBSERVED.contains(&name) || (is_strict && KIMI_CODE_EVENTS.contains(&name))
    };
    let is_timeout = |value: &Value| match value.as_f64() {
        Some(seconds) => seconds.fract() == 0.0 && (1.0..=GATE_TIMEOUT.as_secs_f64()).contains(&seconds),
        None => !is_strict && value.is_string(),
    };

    if let Some(key) = ["event", "command"].into_iter().find(|key| !hook.contains_key(*key)) {
        return Some(say::lacks_key(key));
    }
    hook.iter().find_map(|(key, value)| match (key.as_str(), value.as_str()) {
        ("timeout", _) => (!is_timeout(value)).then(say::bad_timeout),
        (key, _) if !KEYS.contains(&key) => is_strict.then(|| say::unknown_key(format!("{key:?}"))),
        (key, None) => Some(say::not_a_string(key)),
        ("event", Some(name)) if !is_event(name) => Some(say::unknown_event(format!("{name:?}"))),
        ("command", Some("")) if is_strict => Some(say::empty_command()),
        _ => None,
    })
}
