//! The settings that turn a route on: one variable for Claude Code, two for Grok's shell, and a folder for
//! OpenCode's plug-in.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Route, Way, is_ours};
use crate::config::jsonc::Document;
use crate::config::jsonc::Step::Key;
use crate::config::text::newline_of;
use crate::config::{read, read_json, read_text, read_toml};
use crate::{Change, ConfigError, Event, Fault, Host, plugin};

pub(super) const CLAUDE_SHELL: &str = "CLAUDE_CODE_SHELL";
const GROK_SETTINGS: &str = "config.toml";
const GROK_POLICY: &str = "shell_environment_policy";
const GROK_TABLE: &str = "[shell_environment_policy.set]";
const GROK_VARIABLES: [&str; 2] = ["BASH_ENV", "ZDOTDIR"];

impl Route {
    /// Adds the route to `changes`, which put the hooks into the host's settings `folder`. Where the
    /// person has a setting of their own in its place, that stays, and [`Self::is_in_settings`] says so.
    pub fn install(&self, folder: &Path, changes: &mut Vec<Change>) -> Result<(), ConfigError> {
        match self.routing.way {
            Way::ShellVariable => {
                let link = self.preferred_link(env::var_os("SHELL"));
                edit(changes, self.host.config_path(folder), |text| with_claude_shell(text, &link))
            }
            Way::StartupSetting => {
                edit(changes, folder.join(GROK_SETTINGS), |text| Ok(self.with_grok_variables(text)))
            }
            Way::Plugin => edit(changes, self.host.config_path(folder), |text| {
                let plugin = self.host.adapter().plugin().zip(text);
                plugin.map(|(plugin, text)| plugin.with_sandbox(text, &self.folder)).transpose()
            }),
            Way::StartupVariable | Way::SearchPath | Way::RunVariable(_) | Way::Prefix => Ok(()),
        }
    }

    /// Whether the host, started plainly with its settings in `folder`, would take this route.
    pub fn is_in_settings(&self, folder: &Path) -> bool {
        let is_this = |path: Option<&Value>| {
            path.and_then(Value::as_str).is_some_and(|path| Path::new(path).starts_with(&self.folder))
        };
        match self.routing.way {
            Way::ShellVariable => is_this(
                read_json(&self.host.config_path(folder)).get("env").and_then(|env| env.get(CLAUDE_SHELL)),
            ),
            Way::StartupSetting => {
                read_toml(&folder.join(GROK_SETTINGS)).get(GROK_POLICY).is_some_and(|policy| {
                    GROK_VARIABLES.iter().all(|name| is_this(policy.get("set").and_then(|set| set.get(name))))
                        && policy.get("include_only").is_none()
                })
            }
            Way::Prefix => self.is_prepared(),
            Way::Plugin => {
                plugin::sandbox(&read_text(&self.host.config_path(folder))).as_ref() == Some(&self.folder)
            }
            Way::StartupVariable | Way::SearchPath | Way::RunVariable(_) => false,
        }
    }

    /// The variable for settings that outrank a project's.
    pub(crate) fn claude_variable(&self) -> Option<(&'static str, String)> {
        let link = self.preferred_link(env::var_os("SHELL"));
        self.is_prepared().then(|| (CLAUDE_SHELL, link.to_string_lossy().into_owned()))
    }

    /// The lines go under the table's header if there is one, and else at the end.
    fn with_grok_variables(&self, text: Option<&str>) -> Option<String> {
        let plain = text.and_then(without_grok_variables).unwrap_or_default();
        let newline = newline_of(&plain);
        let values = [self.startup_file(), self.folder.clone()].map(|path| json!(path.to_string_lossy()));
        let lines =
            GROK_VARIABLES.iter().zip(values).map(|(name, value)| format!("{newline}{name} = {value}"));
        let table = [GROK_TABLE.to_owned()].into_iter().chain(lines).collect::<String>();
        let edited = match plain.as_str() {
            "" => format!("{table}{newline}"),
            _ if plain.contains(GROK_TABLE) => plain.replacen(GROK_TABLE, &table, 1),
            _ => format!("{plain}{newline}{table}{newline}"),
        };
        if toml::from_str::<Value>(&edited).is_ok() { Some(edited) } else { text.map(str::to_owned) }
    }
}

/// The change that takes `host`'s route out of its settings `folder`, if it is there.
pub(crate) fn without_route(host: Host, folder: &Path) -> Result<Option<Change>, ConfigError> {
    let mut changes = Vec::new();
    match host {
        Host::ClaudeCode => edit(&mut changes, host.config_path(folder), without_claude_shell)?,
        Host::Grok => {
            edit(&mut changes, folder.join(GROK_SETTINGS), |text| Ok(text.and_then(without_grok_variables)))?;
        }
        _ => {}
    }
    Ok(changes.pop().filter(|change| !change.is_empty()))
}

