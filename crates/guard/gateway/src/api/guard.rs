//! The state of the guard itself.

use std::collections::BTreeMap;

use jiff::Timestamp;
use kingsentry_judge::{Risk, Verdict};
use kingsentry_preview::CallPreview;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Effect, names};

/// The body of every answer that is not a success.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Failure {
    pub error: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Health {
    /// Always `healthy`.
    pub status: &'static str,
    pub version: &'static str,
    pub uptime_seconds: f64,
    pub trajectory_count: u64,
    pub trajectory_backend: &'static str,
    pub rpc_version: &'static str,
    pub auth_enabled: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct GuardStatus {
    pub version: &'static str,
    pub paused_until: Option<Timestamp>,
    pub observes_only: bool,
    pub preset: &'static str,
    pub policy_problems: Vec<String>,
    /// The person's home folder, which a page may show as `~`.
    pub home: String,
    /// Whether a new ask would be held.
    pub watched: bool,
    /// Of the built-in rules, by id.
    pub rule_titles: BTreeMap<String, String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Hooks {
    pub hooks: Vec<HookHealth>,
}

/// Whether one coding CLI calls the guard.
#[derive(Debug, Clone, Serialize, ToSchema)]
#[expect(clippy::struct_excessive_bools, reason = "these are the keys of a published JSON object")]
pub struct HookHealth {
    pub framework: String,
    pub title: String,
    /// Its hooks are installed, up to date and run.
    pub ready: bool,
    pub hooks_installed: bool,
    pub cli_on_path: bool,
    /// It has a settings folder, as it does once it has been started.
    pub has_been_used: bool,
    pub config_path: String,
    pub summary: String,
    pub warnings: Vec<String>,
    pub next_step: String,
    pub last_seen_at: Option<Timestamp>,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct Trial {
    pub command: String,
    /// An absolute path, or one that starts with `~`. By default, where an agent last worked.
    pub directory: Option<String>,
    /// Judge the text as a prompt.
    pub prompt: Option<bool>,
}

/// What the guard would make of a command. Nothing was run or recorded.
#[derive(Debug, Serialize, ToSchema)]
pub struct Explanation {
    pub directory: String,
    #[schema(value_type = names::Verdict)]
    pub verdict: Verdict,
    #[schema(value_type = names::Risk)]
    pub risk_level: Risk,
    pub reason: Option<String>,
    /// The command that one of the person's rules puts in its place.
    pub rewrite: Option<String>,
    pub effects: Vec<Effect>,
    /// All that it would lose.
    pub preview: CallPreview,
    pub problems: Vec<String>,
}
