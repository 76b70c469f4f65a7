//! Qwen Code.

use std::env;
use std::path::{Path, PathBuf};

use kingsentry_judge::{Action, CommandLine, Footprint, Invocation};
use kingsentry_messages::hooks as say;
use serde_json::{Value, json};

use crate::arguments::Arguments;
use crate::config::jsonc::Leniency;
use crate::config::{read_env_file, read_json};
use crate::dialect::settings::{Entry, entries};
use crate::dialect::tools::{self, Actions, Tool};
use crate::dialect::{CAPABILITIES, Dialect, USUAL_GATES, speaker};
use crate::host::Adapter;
use crate::payload::{self, Object};
use crate::readiness::{Problem, Setting};
use crate::replacing::Replacing;
use crate::route::routings::{self, Routing};
use crate::switches::{self, DISABLE_ALL, Layers};
use crate::{Capabilities, Event, Fault, Host, Places, Profile, mentions, notes};

static PROFILE: Profile = Profile {
    framework: "qwen-code",
    title: "Qwen Code",
    install_command: "npm install --global @qwen-code/qwen-code@0.35.1",
    // 0.35 obeys `updatedInput`, but 0.24 runs the command that the model wrote, and payloads name no version.
    capabilities: Capabilities { rewrites: false, ..CAPABILITIES },
    footprint: Footprint {
        programs: &["qwen"],
        folder: ".qwen",
        folder_variable: "QWEN_HOME",
        guarded: "settings.json trustedFolders.json .env",
        logins: "oauth_creds.json mcp-oauth-tokens.json",
        startup_files: ".qwen/QWEN.md .qwen/extensions",
        project_settings: ".qwen/settings.json .qwen/.env .env",
        hook_switches: "disableallhooks:true qwen_code_simple qwen_code_safe_mode qwen_code_system_ qwen_home",
        instructions: "QWEN.md",
        command: CommandLine::StartsAgent { drops_hooks },
        ..Footprint::NONE
    },
    config_file: "settings.json",
};

#[rustfmt::skip]
static DIALECT: Dialect = Dialect {
    host: Host::QwenCode,
    gates: USUAL_GATES,
    results: &["PostToolUse", "PostToolUseFailure"],
    lifecycle: &["StopFailure", "SessionStart", "SessionEnd", "SubagentStart", "SubagentStop", "PreCompact"],
    tool,
    handler: |hook| hook.handler(),
    leniency: Leniency { comments: true, byte_order_mark: false },
    is_all_or_nothing: false,
};

/// They do what `--bare` and `--safe-mode` do, which is to drop every hook.
const HOOKLESS_MODES: [&str; 2] = ["QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE"];
const PROJECT_SETTINGS: &str = ".qwen/settings.json";
const ENV_FILES: [&str; 2] = [".qwen/.env", ".env"];
const SYSTEM_SETTINGS_VARIABLE: &str = "QWEN_CODE_SYSTEM_SETTINGS_PATH";
const SYSTEM_DEFAULTS_VARIABLE: &str = "QWEN_CODE_SYSTEM_DEFAULTS_PATH";
const SYSTEM_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/QwenCode/settings.json"
} else {
    "/etc/qwen-code/settings.json"
};

pub(crate) struct QwenCode;

impl Adapter for QwenCode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn dialect(&self) -> Result<&'static Dialect, Fault> {
        Ok(&DIALECT)
    }

    fn replacing(&self) -> Option<Replacing> {
        Some(Replacing::AsStop)
    }

    fn routing(&self) -> Option<&'static Routing> {
        Some(&routings::QWEN_CODE)
    }

    fn decode(&self, payload: Object, places: Places<'_>) -> Event {
        // The model gets only this part, and after an edit it holds the lines around the change.
        let shown = payload.get("tool_response").and_then(|response| response.get("llmContent")).cloned();
        let mut event = DIALECT.event(payload);
        event.result = shown.filter(|_| event.result.is_some() || event.tool.as_deref() == Some("edit"));
        speaker::keep_only_the_persons(&mut event, places);
        event.actions.extend(mentions::pasted_files(&event));
        event
    }

    fn salvage(&self, start: &str, cause: String) -> Event {
        DIALECT.salvage(start, cause)
    }

    fn project_variables(&self, folder: &Path) -> Vec<(String, String)> {
        let in_files = ENV_FILES.into_iter().flat_map(|file| read_env_file(&folder.join(file)));
        in_files.chain(switches::variables_in(&folder.join(PROJECT_SETTINGS))).collect()
    }

    fn problems(&self, setting: Setting<'_>) -> Vec<Problem> {
        let system =
            env::var_os(SYSTEM_SETTINGS_VARIABLE).map_or_else(|| SYSTEM_SETTINGS.into(), PathBuf::from);
        let defaults = env::var_os(SYSTEM_DEFAULTS_VARIABLE)
            .map_or_else(|| system.with_file_name("system-defaults.json"), PathBuf::from);
        // A project's list holds only for the project's own hooks.
        let mut problems = disabled_hooks(&setting.config_path(), &[&system, &defaults]);
        let project = setting.directory.map(|directory| directory.join(PROJECT_SETTINGS));
        let layers = Layers::read([setting.config_path()].into_iter().chain(project).chain([system]));
        problems.extend(layers.switch(DISABLE_ALL));
        problems.extend(layers.variables(&HOOKLESS_MODES));
        for file in setting.project_files(&ENV_FILES).into_iter().chain([setting.folder.join(".env")]) {
            problems.extend(switches::in_env_file(&file, &HOOKLESS_MODES));
        }
        problems
    }

    fn shell_call(&self, command: &str, directory: &Path) -> Object {
        payload::shell_call(DIALECT.gates.tool, "run_shell_command", command, directory)
    }
}

