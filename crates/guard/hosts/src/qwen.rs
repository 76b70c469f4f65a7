//! Qwen Code.

use std::env;
use std::path::{Path, PathBuf};

use kingsentry_judge::{CommandLine, Footprint};

use crate::config::jsonc::Leniency;
use crate::config::read_env_file;
use crate::dialect::tools::{self, Tool};
use crate::dialect::{CAPABILITIES, Dialect, USUAL_GATES, speaker};
use crate::host::Adapter;
use crate::payload::{self, Object};
use crate::readiness::{Problem, Setting};
use crate::replacing::Replacing;
use crate::route::routings::{self, Routing};
use crate::switches::{self, DISABLE_ALL, Layers};
use crate::{Capabilities, Event, Fault, Host, Places, Profile, mentions};

static PROFILE: Profile = Profile {
    framework: "qwen-code",
    title: "Qwen Code",
    install_command: "npm install --global @qwen-code/qwen-code@0.24.4",
    // Its manual offers `updatedInput`, but it runs the command that the model wrote.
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
        command: CommandLine::StartsAgent {
            drops_hooks: |call| {
                call.has("--bare --safe-mode")
                    || HOOKLESS_MODES.iter().chain(&[SYSTEM_SETTINGS_VARIABLE]).any(|name| call.changes(name))
            },
        },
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
        let project = setting.directory.map(|directory| directory.join(PROJECT_SETTINGS));
        let layers = Layers::read([setting.config_path()].into_iter().chain(project).chain([system]));
        let mut problems = Vec::from_iter(layers.switch(DISABLE_ALL));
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

/// Each call that `exec` or `tool_call` passes on is an event of its own.
#[rustfmt::skip]
const INERT_TOOLS: &[&str] = &[
    "agent", "ask_user_question", "cron_delete", "cron_list", "enter_plan_mode", "exec", "exit_plan_mode", "get_goal",
    "glob", "list_agents", "list_directory", "lsp", "propose_goal", "report_findings", "skill", "structured_output",
    "task_create", "task_list", "task_stop", "task_update", "todo_write", "tool_call", "tool_search", "update_goal",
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
        "enter_worktree" | "exit_worktree" | "loop_wakeup" | "read_mcp_resource" | "record_artifact"
        | "send_message" => Tool::ByName,
        "web_fetch" => Tool::Fetch,
        "web_search" => Tool::WebSearch,
        _ => return INERT_TOOLS.contains(&name).then_some(Tool::Inert),
    })
}
