//! The variables that an engine sees.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt};

use nix::unistd::{AccessFlags, access};

/// What a coding CLI tells the programs that it starts. An engine that inherited these would take
/// itself for a part of that session. A final `*` stands for any ending.
#[rustfmt::skip]
const NESTED_SESSION: &[&str] = &[
    "CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_*", "CLAUDE_CODE_SESSION_*", "CLAUDE_CODE_SSE_PORT", "CLAUDE_ENV_FILE", "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR", "CODEX_CI", "CODEX_SANDBOX*", "CODEX_SESSION_ID", "CODEX_THREAD_ID",
    "COPILOT_AGENT_SESSION_ID", "COPILOT_CLI", "COPILOT_CLI_*", "CS_ATTACHED", "CS_RELAY", "GROK_AGENT",
    "GROK_HOOK_*", "GROK_SESSION_ID", "GROK_WORKSPACE_ROOT", "OPENCODE", "OPENCODE_PID",
];
/// A shorter value would be masked wherever it happened to appear.
const MIN_SECRET_BYTES: usize = 8;

/// The whole environment of an engine: `PATH` finds it, and `HOME` holds its login.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Environment(BTreeMap<OsString, OsString>);

impl Environment {
    /// This process's variables, less those of a coding CLI that it may be running in.
    pub fn inherited() -> Self {
        env::vars_os().collect()
    }

    /// Removes the product's own secrets. A final `*` in a name stands for any ending.
    #[must_use]
    pub fn without(mut self, names: &[impl AsRef<str>]) -> Self {
        self.0.retain(|name, _| !names.iter().any(|pattern| is_named(name, pattern.as_ref())));
        self
    }

    /// Leaves out every variable that is named like a secret.
    #[must_use]
    pub fn without_secrets(mut self) -> Self {
        self.0.retain(|name, _| !kingsentry_scan::is_secret_name(&name.to_string_lossy()));
        self
    }

    #[must_use]
    pub fn with(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.0.insert(name.into(), value.into());
        self
    }

    /// As `git -c` passes it on. `GIT_CONFIG_KEY_0` would not do: Codex can drop names with `KEY` in them.
    #[must_use]
    pub fn with_git_setting(self, key: &str, value: &str) -> Self {
        const SETTINGS: &str = "GIT_CONFIG_PARAMETERS";
        let mut settings = self.get(SETTINGS).unwrap_or_default().to_owned();
        let separator = if settings.is_empty() { "" } else { " " };
        settings.push(format!("{separator}'{key}={}'", value.replace('\'', r"'\''")));
        self.with(SETTINGS, settings)
    }

    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    /// The person's home, as opposed to the agent's.
    pub(crate) fn home(&self) -> PathBuf {
        self.get("HOME").map(PathBuf::from).or_else(env::home_dir).unwrap_or_default()
    }

    pub(crate) fn search_path(&self) -> &OsStr {
        self.get("PATH").unwrap_or_default()
    }

    /// `name` from `PATH`, set to see only this environment. A relative entry would find a program
    /// in the agent's home, so it does not count.
    pub fn command(&self, name: &str) -> Option<Command> {
        let runs =
            |path: &Path| path.is_absolute() && path.is_file() && access(path, AccessFlags::X_OK).is_ok();
        let mut candidates = env::split_paths(self.search_path()).map(|folder| folder.join(name));
        let mut command = Command::new(candidates.find(|path| runs(path))?);
        command.env_clear().envs(&self.0);
        Some(command)
    }

    /// Sets a variable on `command` unless the person has set it.
    pub(crate) fn suggest(&self, command: &mut Command, name: &str, value: &str) {
        command.env(name, self.get(name).unwrap_or(value.as_ref()));
    }

    pub(crate) fn secrets(&self) -> impl Iterator<Item = &str> {
        let secret =
            self.0.iter().filter(|(name, _)| kingsentry_scan::is_secret_name(&name.to_string_lossy()));
        secret.filter_map(|(_, value)| value.to_str()).filter(|value| value.len() >= MIN_SECRET_BYTES)
    }
}

/// Leaves out the variables of a surrounding coding CLI.
impl<N: Into<OsString>, V: Into<OsString>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(variables: I) -> Self {
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        Self(variables.collect()).without(NESTED_SESSION)
    }
}

/// Shows no values, since some are keys.
impl fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.0.keys()).finish()
    }
}

pub(crate) fn is_named(name: &OsStr, pattern: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(start) => name.as_encoded_bytes().starts_with(start.as_bytes()),
        None => name == pattern,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_surrounding_session_and_named_secrets_are_left_out() {
        let names = ["CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CONFIG_DIR", "OUR_TOKEN", "OUR_TOKENS"];
        let environment = Environment::from_iter(names.map(|name| (name, "value"))).without(&["OUR_TOKEN"]);
        assert_eq!(format!("{environment:?}"), r#"{"CLAUDE_CONFIG_DIR", "OUR_TOKENS"}"#);
    }
}
