//! Kimi's hook payloads as events.

use std::path::PathBuf;

use kingsentry_judge::Action;
use serde_json::{Value, json};

use super::history::History;
use super::{Kimi, is_current_code, output, tools};
use crate::event::{META, SESSION_TITLE};
use crate::payload::{Object, salvage_text, text};
use crate::{Event, EventKind, Host, Places};

const TOOL_GATE: &str = "PreToolUse";

pub(super) fn event(installed_for: Kimi, mut payload: Object, places: Places<'_>) -> Event {
    let kimi = sender(installed_for, &payload);
    let mut event = envelope(kimi, &payload);
    let mut meta = Object::new();

    if let Some(prompt) = payload.get_mut("prompt").filter(|prompt| !prompt.is_string()) {
        *prompt = output::text_of(prompt).into();
    }
    if kimi == Kimi::Cli
        && let Some(typed) = follow_history(&event, &payload, places)
    {
        payload.insert("prompt".into(), typed.into());
        meta.insert("prompt_source".into(), "history".into());
    }
    event.actions = actions(kimi, event.kind, &payload);
    if kimi == Kimi::Code && is_current_code(&payload) && event.kind == EventKind::ToolResult {
        event.result = text(&payload, "tool_output").map(|text| output::as_replacement(text).into());
    }
    if event.kind != EventKind::ToolCall && event.tool.is_some() {
        event.call = actions(kimi, EventKind::ToolCall, &payload);
    }
    event.payload = record(payload, event.tool.as_deref(), meta);
    event
}

pub(super) fn salvage(installed_for: Kimi, start: &str, cause: String) -> Event {
    let payload: Object = ["hook_event_name", "session_id", "cwd", "client_type", "tool_name"]
        .into_iter()
        .filter_map(|key| Some((key.to_owned(), salvage_text(start, key)?.into())))
        .collect();
    let mut event = envelope(sender(installed_for, &payload), &payload);
    let meta = Object::from_iter([("unreadable".to_owned(), json!(cause))]);
    if event.kind == EventKind::ToolCall {
        event.actions.push(Action::Unreadable { cause });
    }
    event.payload = record(payload, event.tool.as_deref(), meta);
    event
}

/// Kimi Code copies Kimi CLI's hooks when it takes over its settings.
fn sender(installed_for: Kimi, payload: &Object) -> Kimi {
    match text(payload, "client_type") {
        Some(client) if client.starts_with("kimi_code") => Kimi::Code,
        _ => installed_for,
    }
}

fn envelope(kimi: Kimi, payload: &Object) -> Event {
    // What does not say otherwise may be a tool call, and must not slip past as something else.
    let name = text(payload, "hook_event_name").unwrap_or(TOOL_GATE);
    Event {
        host: kimi.host(),
        kind: match name {
            TOOL_GATE => EventKind::ToolCall,
            "UserPromptSubmit" => EventKind::Prompt,
            "Stop" => EventKind::Stop,
            "PostToolUse" | "PostToolUseFailure" => EventKind::ToolResult,
            _ => EventKind::Lifecycle,
        },
        name: name.to_owned(),
        session: text(payload, "session_id").unwrap_or_default().to_owned(),
        directory: text(payload, "cwd").map(PathBuf::from),
        call_id: text(payload, "tool_call_id").map(str::to_owned),
        tool: text(payload, "tool_name").map(|name| tools::normalise(name).to_owned()),
        actions: Vec::new(),
        call: Vec::new(),
        result: None,
        payload: Value::Null,
    }
}

/// Keeps track of Kimi CLI's turns, and returns the typed text behind an empty prompt.
fn follow_history(event: &Event, payload: &Object, places: Places<'_>) -> Option<String> {
    if !matches!(event.kind, EventKind::Prompt | EventKind::Stop) {
        return None;
    }
    let history = History::of(text(payload, "cwd")?, &Host::KimiCli.folder(places.home), places.state);
    if event.kind == EventKind::Prompt && text(payload, "prompt").is_none() {
        return history.typed_prompt(&event.session);
    }
    history.note_turn(&event.session);
    None
}

fn actions(kimi: Kimi, kind: EventKind, payload: &Object) -> Vec<Action> {
    let action = match kind {
        EventKind::ToolCall => match text(payload, "tool_name") {
            Some(tool) => tools::action(kimi, tool, payload.get("tool_input").unwrap_or(&Value::Null)),
            None => Some(Action::Unreadable { cause: "the hook's input names no tool".to_owned() }),
        },
        EventKind::Prompt => text(payload, "prompt").map(|text| Action::Prompt { text: text.to_owned() }),
        EventKind::ToolResult => output::of_tool(kimi, payload).map(|text| Action::Output { text }),
        EventKind::Stop | EventKind::Lifecycle => None,
    };
    action.into_iter().collect()
}

fn record(mut payload: Object, tool: Option<&str>, mut meta: Object) -> Value {
    // A subagent's own words can repeat a secret file.
    payload.shift_remove("response");
    payload.shift_remove(SESSION_TITLE);
    if let Some(tool) = tool
        && let Some(raw) = payload.insert("tool_name".into(), tool.into())
    {
        payload.insert("kimi_tool_name".into(), raw.clone());
        meta.insert("raw_tool_name".into(), raw);
    }
    meta.insert("kimi_effect_capability".into(), "native_allow_block_only".into());
    payload.insert(META.into(), meta.into());
    payload.into()
}
