//! A dialect's payloads as events.

use std::path::PathBuf;

use kingsentry_judge::Action;
use kingsentry_scan::start_to_seal;
use serde_json::Value;

use super::tools::Tool;
use super::{Dialect, output};
use crate::arguments::Arguments;
use crate::event::{META, SESSION_TITLE, SHELL};
use crate::payload::{Object, salvage_text, text};
use crate::{Event, EventKind};

pub(crate) const INPUT: &str = "tool_input";
/// The model's own words can repeat a secret file, and a server's arguments can hold its key.
const UNRECORDED: [&str; 4] = [SESSION_TITLE, "last_assistant_message", "prompt_response", "mcp_context"];

impl Dialect {
    pub(crate) fn event(&self, mut payload: Object) -> Event {
        let mut event = self.envelope(&payload);
        let name = text(&payload, "tool_name").map(str::to_owned);
        let tool = name.as_deref().and_then(self.tool);

        let response = payload.shift_remove("tool_response");
        event.actions = match event.kind {
            EventKind::ToolCall => call(name.as_deref(), tool, payload.get(INPUT).unwrap_or(&Value::Null)),
            EventKind::Prompt => {
                Vec::from_iter(text(&payload, "prompt").map(|text| Action::Prompt { text: text.into() }))
            }
            EventKind::ToolResult => result(tool, response.as_ref(), &mut payload).into_iter().collect(),
            EventKind::Stop | EventKind::Lifecycle => Vec::new(),
        };
        if event.output().is_some() && self.host.adapter().replacing().is_some() {
            event.result = response;
        }
        if let Some(input) = payload.get(INPUT).filter(|_| event.kind != EventKind::ToolCall) {
            event.call = call(name.as_deref(), tool, input);
        }
        if let (Some(tool), Some(input)) = (tool, payload.get_mut(INPUT)) {
            tool.rename(input);
        }
        payload.retain(|key, _| !UNRECORDED.contains(&key.as_str()));
        record(&mut event, payload);
        event
    }

    pub(crate) fn salvage(&self, start: &str, cause: String) -> Event {
        let payload: Object = ["hook_event_name", "session_id", "cwd", "tool_name"]
            .into_iter()
            .filter_map(|key| Some((key.to_owned(), salvage_text(start, key)?.into())))
            .collect();
        let mut event = self.envelope(&payload);
        record(&mut event, payload);
        event.annotate("unreadable", cause.as_str());
        if event.kind == EventKind::ToolCall {
            event.actions.push(Action::Unreadable { cause });
        }
        event
    }

    fn envelope(&self, payload: &Object) -> Event {
        // What does not say otherwise may be a tool call, and must not slip past as something else.
        let name = text(payload, "hook_event_name").unwrap_or(self.gates.tool);
        let is_shell = |name| matches!((self.tool)(name), Some(Tool::Shell { .. }));
        Event {
            host: self.host,
            kind: match name {
                _ if name == self.gates.tool || Some(name) == self.gates.skill => EventKind::ToolCall,
                _ if name == self.gates.prompt => EventKind::Prompt,
                _ if name == self.gates.stop => EventKind::Stop,
                _ if self.results.contains(&name) => EventKind::ToolResult,
                _ => EventKind::Lifecycle,
            },
            name: name.to_owned(),
            session: text(payload, "session_id").unwrap_or_default().to_owned(),
            directory: text(payload, "cwd").map(PathBuf::from),
            call_id: text(payload, "tool_use_id").map(str::to_owned),
            tool: text(payload, "tool_name").map(|name| if is_shell(name) { SHELL } else { name }.to_owned()),
            actions: Vec::new(),
            call: Vec::new(),
            result: None,
            payload: Value::Null,
        }
    }
}

fn call(name: Option<&str>, tool: Option<Tool>, input: &Value) -> Vec<Action> {
    let unreadable = |cause| vec![Action::Unreadable { cause }];
    match (name, tool) {
        (None, _) => unreadable("the hook's input names no tool".to_owned()),
        (Some(name), None | Some(Tool::ByName)) => {
            vec![Action::Tool { name: name.to_owned(), arguments: input.clone() }]
        }
        (Some(name), Some(tool)) => tool
            .actions(Arguments(input))
            .unwrap_or_else(|error| unreadable(format!("{name} was called, but {error}"))),
    }
}

/// Also puts the start of the result's text where every record has it.
fn result(tool: Option<Tool>, response: Option<&Value>, payload: &mut Object) -> Option<Action> {
    let text = match (tool, response) {
        // These return the file as it was and as it is, which the model does not get.
        (Some(Tool::Write | Tool::Edit | Tool::Change { .. }), Some(_)) => return None,
        (_, Some(response)) => {
            let text = output::text_of(response, tool.is_some());
            payload.insert("tool_output".into(), start_to_seal(&text).into());
            text
        }
        (_, None) => output::text_of(payload.get("error")?, true),
    };
    (!text.is_empty()).then_some(Action::Output { text })
}

fn record(event: &mut Event, mut payload: Object) {
    let raw = event.tool.as_deref().and_then(|tool| payload.insert("tool_name".into(), tool.into()));
    payload.insert(META.into(), raw.map(|raw| ("raw_tool_name", raw)).into_iter().collect());
    event.payload = payload.into();
}