/// Edits `path` as `changes` would leave it.
fn edit(
    changes: &mut Vec<Change>,
    path: PathBuf,
    edited: impl FnOnce(Option<&str>) -> Result<Option<String>, Fault>,
) -> Result<(), ConfigError> {
    let fault = |fault| ConfigError { path: path.clone(), fault };
    if let Some(change) = changes.iter_mut().find(|change| change.path == path) {
        change.after = edited(change.after.as_deref()).map_err(fault)?;
    } else {
        let before = read(&path).map_err(fault)?;
        let after = edited(before.as_deref()).map_err(fault)?;
        changes.push(Change { path, before, after });
    }
    Ok(())
}

fn with_claude_shell(text: Option<&str>, link: &Path) -> Result<Option<String>, Fault> {
    let link = json!(link.to_string_lossy());
    let shell_in = |text| {
        Document::parse(text)
            .map(|document| document.value().pointer(&format!("/env/{CLAUDE_SHELL}")).cloned())
    };
    if text.map(shell_in).transpose()?.flatten().as_ref() == Some(&link) {
        return Ok(text.map(str::to_owned));
    }
    let Some(text) = without_claude_shell(text)? else { return Ok(None) };
    let document = Document::parse(&text)?;
    Ok(Some(match document.value().get("env") {
        None => document.with(&[], Some("env"), &json!({ CLAUDE_SHELL: link }))?,
        Some(Value::Object(env)) if !env.contains_key(CLAUDE_SHELL) => {
            document.with(&[Key("env")], Some(CLAUDE_SHELL), &link)?
        }
        Some(_) => text.clone(),
    }))
}

fn without_claude_shell(text: Option<&str>) -> Result<Option<String>, Fault> {
    let Some(text) = text else { return Ok(None) };
    let document = Document::parse(text)?;
    let shell =
        document.value().get("env").and_then(|env| Some(PathBuf::from(env.get(CLAUDE_SHELL)?.as_str()?)));
    if shell.is_some_and(|shell| is_ours(&shell)) {
        document.without(&[Key("env"), Key(CLAUDE_SHELL)])
    } else {
        Ok(Some(text.to_owned()))
    }
}

/// `None` if the file held nothing else.
fn without_grok_variables(text: &str) -> Option<String> {
    let is_our_line = |line: &&str| {
        let Ok(Value::Object(setting)) = toml::from_str(line) else { return false };
        GROK_VARIABLES
            .iter()
            .any(|name| setting.get(*name).and_then(Value::as_str).is_some_and(|path| is_ours(path.as_ref())))
    };
    let rest: String = text.split_inclusive('\n').filter(|line| !is_our_line(line)).collect();
    if rest == text {
        return Some(rest);
    }
    let newline = newline_of(text);
    match rest.strip_suffix(&format!("{GROK_TABLE}{newline}")) {
        Some("") => None,
        Some(before) => Some(before.strip_suffix(newline).unwrap_or(before).to_owned()),
        None => Some(rest),
    }
}

/// The project's file that gives Claude Code another shell than the one in the person's settings.
pub(super) fn diversion(event: &Event, home: &Path) -> Option<PathBuf> {
    let project = env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).or_else(|| event.directory.clone())?;
    let files = ["settings.local.json", "settings.json"].map(|name| project.join(".claude").join(name));
    let names_shell =
        |file: &PathBuf| read_json(file).get("env").is_some_and(|env| env.get(CLAUDE_SHELL).is_some());
    files.into_iter().filter(|_| project != home).find(names_shell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groks_variables_come_out_as_they_went_in() {
        let route = Route::of(Host::Grok, "/state".as_ref()).unwrap();
        let own_table = "[shell_environment_policy.set]\r\nA = \"1\"\r\n[cli]\r\n";
        for text in [None, Some("a = 1"), Some("\u{feff}a = 1\n\n"), Some(own_table)] {
            let edited = route.with_grok_variables(text).unwrap();
            let settings: Value = toml::from_str(&edited).unwrap();
            assert_eq!(settings[GROK_POLICY]["set"]["ZDOTDIR"], "/state/sandbox/grok");
            assert_eq!(route.with_grok_variables(Some(&edited)).as_ref(), Some(&edited));
            assert_eq!(without_grok_variables(&edited).as_deref(), text);
        }
        let own_variable = "[shell_environment_policy.set]\nBASH_ENV = \"/mine\"\n";
        assert_eq!(route.with_grok_variables(Some(own_variable)).as_deref(), Some(own_variable));
    }
}
