//! What goes into a turn, and what comes out.

use std::path::PathBuf;
use std::{fs, io};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use kingsentry_protocol::{Failure, TurnEvent, Usage};
use serde_json::Value;

use crate::Schema;

#[derive(Debug, Clone, Default)]
pub struct Prompt {
    pub text: String,
    pub images: Vec<Image>,
    /// The reply must be JSON that fits it.
    pub schema: Option<Schema>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Image {
    pub path: PathBuf,
    /// Such as `image/png`.
    pub mime: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    /// The id by which to resume this session, as soon as the engine has one.
    Session(String),
    /// Text, thinking, tool calls and results, usage and warnings. Results carry no verdict, and a
    /// turn that is cut short may leave a call without a result.
    Turn(TurnEvent),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    /// What the agent said after its last tool call.
    pub text: String,
    /// Present, and valid, exactly when the prompt had a schema.
    pub structured: Option<Value>,
    /// The sum of the turn's usage events.
    pub usage: Usage,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TurnError {
    #[error("the turn was stopped")]
    Stopped,
    /// A failed resume has the category `Session`.
    #[error(transparent)]
    Failed(#[from] Failure),
}

impl Prompt {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Image {
    pub(crate) fn base64(&self) -> io::Result<String> {
        let named =
            |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", self.path.display()));
        Ok(BASE64_STANDARD.encode(fs::read(&self.path).map_err(named)?))
    }
}
