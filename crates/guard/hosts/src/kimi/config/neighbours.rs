//! Hook entries that Kimi rejects, and with them ours.

use serde_json::Value;

use super::document::Document;
use super::{GATE_TIMEOUT, GATES, Kimi, OBSERVED};

const KEYS: [&str; 4] = ["event", "command", "matcher", "timeout"];
#[rustfmt::skip]
const KIMI_CODE_EVENTS: [&str; 7] = [
    "Interrupt", "PermissionRequest", "PermissionResult", "SessionHeartbeat", "TaskStarted", "TurnStarted",
    "UserPromptQueued",
];

pub(super) fn obstacles(kimi: Kimi, document: &Document<'_>) -> Vec<String> {
    let outcome = match kimi {
        Kimi::Cli => "Kimi CLI will not start",
        Kimi::Code => "Kimi Code runs no hooks at all, the guard included,",
    };
    let describe = |(line, hook)| {
        Some(format!("The hook on line {line} {}. {outcome} until you correct it.", flaw(kimi, hook)?))
    };
    document.lines().zip(document.hooks()).filter_map(describe).collect()
}

fn flaw(kimi: Kimi, hook: &Value) -> Option<String> {
    let Some(hook) = hook.as_object() else { return Some("is not a table".to_owned()) };
    let is_strict = kimi == Kimi::Code;
    let is_event = |name: &str| {
        GATES.contains(&name) || OBSERVED.contains(&name) || (is_strict && KIMI_CODE_EVENTS.contains(&name))
    };
    let is_timeout = |value: &Value| match value.as_f64() {
        Some(seconds) => seconds.fract() == 0.0 && (1.0..=GATE_TIMEOUT.as_secs_f64()).contains(&seconds),
        None => !is_strict && value.is_string(),
    };

    if let Some(key) = ["event", "command"].into_iter().find(|key| !hook.contains_key(*key)) {
        return Some(format!("has no `{key}`"));
    }
    hook.iter().find_map(|(key, value)| match (key.as_str(), value.as_str()) {
        ("timeout", _) => (!is_timeout(value)).then(|| "has a `timeout` that is not 1 to 600".to_owned()),
        (key, _) if !KEYS.contains(&key) => is_strict.then(|| format!("has the unknown key {key:?}")),
        (key, None) => Some(format!("has a `{key}` that is not a string")),
        ("event", Some(name)) if !is_event(name) => Some(format!("has the unknown event {name:?}")),
        ("command", Some("")) if is_strict => Some("has an empty `command`".to_owned()),
        _ => None,
    })
}
