//! AHP events as the guard's own.

use std::path::PathBuf;

use kingsentry_judge::Action;
use kingsentry_scan::start_to_seal;
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};

use super::{AhpClient, tools};
use crate::payload::{Object, salvage_text, text};
use crate::{Event, EventKind, Host};

pub(super) const FRAMEWORK: &str = "source_framework";
/// What is worth recording from around the payload.
const ENVELOPE: [&str; 6] = [FRAMEWORK, "agent_id", "event_id", "trace_id", "event_subtype", "depth"];
const TOOL: [&str; 2] = ["tool", "tool_name"];
const ARGUMENTS: [&str; 3] = ["arguments", "args", "tool_input"];
const DIRECTORY: [&str; 3] = ["working_directory", "cwd", "workspace"];
const OUTPUT: [&str; 5] = ["result", "output", "tool_output", "tool_response", "error"];
/// They can repeat a secret file, out of reach of what keeps those out of the journal.
const ECHOES: [&str; 4] = ["recent_tools", "tool_calls", "system_prompt", "response_text"];

pub(super) fn event(mut members: Object) -> Event {
    let mut payload = match members.shift_remove("payload") {
        Some(Value::Object(payload)) => payload,
        _ => Object::new(),
    };
    let tool = first_text(&payload, &TOOL).or_else(|| text(&members, "tool_name")).map(str::to_owned);
    let mut event = envelope(&members, &payload, tool.as_deref());
    // The SDK repeats the prompt, in this form, before each request to the model.
    if event.kind == EventKind::Prompt
        && event.host == Host::Ahp(AhpClient::Sdk)
        && payload.contains_key("session_id")
    {
        (event.kind, event.name) = (EventKind::Lifecycle, "generate_start".to_owned());
        payload.shift_remove("prompt");
    }
    payload.retain(|name, _| !ECHOES.contains(&name.as_str()));

    event.actions = match (event.kind, tool.as_deref()) {
        (EventKind::ToolCall, tool) => call(tool, &mut payload),
        (EventKind::ToolResult | EventKind::Lifecycle, Some(tool)) => {
            let outputs = OUTPUT.iter().filter_map(|name| payload.shift_remove(*name)).collect();
            event.call = call(Some(tool), &mut payload);
            let output = result(tool, outputs, &mut payload);
            output.filter(|_| event.kind == EventKind::ToolResult).into_iter().collect()
        }
        (EventKind::Prompt, _) => text(&payload, "prompt")
            .map(|text| Action::Prompt { text: text.to_owned() })
            .into_iter()
            .collect(),
        _ => Vec::new(),
    };
    payload.shift_remove(FRAMEWORK);
    payload.extend(members.into_iter().filter(|(name, _)| ENVELOPE.contains(&name.as_str())));
    payload.extend(event.tool.as_deref().map(|tool| ("tool_name".to_owned(), tool.into())));
    event.payload = payload.into();
    event
}

pub(super) fn salvage(start: &str, cause: String) -> Event {
    let members: Object = ["event_type", "session_id"]
        .into_iter()
        .filter_map(|key| Some((key.to_owned(), salvage_text(start, key)?.into())))
        .collect();
    let mut event = envelope(&members, &Object::new(), None);
    event.payload = json!({ "unreadable": cause });
    if event.kind == EventKind::ToolCall {
        event.actions.push(Action::Unreadable { cause });
    }
    event
}

fn envelope(members: &Object, payload: &Object, tool: Option<&str>) -> Event {
    // What does not say otherwise may be a tool call, and must not slip past as something else.
    let name = text(members, "event_type").unwrap_or("pre_action");
    let kind = match name.replace(['_', '-'], "").to_lowercase().as_str() {
        "preaction" | "pretooluse" => EventKind::ToolCall,
        // Without a tool it describes the model's reply.
        "postaction" | "posttooluse" | "posttoolusefailure" if tool.is_some() => EventKind::ToolResult,
        "preprompt" | "userpromptsubmit" | "generatestart" => EventKind::Prompt,
        _ => EventKind::Lifecycle,
    };
    Event {
        host: Host::Ahp(sender(kind, members, payload)),
        kind,
        name: name.to_owned(),
        session: text(members, "session_id")
            .or_else(|| text(payload, "session_id"))
            .unwrap_or_default()
            .into(),
        directory: first_text(payload, &DIRECTORY).map(PathBuf::from),
        call_id: None,
        tool: tool.map(|tool| tools::normalise(tool).to_owned()),
        actions: Vec::new(),
        call: Vec::new(),
        result: None,
        payload: Value::Null,
    }
}

