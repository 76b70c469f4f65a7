//! Everything that the environment and the command line tell the daemon, read once at its start.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, io};

use kingsentry_engines::{BadLimit, Environment, Limits};
use kingsentry_judge::known::GUARD_NOTIFY_URL;
use kingsentry_messages::{Message, computer as say};
use kingsentry_protocol::Engine;

use crate::home::expand;
use crate::skills::SkillSettings;
use crate::variables::{self, text};

/// Long enough to come back from another window, and well inside the ten minutes that a hook has.
const DEFAULT_HOLD: Duration = Duration::from_mins(5);
/// The product's settings and secrets, none of which is an engine's business.
const WITHHELD: [&str; 6] = [
    "KING_AI_*",
    "CS_AUTH_TOKEN",
    GUARD_NOTIFY_URL,
    "CS_DEFER_TIMEOUT_S",
    "CLOUDFLARE_AI_API_TOKEN",
    "TG_BOT_TOKEN",
];
/// Except these, which an engine's launch and the in-turn commands read.
const PASSED_ON: [&str; 2] = ["KING_AI_GROK_ARGS", variables::MAX_LEARNED_SKILLS];
const DEFAULT_BACKOFF_MS: u64 = 15_000;

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error(transparent)]
    Limit(#[from] BadLimit),
    #[error("{}", say::not_a_number(name, format!("{value:?}"), unit))]
    Number { name: &'static str, value: String, unit: &'static str },
    #[error("{}", say::not_a_switch(name, format!("{value:?}")))]
    Switch { name: &'static str, value: String },
    #[error("{}", say::no_current_folder(.0))]
    CurrentFolder(#[from] io::Error),
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub(crate) engine: Option<Engine>,
    /// Without links. The first is where the daemon was started.
    pub(crate) workspaces: Vec<PathBuf>,
    pub(crate) workspace_root: Option<PathBuf>,
    pub(crate) prepares_worktrees: bool,
    pub(crate) skills: SkillSettings,
    pub(crate) hold: Duration,
    pub(crate) triage_model: Option<String>,
    /// Tokens a day for each agent without a budget of its own.
    pub(crate) token_budget: Option<u64>,
    /// The first pause after an engine was rate-limited, out of quota or down.
    pub(crate) backoff_ms: u64,
    /// Every engine ends with its turn.
    pub(crate) is_one_shot: bool,
    pub(crate) limits: Limits,
    /// What engines and set-up commands see.
    pub(crate) environment: Environment,
    pub(crate) warnings: Vec<Message>,
}

impl Settings {
    pub fn from_environment(engine: Option<Engine>) -> Result<Self, SettingsError> {
        let (mut workspaces, mut warnings) = (vec![env::current_dir()?.canonicalize()?], Vec::new());
        for entry in list(variables::WORKSPACES) {
            match expand(&entry).canonicalize() {
                Ok(folder) if workspaces.contains(&folder) => {}
                Ok(folder) if folder.is_dir() => workspaces.push(folder),
                _ => {
                    warnings.push(say::not_a_folder(variables::WORKSPACES, &entry));
                }
            }
        }
        let inherited = Environment::inherited();
        let limits = Limits::from_environment(&inherited)?;
        let mut environment = inherited.without(&WITHHELD);
        for (name, value) in PASSED_ON.into_iter().filter_map(|name| Some((name, env::var_os(name)?))) {
            environment = environment.with(name, value);
        }
        Ok(Self {
            engine,
            workspaces,
            workspace_root: text(variables::WORKSPACE_ROOT).as_deref().map(expand),
            prepares_worktrees: switch(variables::PREPARE_WORKTREES)?,
            skills: SkillSettings::from_environment()?,
            hold: number(variables::HOLD, "milliseconds")?.map_or(DEFAULT_HOLD, Duration::from_millis),
            triage_model: text(variables::TRIAGE_MODEL),
            token_budget: number(variables::TOKEN_BUDGET, "tokens")?.filter(|tokens| *tokens > 0),
            backoff_ms: number(variables::BACKOFF, "milliseconds")?.unwrap_or(DEFAULT_BACKOFF_MS),
            is_one_shot: switch(variables::ONE_SHOT)?,
            limits,
            environment,
            warnings,
        })
    }
}

pub(crate) fn number(name: &'static str, unit: &'static str) -> Result<Option<u64>, SettingsError> {
    text(name).map(|value| value.parse().map_err(|_| SettingsError::Number { name, value, unit })).transpose()
}

pub(crate) fn list(name: &str) -> Vec<String> {
    let listed = text(name).unwrap_or_default();
    listed
        .split(variables::SEPARATORS)
        .map(str::trim)
        .filter(|entry| !entry.is_empty())
        .map(Into::into)
        .collect()
}

fn switch(name: &'static str) -> Result<bool, SettingsError> {
    is_on(name, &text(name).unwrap_or_default())
}

pub(crate) fn is_on(name: &'static str, value: &str) -> Result<bool, SettingsError> {
    match value.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "" | "0" | "false" | "no" | "off" => Ok(false),
        _ => Err(SettingsError::Switch { name, value: value.to_owned() }),
    }
}
