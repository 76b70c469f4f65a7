//! Why a turn failed, and what to do about it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Engine;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{summary}")]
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
