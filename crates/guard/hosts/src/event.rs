//! What a host tells the guard and what the guard answers, in words that no host owns.

use std::path::PathBuf;

use kingsentry_judge::Action;
use serde_json::Value;

use crate::Host;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub host: Host,
    pub kind: EventKind,
    /// The host's own name for the event, such as `PreToolUse`.
    pub name: String,
    /// Empty if the host gave none.
    pub session: String,
    /// Where the session runs.
    pub directory: Option<PathBuf>,
    /// Links a tool's result to its call.
    pub call_id: Option<String>,
    /// The tool's name, which is `bash` for every shell tool.
    pub tool: Option<String>,
    pub actions: Vec<Action>,
    /// The object to record: without images, but not redacted. A prompt is one string.
    pub payload: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    /// A tool is about to run.
    ToolCall,
    /// A prompt is about to go to the model.
    Prompt,
    /// The agent is about to end its turn.
    Stop,
    /// A tool has run, or has failed.
    ToolResult,
    /// Anything else, known or not.
    Lifecycle,
}

impl EventKind {
    /// Whether the host waits for an answer and obeys a refusal.
    pub fn is_gate(self) -> bool {
        matches!(self, Self::ToolCall | Self::Prompt | Self::Stop)
    }
}

/// A host that cannot ask or rewrite gets a refusal instead.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reply {
    /// Silence, since an explicit allow would skip some hosts' own permission prompts.
    Allow,
    Ask {
        reason: String,
    },
    Deny {
        reason: String,
    },
    Rewrite {
        command: String,
        reason: String,
    },
}