/// The SDK shakes hands under its library's name and another session's id, so only its events tell.
fn sender(kind: EventKind, members: &Object, payload: &Object) -> AhpClient {
    let has_statistics = members.get("context").is_some_and(|context| context.get("session_stats").is_some());
    let is_sdk = has_statistics && (kind != EventKind::ToolCall || payload.contains_key("recent_tools"));
    if is_sdk { AhpClient::Sdk } else { AhpClient::Any }
}

fn call(tool: Option<&str>, payload: &mut Object) -> Vec<Action> {
    let arguments = take_arguments(payload);
    let Some(tool) = tool else {
        return vec![Action::Unreadable { cause: "the event names no tool".to_owned() }];
    };
    let actions = tools::actions(tool, &arguments);
    record_arguments(tool, arguments, payload);
    actions
}

fn result(tool: &str, outputs: Vec<Value>, payload: &mut Object) -> Option<Action> {
    let mut texts = Vec::new();
    for output in outputs {
        let outcome = ["success", "exit_code", "duration_ms"].map(|name| Some((name, output.get(name)?)));
        payload.extend(outcome.into_iter().flatten().map(|(name, value)| (name.to_owned(), value.clone())));
        collect_texts(output, &mut texts);
    }
    let text = texts.join("\n");
    // A batch or a script may have read any file, so their output is only scanned.
    if !matches!(tool, tools::BATCH | tools::SCRIPT) {
        payload.insert("tool_output".to_owned(), start_to_seal(&text).into());
    }
    (!text.is_empty()).then_some(Action::Output { text })
}

fn collect_texts(value: Value, texts: &mut Vec<String>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Array(parts) => parts.into_iter().for_each(|part| collect_texts(part, texts)),
        Value::Object(parts) => parts.into_values().for_each(|part| collect_texts(part, texts)),
        _ => {}
    }
}

/// The arguments may also stand in the payload itself, or partly there.
fn take_arguments(payload: &mut Object) -> Value {
    let nested: Vec<_> = ARGUMENTS.iter().filter_map(|name| payload.shift_remove(*name)).collect();
    let (own, mut loose): (Object, Object) = std::mem::take(payload).into_iter().partition(|(name, _)| {
        TOOL.contains(&name.as_str()) || DIRECTORY.contains(&name.as_str()) || name == "session_id"
    });
    *payload = own;
    match nested.into_iter().find(|arguments| !arguments.is_null()) {
        Some(Value::Object(arguments)) => {
            // Anything else may differ between a call and its result or retry, which must match.
            loose.retain(|name, _| name == "command");
            loose.extend(arguments);
        }
        Some(other) => return other,
        None => {}
    }
    loose.into()
}

/// Under the names that the journal has for every host.
fn record_arguments(tool: &str, mut arguments: Value, payload: &mut Object) {
    if tool == tools::BATCH {
        // Its calls show as effects. The digest ties an approval, and the result, to exactly these.
        let digest = Sha256::digest(arguments.to_string());
        let calls = arguments.get("invocations").and_then(Value::as_array).into_iter().flatten();
        let tools: Vec<_> = calls.filter_map(|call| call.get("tool")).collect();
        arguments = json!({ "tools": tools, "digest": format!("{digest:x}") });
    }
    if let Some(arguments) = arguments.as_object_mut()
        && let Some(path) = arguments.shift_remove("file_path")
    {
        arguments.insert("path".to_owned(), path);
    }
    payload.insert("tool_input".to_owned(), arguments);
}

fn first_text<'a>(object: &'a Object, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| text(object, name))
}
