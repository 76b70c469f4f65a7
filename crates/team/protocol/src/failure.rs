//! Why a turn failed, and what to do about it.

use jiff::Timestamp;
use kingsentry_messages::Message;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Engine, Translations};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{}", self.summary())]
pub struct Failure {
    pub category: FailureCategory,
    pub engine: Option<Engine>,
    /// One sentence.
    pub summary: String,
    /// The engine's own words, without secrets or the home's path.
    pub detail: Option<String>,
    /// What the person can do, a step each.
    pub actions: Vec<String>,
    /// When the provider will take requests again, if it says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Translations::is_empty")]
    pub zh: Box<Translations>,
}

impl Failure {
    pub fn new(category: FailureCategory, summary: &Message) -> Self {
        let mut zh = Box::<Translations>::default();
        let summary = zh.add(summary);
        Self { category, engine: None, summary, detail: None, actions: Vec::new(), retry_at: None, zh }
    }

    /// With these steps in place of any that it had.
    #[must_use]
    pub fn advising(mut self, actions: impl IntoIterator<Item = Message>) -> Self {
        self.actions = actions.into_iter().map(|action| self.zh.add(&action)).collect();
        self
    }

    #[must_use]
    pub fn with_detail(mut self, detail: &Message) -> Self {
        self.detail = Some(self.zh.add(detail)).filter(|detail| !detail.is_empty());
        self
    }

    pub fn summary(&self) -> Message {
        self.zh.message(&self.summary)
    }

    pub fn detail(&self) -> Option<Message> {
        self.detail.as_deref().map(|detail| self.zh.message(detail))
    }

    pub fn actions(&self) -> impl Iterator<Item = Message> {
        self.actions.iter().map(|action| self.zh.message(action))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FailureCategory {
    MissingEngine,
    /// The prompt or the context is too long.
    Context,
    /// The engine's session is damaged or cannot be resumed.
    Session,
    Quota,
    RateLimit,
    /// The provider cannot be reached, or answers with an error of its own.
    Outage,
    Auth,
    /// The engine said nothing for too long.
    Silence,
    /// The turn, or a tool in it, passed its deadline.
    Timeout,
    /// The guard could not be attached, so the engine was not run.
    Guard,
    /// The folder, its worktree or its set-up command failed.
    Workspace,
    /// The answer did not fit the agent's schema.
    InvalidReply,
    /// The agent has used its tokens for today.
    Budget,
    /// The computer went away or restarted in mid-turn.
    Lost,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Trying again may be enough.
    Warning,
    /// The person has to act.
    Error,
}

impl FailureCategory {
    /// Whether the provider is the cause, so that the same turn may well succeed later.
    pub fn is_temporary(self) -> bool {
        matches!(self, Self::Quota | Self::RateLimit | Self::Outage | Self::Silence)
    }

    pub fn severity(self) -> Severity {
        match self {
            Self::Context
            | Self::Session
            | Self::RateLimit
            | Self::Outage
            | Self::Timeout
            | Self::InvalidReply
            | Self::Lost
            | Self::Unknown => Severity::Warning,
            Self::MissingEngine
            | Self::Quota
            | Self::Auth
            | Self::Silence
            | Self::Guard
            | Self::Workspace
            | Self::Budget => Severity::Error,
        }
    }
}
