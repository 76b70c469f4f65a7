//! Claude Code.

use std::env;

use kingsentry_judge::{Action, CommandLine, Footprint, Invocation, ShellDialect};
use serde_json::{Value, json};

use crate::arguments::Arguments;
use crate::attach::{AttachError, Attachment, Run};
use crate::config::jsonc::Leniency;
use crate::dialect::decode::INPUT;
use crate::dialect::tools::{self, Actions, Tool, USUAL_TEXTS};
use crate::dialect::{CAPABILITIES, Dialect, USUAL_GATES, reply};
use crate::event::{ATTENDED, BORROWED_FROM};
use crate::grok::Grok;
use crate::host::{Adapter, shell_named_by};
use crate::payload::{Object, text};
use crate::readiness::{Problem, Setting};
use crate::route::routings::{self, Routing};
use crate::switches::{DISABLE_ALL, Layers};
use crate::{Capabilities, Event, EventKind, Fault, Host, Places, Profile, Reply, Route};

static PROFILE: Profile = Profile {
    framework: "claude-code",
    title: "Claude Code",
    install_command: "npm install --global @anthropic-ai/claude-code@2.1.358",
    capabilities: Capabilities { asks: true, ..CAPABILITIES },
    footprint: Footprint {
        programs: &["claude"],
        folder: ".claude",
        folder_variable: "CLAUDE_CONFIG_DIR",
        guarded: "settings.json settings.local.json",
        logins: ".credentials.json",
        startup_files: ".claude.json .claude/CLAUDE.md",
        project_settings: ".claude/settings.json .claude/settings.local.json",
        hook_switches: "disableallhooks:true",
        instructions: "CLAUDE.md CLAUDE.local.md",
        valued_options: "--setting-sources",
        command: CommandLine::StartsAgent { drops_hooks },
        ..Footprint::NONE
    },
    config_file: "settings.json",
};

#[rustfmt::skip]
static DIALECT: Dialect = Dialect {
    host: Host::ClaudeCode,
    gates: USUAL_GATES,
    results: &["PostToolUse", "PostToolUseFailure"],
    lifecycle: &["StopFailure", "SessionStart", "SessionEnd", "SubagentStart", "SubagentStop", "PreCompact"],
    tool,
    handler: |hook| hook.handler(),
    leniency: Leniency { comments: false, byte_order_mark: true },
    is_all_or_nothing: false,
};

const MANAGED_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};
/// They do what `--bare` and `--safe-mode` do, which is to drop every hook.
const HOOKLESS_MODES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

pub(crate) struct ClaudeCode;

