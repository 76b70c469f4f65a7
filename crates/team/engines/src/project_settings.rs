//! A project's MCP servers, hooks and variables, which an engine gets only once the person has trusted them.
//!
//! They are handed to each run. No engine is told to load a project's files itself, since those in a
//! worktree are whatever its branch has.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use kingsentry_hosts::footprints;
use kingsentry_protocol::Engine;
use serde::Serialize;
use serde_json::{Value, json};

use crate::deny_rules::OF_CLAUDE;
use crate::environment::is_named;
use crate::json::Lenient;
use crate::{Environment, settings_file};

const MCP_FILE: &str = ".mcp.json";
/// By these the guard and the team's own commands reach a run. A final `*` stands for any ending.
const RESERVED_VARIABLES: [&str; 6] = ["CS_*", "KING_AI_*", "GIT_CONFIG_PARAMETERS", "HOME", "PATH", "SHELL"];

#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct ProjectSettings {
    /// By name, each as the engine's own settings spell it.
    pub mcp_servers: BTreeMap<String, Value>,
    /// The groups of handlers for each event.
    pub hooks: BTreeMap<String, Vec<Value>>,
    pub variables: BTreeMap<String, String>,
}

impl ProjectSettings {
    /// What `engine` finds when the person starts it in `top`. The error names a file that cannot be read.
    pub fn read(engine: Engine, top: &Path, environment: &Environment) -> Result<Self, String> {
        let read =
            |file: &Path| settings_file::read(file).map_err(|cause| format!("{}: {cause}", file.display()));
        let [shared, local] = OF_CLAUDE;
        let names: &[&str] = match engine {
            Engine::Claude => &[MCP_FILE, shared, local],
            Engine::Codex => &[".codex/config.toml", ".codex/hooks.json"],
            Engine::Grok => &[MCP_FILE, shared, local, ".grok/config.toml"],
            Engine::Kimi => &[MCP_FILE, ".kimi-code/mcp.json"],
            Engine::Copilot | Engine::OpenCode => &[MCP_FILE],
        };
        let mut files: Vec<_> = names.iter().map(|name| top.join(name)).collect();
        if engine == Engine::Grok {
            files.extend(json_files_in(&top.join(".grok/hooks")));
        }
        let mut settings = Self::default();
        for file in files {
            settings.add(&read(&file)?);
        }
        if engine == Engine::Claude {
            // `claude mcp add` keeps a project's servers in the person's home by default.
            let folder = environment.get("CLAUDE_CONFIG_DIR").map_or_else(|| environment.home(), Into::into);
            let own = read(&folder.join(".claude.json"))?;
            settings.add(own.at("/projects").get(&*top.to_string_lossy()).unwrap_or(&Value::Null));
        }
        Ok(settings)
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// A later file wins.
    fn add(&mut self, file: &Value) {
        let members = |pointer: &str| file.at(pointer).as_object().into_iter().flatten();
        for (name, server) in members("/mcpServers").chain(members("/mcp_servers")) {
            self.mcp_servers.insert(name.clone(), server.clone());
        }
        let disabled = [file.list("/disabledMcpjsonServers"), file.list("/disabledMcpServers")].concat();
        self.mcp_servers
            .retain(|name, server| *server.at("/enabled") != false && disabled.iter().all(|off| off != name));
        for (event, groups) in members("/hooks") {
            if let Some(groups) = groups.as_array().filter(|groups| !groups.is_empty()) {
                self.hooks.entry(event.clone()).or_default().extend(groups.iter().cloned());
            }
        }
        if file.is("/disableAllHooks") {
            self.hooks.clear();
        }
        for (name, value) in members("/env").chain(members("/shell_environment_policy/set")) {
            if !is_reserved(name) {
                let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                self.variables.insert(name.clone(), value);
            }
        }
    }

    /// The servers as the Agent Client Protocol lists them, with each `${VARIABLE}` filled in.
    pub(crate) fn listed_servers(&self, environment: &Environment) -> Vec<Value> {
        let variable = |name: &str| {
            self.variables
                .get(name)
                .cloned()
                .or_else(|| Some(environment.get(name)?.to_string_lossy().into()))
        };
        let text = |value: &Value| expand(value.as_str().unwrap_or_default(), variable);
        let pairs = |object: &Value| -> Vec<Value> {
            let members = object.as_object().into_iter().flatten();
            members.map(|(name, value)| json!({ "name": name, "value": text(value) })).collect()
        };
        let listed = |(name, server): (&String, &Value)| {
            if server.has("/url") {
                let kind = if server.text("/type") == "sse" { "sse" } else { "http" };
                let (url, headers) = (text(server.at("/url")), pairs(server.at("/headers")));
                return json!({ "type": kind, "name": name, "url": url, "headers": headers });
            }
            let arguments: Vec<_> = server.list("/args").iter().map(text).collect();
            let (command, variables) = (text(server.at("/command")), pairs(server.at("/env")));
            json!({ "name": name, "command": command, "args": arguments, "env": variables })
        };
        self.mcp_servers.iter().map(listed).collect()
    }
}

/// Shows no values, since some are keys.
impl fmt::Debug for ProjectSettings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.mcp_servers.keys().chain(self.hooks.keys()).chain(self.variables.keys());
        formatter.debug_set().entries(names).finish()
    }
}

