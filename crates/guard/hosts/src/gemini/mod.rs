//! Gemini CLI.

mod switches;

use std::path::{Path, PathBuf};

use kingsentry_judge::{Action, CommandLine, Footprint};
use serde_json::{Value, json};

use crate::arguments::{ArgumentError, Arguments};
use crate::config::jsonc::Leniency;
use crate::config::read_env_file;
use crate::dialect::decode::INPUT;
use crate::dialect::reply::{self, Answer};
use crate::dialect::tools::{Actions, Tool};
use crate::dialect::{CAPABILITIES, Dialect, Gates, Hook};
use crate::host::Adapter;
use crate::payload::{self, Object, text};
use crate::readiness::{Problem, Setting};
use crate::replacing::Replacing;
use crate::route::routings::{self, Routing};
use crate::{Event, Fault, Host, Places, Profile, Reply, mentions};

static PROFILE: Profile = Profile {
    framework: "gemini-cli",
    title: "Gemini CLI",
    install_command: "npm install --global @google/gemini-cli@0.72.0",
    capabilities: CAPABILITIES,
    footprint: Footprint {
        programs: &["gemini"],
        folder: ".gemini",
        folder_variable: "GEMINI_CLI_HOME",
        folder_under_variable: Some(".gemini"),
        guarded: "settings.json trustedFolders.json",
        logins: "oauth_creds.json",
        startup_files: ".gemini/GEMINI.md",
        project_settings: ".gemini/settings.json",
        hook_switches: "hooksconfig:{enabled:false",
        instructions: "GEMINI.md",
        command: CommandLine::StartsAgent {
            drops_hooks: |call| call.has("--acp --experimental-acp") || call.mentions("hooksConfig"),
        },
        ..Footprint::NONE
    },
    config_file: "settings.json",
};

static DIALECT: Dialect = Dialect {
    host: Host::GeminiCli,
    gates: Gates { tool: "BeforeTool", prompt: "BeforeAgent", stop: "AfterAgent", skill: None },
    results: &["AfterTool"],
    // Not `PreCompress`, which fires before every request to the model.
    lifecycle: &["SessionStart", "SessionEnd"],
    tool,
    handler,
    leniency: Leniency { comments: true, byte_order_mark: false },
    is_all_or_nothing: false,
};

const SHELL_TOOL: &str = "run_shell_command";
/// What its `/hooks` command calls our hooks.
const HOOK_NAME: &str = "clawsentry";

pub(crate) struct GeminiCli;

impl Adapter for GeminiCli {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn dialect(&self) -> Result<&'static Dialect, Fault> {
        Ok(&DIALECT)
    }

    fn routing(&self) -> Option<&'static Routing> {
        Some(&routings::GEMINI_CLI)
    }

    fn decode(&self, mut payload: Object, _places: Places<'_>) -> Event {
        let mcp_name = mcp_name(&payload);
        if mcp_name.is_none() {
            resolve_paths(&mut payload);
        }
        // The model gets only this part, and after an edit it holds the lines around the change.
        let shown = payload.get("tool_response").and_then(|response| response.get("llmContent")).cloned();
        let mut event = DIALECT.event(payload);
        event.result = shown.filter(|_| event.result.is_some() || event.tool.as_deref() == Some("replace"));
        for action in event.actions.iter_mut().chain(&mut event.call) {
            if let (Action::Tool { name, .. }, Some(mcp_name)) = (action, &mcp_name) {
                name.clone_from(mcp_name);
            }
        }
        event.actions.extend(mentions::pasted_files(&event));
        event
    }

    fn salvage(&self, start: &str, cause: String) -> Event {
        DIALECT.salvage(start, cause)
    }

    fn reply(&self, event: &Event, reply: &Reply) -> Option<String> {
        // It ignores `permissionDecision`, and with no UI a question ends the whole run.
        let refusal = |reason: &str| json!({ "decision": "deny", "reason": reason }).to_string();
        match Answer::to(event, reply) {
            Answer::Silence => None,
            Answer::Refusal(reason) => Some(refusal(&reason)),
            Answer::Question(reason) => Some(refusal(reason)),
            Answer::Notice(_) => reply::usual(event, reply),
            // It merges these arguments into the call's own.
            Answer::Command(command) => {
                Some(reply::specific(event, [("tool_input", json!({ "command": command }))]))
            }
        }
    }

    fn replacing(&self) -> Option<Replacing> {
        Some(Replacing::AsRefusal("deny"))
    }

    fn project_variables(&self, folder: &Path) -> Vec<(String, String)> {
        [".gemini/.env", ".env"].iter().flat_map(|file| read_env_file(&folder.join(file))).collect()
    }

    fn problems(&self, setting: Setting<'_>) -> Vec<Problem> {
        switches::problems(setting)
    }

    fn shell_call(&self, command: &str, directory: &Path) -> Object {
        payload::shell_call(DIALECT.gates.tool, SHELL_TOOL, command, directory)
    }
}

