//! Everything that the environment and the command line tell the daemon, read once at its start.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, io};

use kingsentry_engines::{BadLimit, Environment, Limits};
use kingsentry_protocol::Engine;

use crate::home::expand;
use crate::variables::{self, text};

/// Long enough to come back from another window, and well inside the ten minutes that a hook has.
const DEFAULT_HOLD: Duration = Duration::from_mins(5);
/// The product's settings and secrets, none of which is an engine's business.
const WITHHELD: [&str; 4] = ["KING_AI_*", "CS_AUTH_TOKEN", "CS_DEFER_TIMEOUT_S", "CLOUDFLARE_AI_API_TOKEN"];
const GROK_ARGUMENTS: &str = "KING_AI_GROK_ARGS";

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error(transparent)]
    Limit(#[from] BadLimit),
    #[error("{name} is {value:?}; it must be a whole number of {unit}")]
    Number { name: &'static str, value: String, unit: &'static str },
    #[error("cannot tell the current folder: {0}")]
    CurrentFolder(#[from] io::Error),
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub(crate) engine: Option<Engine>,
    /// Without links. The first is where the daemon was started.
    pub(crate) workspaces: Vec<PathBuf>,
    pub(crate) workspace_root: Option<PathBuf>,
    pub(crate) hold: Duration,
    pub(crate) triage_model: Option<String>,
    /// Tokens a day for each agent without a budget of its own.
    pub(crate) token_budget: Option<u64>,
    pub(crate) limits: Limits,
    /// What engines and set-up commands see.
    pub(crate) environment: Environment,
    pub(crate) warnings: Vec<String>,
}

impl Settings {
    pub fn from_environment(engine: Option<Engine>) -> Result<Self, SettingsError> {
        let (mut workspaces, mut warnings) = (vec![env::current_dir()?.canonicalize()?], Vec::new());
        let listed = text(variables::WORKSPACES).unwrap_or_default();
        for entry in listed.split([':', ',']).map(str::trim).filter(|entry| !entry.is_empty()) {
            match expand(entry).canonicalize() {
                Ok(folder) if workspaces.contains(&folder) => {}
                Ok(folder) if folder.is_dir() => workspaces.push(folder),
                _ => {
                    warnings.push(format!("{} names {entry}, which is not a folder.", variables::WORKSPACES));
                }
            }
        }
        let inherited = Environment::inherited();
        let limits = Limits::from_environment(&inherited)?;
        let mut environment = inherited.without(&WITHHELD);
        if let Some(arguments) = env::var_os(GROK_ARGUMENTS) {
            environment = environment.with(GROK_ARGUMENTS, arguments);
        }
        Ok(Self {
            engine,
            workspaces,
            workspace_root: text(variables::WORKSPACE_ROOT).as_deref().map(expand),
            hold: number(variables::HOLD, "milliseconds")?.map_or(DEFAULT_HOLD, Duration::from_millis),
            triage_model: text(variables::TRIAGE_MODEL),
            token_budget: number(variables::TOKEN_BUDGET, "tokens")?.filter(|tokens| *tokens > 0),
            limits,
            environment,
            warnings,
        })
    }
}

pub(crate) fn number(name: &'static str, unit: &'static str) -> Result<Option<u64>, SettingsError> {
    text(name).map(|value| value.parse().map_err(|_| SettingsError::Number { name, value, unit })).transpose()
}