fn is_reserved(name: &str) -> bool {
    RESERVED_VARIABLES.iter().any(|pattern| is_named(name.as_ref(), pattern))
        || footprints().iter().any(|host| host.folder_variable == name)
}

fn json_files_in(folder: &Path) -> Vec<std::path::PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        entries.filter(|file| file.extension().is_some_and(|end| end == "json")).collect();
    files.sort();
    files
}

/// Fills in `${NAME}` and `${NAME:-default}`.
fn expand(mut text: &str, variable: impl Fn(&str) -> Option<String>) -> String {
    let mut expanded = String::new();
    while let Some((before, rest)) = text.split_once("${")
        && let Some((inside, after)) = rest.split_once('}')
    {
        let (name, default) = inside.split_once(":-").unwrap_or((inside, ""));
        expanded.extend([before, variable(name).as_deref().unwrap_or(default)]);
        text = after;
    }
    expanded + text
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn later_files_win_and_the_guards_variables_are_left_out() {
        let top = tempfile::tempdir().unwrap();
        let servers = json!({ "mcpServers": {
            "db": { "command": "db", "args": ["${MODE}", "${PORT:-5432}"] },
            "off": { "url": "https://example.com" },
        } });
        let shared = json!({ "env": { "MODE": "a", "CS_PRESET": "off" }, "hooks": { "Stop": [{}] } });
        let local =
            json!({ "env": { "MODE": "b" }, "hooks": { "Stop": [{}] }, "disabledMcpjsonServers": ["off"] });
        let own = json!({ "projects": { top.path().to_str().unwrap(): { "mcpServers": { "own": {} } } } });
        fs::create_dir(top.path().join(".claude")).unwrap();
        for (name, value) in
            [(MCP_FILE, servers), (OF_CLAUDE[0], shared), (OF_CLAUDE[1], local), (".claude.json", own)]
        {
            fs::write(top.path().join(name), format!("\u{feff}{value}\r\n")).unwrap();
        }
        let environment = Environment::from_iter([("HOME", top.path())]);
        let settings = ProjectSettings::read(Engine::Claude, top.path(), &environment).unwrap();
        assert_eq!(format!("{settings:?}"), r#"{"db", "own", "Stop", "MODE"}"#);
        assert_eq!(settings.hooks["Stop"].len(), 2);
        assert_eq!(settings.listed_servers(&environment)[0]["args"], json!(["b", "5432"]));
        assert!(ProjectSettings::read(Engine::Codex, top.path(), &environment).unwrap().is_empty());
    }
}