/// It calls a server's tool `mcp_SERVER_TOOL`, in which the two cannot be told apart.
fn mcp_name(payload: &Object) -> Option<String> {
    let context = payload.get("mcp_context")?.as_object()?;
    Some(format!("mcp__{}__{}", text(context, "server_name")?, text(context, "tool_name")?))
}

/// Its file tools drop NUL characters, and an `@` at the start unless a file has that name.
fn resolve_paths(payload: &mut Object) {
    let directory = PathBuf::from(text(payload, "cwd").unwrap_or_default());
    let is_shell = text(payload, "tool_name") == Some(SHELL_TOOL);
    let Some(Value::Object(input)) = payload.get_mut(INPUT).filter(|_| !is_shell) else { return };
    for (_, value) in input.iter_mut().filter(|(key, _)| ["file_path", "dir_path"].contains(&key.as_str())) {
        let Some(path) = value.as_str().map(|path| path.replace('\0', "")) else { continue };
        let first = path.split('/').next().unwrap_or_default();
        let is_literal = || directory.join(if first == "@" { &path } else { first }).exists();
        let stripped = path.strip_prefix('@').map(|rest| rest.trim_start_matches(['/', '\\']));
        *value = stripped.filter(|rest| !rest.is_empty() && !is_literal()).unwrap_or(&path).into();
    }
}

/// It takes exit code 127 for a refusal, so a missing program would stop every prompt. With 1 it
/// warns and carries on, as the other hosts do.
fn handler(hook: Hook<'_>) -> Value {
    json!({
        "type": "command",
        "name": HOOK_NAME,
        "command": hook.or_exit_with(1),
        "timeout": hook.timeout.as_secs() * 1000,
    })
}

#[rustfmt::skip]
const INERT_TOOLS: &[&str] = &[
    "activate_skill", "ask_user", "complete_task", "enter_plan_mode", "exit_plan_mode", "glob", "invoke_agent",
    "list_background_processes", "list_directory", "read_background_output", "update_topic", "write_todos",
];

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        SHELL_TOOL => Tool::Shell { directory: Some("dir_path") },
        "write_file" => Tool::Write,
        "replace" => Tool::Edit,
        "read_file" => Tool::Read { path: "file_path" },
        "read_many_files" => Tool::Special(read_many_files),
        "grep_search" | "search_file_content" => Tool::Search { path: "dir_path", glob: "include_pattern" },
        "web_fetch" => Tool::Special(web_fetch),
        "google_web_search" => Tool::WebSearch,
        _ => return INERT_TOOLS.contains(&name).then_some(Tool::Inert),
    })
}

/// It fetches each word of the prompt that has `://` in it, punctuation and all.
fn web_fetch(arguments: Arguments<'_>) -> Actions {
    let (url, prompt) = (arguments.optional("url")?, arguments.optional("prompt")?);
    url.or(prompt).ok_or(ArgumentError::Missing("prompt"))?;
    let urls = prompt.unwrap_or_default().split_whitespace().filter(|word| word.contains("://"));
    let urls = urls.map(|url| url.trim_start_matches(|character: char| !character.is_alphabetic()));
    Ok(url.into_iter().chain(urls).map(|url| Action::Fetch { url: url.to_owned() }).collect())
}

fn read_many_files(arguments: Arguments<'_>) -> Actions {
    let include = arguments.get("include")?.and_then(Value::as_array);
    let read = |pattern: &Value| {
        let pattern = pattern.as_str().ok_or(ArgumentError::NotText("include"))?.to_owned();
        Ok(if pattern.contains(['*', '?', '[', '{']) {
            Action::Search { path: ".".into(), pattern: ".".into(), glob: Some(pattern) }
        } else {
            Action::Read { path: pattern }
        })
    };
    include.ok_or(ArgumentError::Missing("include"))?.iter().map(read).collect()
}