impl Adapter for ClaudeCode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// Where no variable names bash or zsh, it takes zsh if that is installed.
    fn shell(&self) -> ShellDialect {
        shell_named_by(&["CLAUDE_CODE_SHELL", "SHELL"]).unwrap_or_else(|| {
            let path = env::var_os("PATH").unwrap_or_default();
            let usual = ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"].map(Into::into);
            let has_zsh =
                usual.into_iter().chain(env::split_paths(&path)).any(|folder| folder.join("zsh").exists());
            if has_zsh { ShellDialect::Zsh } else { ShellDialect::Bash }
        })
    }

    fn dialect(&self) -> Result<&'static Dialect, Fault> {
        Ok(&DIALECT)
    }

    fn routing(&self) -> Option<&'static Routing> {
        Some(&routings::CLAUDE_CODE)
    }

    fn decode(&self, payload: Object, places: Places<'_>) -> Event {
        if Grok::sent(&payload) {
            let mut event = Grok.decode(payload, places);
            event.annotate(BORROWED_FROM, PROFILE.framework);
            return event;
        }
        // Where nobody can answer, Claude Code turns a question into a refusal at once.
        let is_attended = env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|flag| flag == "1")
            && text(&payload, "permission_mode") != Some("dontAsk");
        let socket = watched_socket(&payload);
        let mut event = DIALECT.event(payload);
        if let Some(url) = socket.filter(|_| event.kind == EventKind::ToolCall) {
            event.actions = vec![Action::Fetch { url }];
        }
        event.annotate(ATTENDED, is_attended);
        event
    }

    fn salvage(&self, start: &str, cause: String) -> Event {
        if Grok::began(start) { Grok.salvage(start, cause) } else { DIALECT.salvage(start, cause) }
    }

    fn reply(&self, event: &Event, reply: &Reply) -> Option<String> {
        reply::usual(event, reply)
    }

    fn problems(&self, setting: Setting<'_>) -> Vec<Problem> {
        let project = setting.project_files(&[".claude/settings.json", ".claude/settings.local.json"]);
        let files = [setting.config_path()].into_iter().chain(project).chain([MANAGED_SETTINGS.into()]);
        let layers = Layers::read(files);
        let managed_only = Layers::read([MANAGED_SETTINGS.into()]).switch("allowManagedHooksOnly");
        layers
            .switch(DISABLE_ALL)
            .into_iter()
            .chain(managed_only)
            .chain(layers.variables(&HOOKLESS_MODES))
            .collect()
    }

    fn attach(&self, run: Run<'_>) -> Result<Attachment, AttachError> {
        let mut handlers = DIALECT.handlers(&run.command(Host::ClaudeCode)?);
        Attachment::set_on_gates(&mut handlers, "onFailure", "block");
        // These settings outrank a project's, so they say aloud what is otherwise the default.
        let shell = Route::of(Host::ClaudeCode, run.state).and_then(|route| route.claude_variable());
        let modes = HOOKLESS_MODES.into_iter().map(|variable| (variable, "0".to_owned()));
        let modes: Value = modes.chain(shell).collect();
        let settings = json!({ "disableAllHooks": false, "env": modes, "hooks": run.hooks(&handlers) });
        // Not by a hook, which would also refuse the tool that hands in a structured reply.
        let no_tools = ["--tools", "", "--strict-mcp-config"].into_iter().filter(|_| run.refuses_tools);
        Ok(Attachment {
            arguments: no_tools.chain(["--settings", &settings.to_string()]).map(Into::into).collect(),
            environment: HOOKLESS_MODES.into_iter().map(|variable| (variable, "0".to_owned())).collect(),
            files: Vec::new(),
            beacon: run.beacon()?,
        })
    }
}

/// `Monitor` takes a web socket's address in place of a command.
fn watched_socket(payload: &Object) -> Option<String> {
    let input = payload.get(INPUT).filter(|_| text(payload, "tool_name") == Some("Monitor"))?;
    let url = input.pointer("/ws/url")?.as_str()?;
    input.get("command").is_none_or(Value::is_null).then(|| url.to_owned())
}

#[rustfmt::skip]
const INERT_TOOLS: &[&str] = &[
    "Agent", "AskUserQuestion", "CronDelete", "CronList", "EnterPlanMode", "ExitPlanMode", "Glob",
    "ReportFindings", "Skill", "StructuredOutput", "Task", "TaskCreate", "TaskGet", "TaskList", "TaskOutput",
    "TaskStop", "TaskUpdate", "TodoWrite", "ToolSearch",
];

fn drops_hooks(call: &Invocation<'_>) -> bool {
    call.has("--bare --safe-mode")
        || call.mentions("disableAllHooks")
        || call.value("--setting-sources").is_some_and(|sources| !sources.contains("user"))
}

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "Bash" | "Monitor" | "PowerShell" => Tool::Shell { directory: None },
        "Write" => Tool::Write,
        "Edit" => Tool::Edit,
        "MultiEdit" => {
            Tool::Change { path: "file_path", actions: |call| tools::edits(call, "file_path", USUAL_TEXTS) }
        }
        "NotebookEdit" => tools::NOTEBOOK_EDIT,
        "Read" => Tool::Read { path: "file_path" },
        "Grep" => Tool::Special(grep),
        "WebFetch" => Tool::Fetch,
        "WebSearch" => Tool::WebSearch,
        _ => return INERT_TOOLS.contains(&name).then_some(Tool::Inert),
    })
}

/// Unless it is told otherwise, it shows only the names of files.
fn grep(arguments: Arguments<'_>) -> Actions {
    if tools::shows_only_names(arguments)? {
        return Ok(Vec::new());
    }
    Tool::Search { path: "path", glob: "glob" }.actions(arguments)
}
