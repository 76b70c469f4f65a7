//! Putting the hook into a host's config file, and taking it out again.

mod change;
pub(crate) mod jsonc;
mod launcher;
pub(crate) mod text;

use std::io;
use std::path::{Path, PathBuf};

pub use change::Change;
pub(crate) use change::read;
use kingsentry_messages::Message;
pub use launcher::Launcher;
pub(crate) use launcher::quoted;
use serde_json::Value;

use crate::Host;
use crate::dialect::settings::entries;
use crate::route::without_route;

/// A host's config file as it is now.
#[derive(Debug, Clone)]
pub struct Config {
    host: Host,
    folder: PathBuf,
    path: PathBuf,
    /// `None` if there is no such file.
    text: Option<String>,
}

/// The guard's entries in a config file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Installed {
    /// Their shell commands. Empty if the guard is not set up.
    pub commands: Vec<String>,
    /// The one among them that runs before a tool call.
    pub tool_gate: Option<String>,
    /// The events for which an entry is missing, or weaker than the one that set-up writes.
    pub gaps: Vec<&'static str>,
    /// What else in the file keeps the host from running them, with the fix.
    pub obstacles: Vec<Message>,
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct ConfigError {
    pub path: PathBuf,
    pub fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("line {line}: {cause}")]
    Syntax { line: usize, cause: String },
    #[error("{0}")]
    Unsupported(&'static str),
}

impl Host {
    /// The config file in the host's settings `folder`.
    pub fn config_path(self, folder: &Path) -> PathBuf {
        folder.join(self.profile().config_file)
    }

    /// What a hook's command holds if, and only if, it is ours.
    pub fn marker(self) -> String {
        format!("{} harness --framework {self}", launcher::PROGRAM)
    }
}

impl Config {
    pub fn read(host: Host, folder: &Path) -> Result<Self, ConfigError> {
        let path = host.config_path(folder);
        match change::read(&path) {
            Ok(text) => Ok(Self { host, folder: folder.to_owned(), path, text }),
            Err(fault) => Err(ConfigError { path, fault }),
        }
    }

    pub fn installed(&self) -> Result<Installed, ConfigError> {
        let inspect = |text| self.host.adapter().inspect(text).map_err(|fault| self.error(fault));
        self.text.as_deref().map_or_else(|| Ok(Installed::default()), inspect)
    }

    /// The changes, one for each file, that leave exactly one current set of our entries.
    pub fn install(&self, launcher: &Launcher) -> Result<Vec<Change>, ConfigError> {
        let after = self.host.adapter().install(&self.path, self.text.as_deref(), launcher);
        self.change(after.map(Some))
    }

    /// The changes that undo set-up, byte for byte.
    pub fn uninstall(&self) -> Result<Vec<Change>, ConfigError> {
        // The sandbox's route went in last, and may be in the same file.
        let route = without_route(self.host, &self.folder)?;
        let (same, other): (Vec<_>, _) = route.into_iter().partition(|change| change.path == self.path);
        let text = same.first().map_or(&self.text, |change| &change.after);
        let hooks =
            self.change(text.as_deref().map_or(Ok(None), |text| self.host.adapter().uninstall(text)))?;
        Ok([hooks, other].concat())
    }

    /// Whether `command` is exactly that of a hook in this file, the guard's or the person's.
    pub(crate) fn has_hook(&self, command: &str) -> bool {
        let settings = self.text.as_deref().and_then(|text| Some(jsonc::Document::parse(text).ok()?.value()));
        settings.is_some_and(|settings| entries(&settings).any(|entry| entry.command() == command))
    }

    fn change(&self, after: Result<Option<String>, Fault>) -> Result<Vec<Change>, ConfigError> {
        let after = after.map_err(|fault| self.error(fault))?;
        let hooks = Change { path: self.path.clone(), before: self.text.clone(), after };
        let companion = self.host.adapter().companion(&hooks)?;
        Ok([hooks].into_iter().chain(companion).collect())
    }

    fn error(&self, fault: Fault) -> ConfigError {
        ConfigError { path: self.path.clone(), fault }
    }
}

/// JSON that may have comments and trailing commas.
pub fn parse_settings(text: &str) -> Result<Value, Fault> {
    jsonc::Document::parse(text).map(|document| document.value())
}

/// Empty if the file cannot be read. This and the next three are for files that set-up does not edit.
pub(crate) fn read_text(path: &Path) -> String {
    read(path).ok().flatten().unwrap_or_default()
}

pub(crate) fn read_json(path: &Path) -> Value {
    parse_settings(&read_text(path)).unwrap_or_default()
}

pub(crate) fn read_toml(path: &Path) -> Value {
    toml::from_str(&read_text(path)).unwrap_or_default()
}

/// The variables in a `.env` file, as Node's dotenv reads them.
pub(crate) fn read_env_file(path: &Path) -> Vec<(String, String)> {
    let variable = |line: &str| {
        let (name, value) = line.split_once(['=', ':']).filter(|(name, _)| !name.contains('#'))?;
        let value = match value.trim().split_at_checked(1) {
            Some((quote @ ("\"" | "'" | "`"), rest)) => rest.split(quote).next()?,
            _ => value.split('#').next()?.trim(),
        };
        Some((name.split_whitespace().next_back()?.to_owned(), value.to_owned()))
    };
    read_text(path).trim_start_matches('\u{feff}').lines().filter_map(variable).collect()
}