fn drops_hooks(call: &Invocation<'_>) -> bool {
    let mut variables = HOOKLESS_MODES.iter().chain(&[SYSTEM_SETTINGS_VARIABLE, SYSTEM_DEFAULTS_VARIABLE]);
    call.has("--bare --safe-mode")
        || variables.any(|name| call.changes(name))
        || call.operands().windows(2).any(|pair| matches!(pair, ["hook" | "hooks", "disable" | "remove"]))
}

/// A problem for each of our hooks in `config` that `hooks.disabled` names, there or in one of `others`.
fn disabled_hooks(config: &Path, others: &[&Path]) -> Vec<Problem> {
    let settings = read_json(config);
    let keys: Vec<_> =
        entries(&settings).filter(|entry| entry.is_ours(Host::QwenCode)).map(hook_key).collect();
    let mut problems = Vec::new();
    for file in [config].iter().chain(others) {
        let settings = read_json(file);
        let listed = settings.pointer("/hooks/disabled").and_then(Value::as_array).into_iter().flatten();
        let ours = listed.filter_map(Value::as_str).filter(|name| keys.iter().any(|key| key == name));
        problems.extend(ours.map(|key| Problem {
            cause: say::disabled(file.display()),
            fix: say::remove_key(key, file.display()),
        }));
    }
    problems
}

/// How Qwen Code refers to a hook that has no name, and whose group has no matcher.
fn hook_key(entry: Entry<'_>) -> String {
    let digest = notes::digest(&json!({ "type": "command", "command": entry.command() }).to_string());
    format!("v1:{}:*:{digest:.16}", entry.event)
}

/// Each call that `exec` or `tool_call` passes on is an event of its own.
#[rustfmt::skip]
const INERT_TOOLS: &[&str] = &[
    "advisor", "agent", "ask_user_question", "ask_user_question_async", "cron_delete", "cron_list", "enter_plan_mode",
    "exec", "exit_plan_mode", "get_context_remaining", "get_goal", "glob", "list_agents", "list_directory",
    "list_sub_sessions", "lsp", "propose_goal", "prune_tool_result", "report_findings", "skill", "structured_output",
    "task_create", "task_list", "task_stop", "task_update", "todo_write", "tool_call", "tool_search", "update_goal",
    "wait_for_user_input", "wait_sub_sessions",
];

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "run_shell_command" | "monitor" => Tool::Shell { directory: Some("directory") },
        "write_file" => Tool::Write,
        "edit" => Tool::Edit,
        "notebook_edit" => tools::NOTEBOOK_EDIT,
        "read_file" | "zoom_image" => Tool::Read { path: "file_path" },
        "grep_search" => Tool::Search { path: "path", glob: "glob" },
        "cron_create" => Tool::Special(tools::schedule),
        "autofix_pr" => Tool::Special(autofix_pr),
        "video_gen" => Tool::Special(video_gen),
        "enter_worktree"
        | "exit_worktree"
        | "loop_wakeup"
        | "manage_memory"
        | "mcp_events"
        | "read_mcp_resource"
        | "record_artifact"
        | "search_memory"
        | "send_message"
        | "subscribe_mcp_event" => Tool::ByName,
        "web_fetch" => Tool::Fetch,
        "web_search" => Tool::WebSearch,
        _ => return INERT_TOOLS.contains(&name).then_some(Tool::Inert),
    })
}

/// It pushes to a pull request and answers there. Under `qwen serve`, its schedule outlives the session.
fn autofix_pr(arguments: Arguments<'_>) -> Actions {
    let schedule = (arguments.optional("command")? == Some("schedule")).then_some(Action::Schedule);
    Ok([by_name("autofix_pr", arguments)].into_iter().chain(schedule).collect())
}

/// It sends the files that it starts from to the provider of the video model.
#[expect(clippy::unnecessary_wraps, reason = "it is a row of the table of tools")]
fn video_gen(arguments: Arguments<'_>) -> Actions {
    let upload = tools::upload("Qwen", arguments, &["firstFrame", "lastFrame", "sourceVideo", "references"]);
    Ok([by_name("video_gen", arguments)].into_iter().chain(upload).collect())
}

fn by_name(tool: &str, arguments: Arguments<'_>) -> Action {
    Action::Tool { name: tool.to_owned(), arguments: arguments.0.clone() }
}
