//! What a host tells the guard and what the guard answers, in words that no host owns.

use std::path::PathBuf;

use kingsentry_judge::Action;
use serde_json::Value;

use crate::dialect::decode::INPUT;
use crate::{Capabilities, Host};

/// The name of every shell tool.
pub(crate) const SHELL: &str = "bash";
/// The member of a recorded payload that the guard fills in.
pub(crate) const META: &str = "_clawsentry_meta";
pub(crate) const BORROWED_FROM: &str = "hook_borrowed_from";
pub(crate) const ATTENDED: &str = "attended";
/// Never recorded: a title is the start of a prompt, and half a secret may not look like one.
pub(crate) const SESSION_TITLE: &str = "session_title";
/// Stands in the arguments of a call that the hook was not shown in full.
pub(crate) const UNSEEN_CALL: &str = "unseen_call";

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
    /// In any other event about a tool call, such as its result: what that call does.
    pub call: Vec<Action>,
    /// A tool's result in the host's own form, if the hook can put another in its place.
    pub result: Option<Value>,
    /// The object to record: without images, but not redacted. A prompt is one string.
    pub payload: Value,
}

impl Event {
    /// What the host does with the answer to this event, which may be less than it does with others.
    pub fn capabilities(&self) -> Capabilities {
        self.host.adapter().capabilities(self)
    }

    /// The text that a tool has returned.
    pub fn output(&self) -> Option<&str> {
        self.actions.iter().find_map(|action| match action {
            Action::Output { text } => Some(text.as_str()),
            _ => None,
        })
    }

    /// Whether the host would put a question about this call to a person who is there to answer.
    pub fn asks(&self) -> bool {
        let is_attended = self.payload.get(META).and_then(|meta| meta.get(ATTENDED)?.as_bool());
        self.kind == EventKind::ToolCall && self.capabilities().asks && is_attended == Some(true)
    }

    /// Whether a later call could be shown to be this very one, so that an approval is of use to it.
    pub fn is_repeatable(&self) -> bool {
        self.payload.get(INPUT).is_none_or(|input| input.get(UNSEEN_CALL).is_none())
    }

    /// Whether the agent only went on because a hook refused to let it stop.
    pub fn follows_refused_stop(&self) -> bool {
        self.payload.get("stop_hook_active") == Some(&Value::Bool(true))
    }

    /// The host whose config file holds the hook that got this event.
    pub fn hook_owner(&self) -> Host {
        let owner = self.payload.get(META).and_then(|meta| meta.get(BORROWED_FROM)?.as_str()?.parse().ok());
        owner.unwrap_or(self.host)
    }

    pub(crate) fn annotate(&mut self, key: &str, value: impl Into<Value>) {
        if let Some(Value::Object(meta)) = self.payload.get_mut(META) {
            meta.insert(key.to_owned(), value.into());
        }
    }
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
    /// Text for the model, beside a tool's result. See [`Route::shows_notices`](crate::Route::shows_notices).
    Notice {
        text: String,
    },
    /// What the model gets in place of [`Event::result`], and why.
    Replace {
        result: Value,
        notice: String,
    },
}

/// What may be the name of the file that a line of a tool's output quotes. Most searches start each line
/// with `PATH:`, and Gemini CLI's puts `File: PATH` above them. Any agent can run either.
pub fn quoted_file(line: &str) -> Option<&str> {
    line.strip_prefix("File: ").or_else(|| Some(line.split_once(':')?.0))
}
