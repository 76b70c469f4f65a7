//! The answers that Claude Code obeys, and most other hosts too.
//!
//! Each is exact: Codex runs the tool after a refusal with one key too many.

use serde_json::{Value, json};

use super::decode::INPUT;
use crate::event::SHELL;
use crate::{Event, EventKind, Reply};

/// What a reply comes to, for one event.
pub(crate) enum Answer<'a> {
    Silence,
    Refusal(String),
    Question(&'a str),
    Command(&'a str),
    Notice(&'a str),
}

impl<'a> Answer<'a> {
    pub(crate) fn to(event: &Event, reply: &'a Reply) -> Self {
        let can_rewrite = event.kind == EventKind::ToolCall && event.capabilities().rewrites;
        match reply {
            Reply::Notice { text } => Self::Notice(text),
            _ if !event.kind.is_gate() => Self::Silence,
            Reply::Allow | Reply::Replace { .. } => Self::Silence,
            Reply::Ask { reason } if event.asks() => Self::Question(reason),
            Reply::Ask { reason } | Reply::Deny { reason } => Self::Refusal(reason.clone()),
            Reply::Rewrite { command, .. } if can_rewrite && event.tool.as_deref() == Some(SHELL) => {
                Self::Command(command)
            }
            Reply::Rewrite { command, reason } => {
                Self::Refusal(format!("{reason} Run this instead: {command}"))
            }
        }
    }
}

pub(crate) fn usual(event: &Event, reply: &Reply) -> Option<String> {
    Some(match Answer::to(event, reply) {
        Answer::Silence => return None,
        Answer::Refusal(reason) if event.kind == EventKind::ToolCall => permission(event, "deny", &reason),
        Answer::Refusal(reason) => json!({ "decision": "block", "reason": reason }).to_string(),
        Answer::Question(reason) => permission(event, "ask", reason),
        Answer::Notice(text) => specific(event, [("additionalContext", text)]),
        // With no decision beside it, the host's own permission check still follows.
        Answer::Command(command) => {
            let mut input = event.payload.get(INPUT).and_then(Value::as_object).cloned().unwrap_or_default();
            input.insert("command".into(), command.into());
            specific(event, [("updatedInput", input)])
        }
    })
}

pub(crate) fn permission(event: &Event, decision: &str, reason: &str) -> String {
    specific(event, [("permissionDecision", decision), ("permissionDecisionReason", reason)])
}

pub(crate) fn specific<const N: usize>(event: &Event, members: [(&str, impl Into<Value>); N]) -> String {
    let members = members.map(|(key, value)| (key, value.into()));
    let output: Value = [("hookEventName", event.name.as_str().into())].into_iter().chain(members).collect();
    json!({ "hookSpecificOutput": output }).to_string()
}
