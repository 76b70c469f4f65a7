//! The tool call that an event is about.

use std::path::PathBuf;

use kingsentry_hosts::Event;
use kingsentry_journal::CallKey;
use kingsentry_judge::Action;
use serde_json::Value;

/// The member of a recorded payload that holds a tool's arguments.
pub(crate) const INPUT: &str = "tool_input";

pub(crate) fn key(event: &Event) -> CallKey {
    CallKey::new(
        event.call_id.as_deref().unwrap_or_default(),
        event.payload.get(INPUT).unwrap_or(&Value::Null),
    )
}

pub(crate) fn is_unread(actions: &[Action]) -> bool {
    actions.iter().any(|action| matches!(action, Action::Unreadable { .. }))
}

/// Roughly what a call that could not be read is about.
pub(crate) fn outline(event: &Event) -> Vec<Action> {
    let text = |name| argument(event, name).map(str::to_owned);
    let action = match (text("command"), text("pattern"), text("path")) {
        (Some(command), ..) => Some(Action::Shell { command, directory: text("cwd").map(PathBuf::from) }),
        (None, Some(pattern), path) => {
            Some(Action::Search { path: path.unwrap_or_else(|| ".".to_owned()), pattern, glob: text("glob") })
        }
        (None, None, path) => path.map(|path| Action::Read { path }),
    };
    action.into_iter().collect()
}

/// What a person would look for first: the command, or else the call's target or the prompt.
pub fn subject(event: &Event) -> Option<&str> {
    let named = event.actions.iter().find_map(|action| match action {
        Action::Shell { command: text, .. }
        | Action::InteractiveShell { command: text, .. }
        | Action::Prompt { text } => Some(text.as_str()),
        _ => None,
    });
    let targets = ["command", "url", "query", "path", "pattern", "description"];
    named.or_else(|| targets.into_iter().find_map(|name| argument(event, name)))
}

pub(crate) fn argument<'a>(event: &'a Event, name: &str) -> Option<&'a str> {
    event.payload.get(INPUT)?.get(name)?.as_str()
}
