//! How a command ends.

use std::io;
use std::path::PathBuf;

use kingsentry_protocol::host::{HumanDecision, Permission};
use serde::Serialize;
use serde_json::{Value, json};

use crate::BadSpec;

pub(crate) type Result<T> = std::result::Result<T, Fault>;

/// The original tool's exit codes, which are those of `sysexits.h`.
pub(crate) mod exit {
    pub(crate) const FAILED: u8 = 1;
    pub(crate) const USAGE: u8 = 64;
    pub(crate) const NOT_FOUND: u8 = 66;
    pub(crate) const UNEXPECTED: u8 = 70;
    pub(crate) const WAITING: u8 = 75;
    pub(crate) const DENIED: u8 = 77;
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Spec(#[from] BadSpec),
    #[error("{0}")]
    NotFound(String),
    /// The state of things does not allow it.
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    Forbidden(String),
    #[error(
        "the role {role} does not have the permission {permission}; `king-ai host policy` shows what it has"
    )]
    Denied { role: String, permission: Permission },
    #[error("{}", waiting(.0))]
    Waiting(Box<HumanDecision>),
    #[error("{}", refused(.0))]
    Refused(Box<HumanDecision>),
    /// The server is away, or something went wrong that the caller has no part in.
    #[error("{0}")]
    Unexpected(String),
    #[error("cannot use {}: {source}", .path.display())]
    Log { path: PathBuf, source: io::Error },
}

impl Fault {
    pub(crate) fn exit_code(&self) -> u8 {
        match self {
            Self::Conflict(_) => exit::FAILED,
            Self::Usage(_) | Self::Spec(_) => exit::USAGE,
            Self::NotFound(_) => exit::NOT_FOUND,
            Self::Unexpected(_) | Self::Log { .. } => exit::UNEXPECTED,
            Self::Waiting(_) => exit::WAITING,
            Self::Forbidden(_) | Self::Denied { .. } | Self::Refused(_) => exit::DENIED,
        }
    }

    pub fn unexpected(cause: impl std::fmt::Display) -> Self {
        Self::Unexpected(cause.to_string())
    }
}

fn waiting(decision: &HumanDecision) -> String {
    let next = match (&decision.agent, &decision.command) {
        (_, None) => "",
        (None, Some(_)) => " Once it is approved, run exactly the same command again.",
        (Some(_), Some(_)) => {
            " Do not wait for it: the answer wakes you, and exactly the same command then passes once."
        }
    };
    format!("only a person who is logged in can decide this, on the card {} in the page.{next}", decision.id)
}

fn refused(decision: &HumanDecision) -> String {
    let (by, note) =
        decision.answer.as_ref().map_or(("a person", None), |answer| (&answer.by, answer.note.as_ref()));
    format!(
        "{by} refused this on the card {}{}",
        decision.id,
        note.map(|note| format!(": {note}")).unwrap_or_default()
    )
}

/// What `--json` prints.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub ok: bool,
    pub command: String,
    pub exit_code: u8,
    /// For standard output.
    pub text: String,
    pub json: Value,
    /// The folder and the computer that the server chose, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workplace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// What a command that was carried out has to say.
pub(crate) struct Answer {
    pub(crate) text: String,
    pub(crate) json: Value,
    pub(crate) exit_code: u8,
    pub(crate) error: Option<String>,
}

impl Answer {
    pub(crate) fn new(text: impl Into<String>, json: Value) -> Self {
        Self { text: text.into(), json, exit_code: 0, error: None }
    }

    pub(crate) fn listing(lines: impl IntoIterator<Item = String>, if_none: &str, json: Value) -> Self {
        let lines = Vec::from_iter(lines);
        Self::new(if lines.is_empty() { if_none.to_owned() } else { lines.join("\n") }, json)
    }
}

impl From<Fault> for Answer {
    fn from(fault: Fault) -> Self {
        let json = match &fault {
            Fault::Waiting(decision) | Fault::Refused(decision) => {
                json!({ "card": decision.id, "decision": decision })
            }
            Fault::Denied { role, permission } => json!({ "role": role, "action": permission }),
            _ => Value::Null,
        };
        Self { text: String::new(), json, exit_code: fault.exit_code(), error: Some(fault.to_string()) }
    }
}

impl Outcome {
    pub(crate) fn new(command: &str, answer: Answer) -> Self {
        let Answer { text, json, exit_code, error } = answer;
        Self {
            ok: exit_code == 0,
            command: command.to_owned(),
            exit_code,
            text,
            json,
            workplace: None,
            error,
        }
    }

    /// For a command that could not even begin.
    pub fn failed(command: &str, fault: Fault) -> Self {
        Self::new(command, fault.into())
    }
}
