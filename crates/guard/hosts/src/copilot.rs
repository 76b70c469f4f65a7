//! GitHub Copilot CLI.

use kingsentry_judge::{Action, CommandLine, Footprint};
use serde_json::{Value, json};

use crate::arguments::{ArgumentError, Arguments};
use crate::attach::{AttachError, Attachment, Run};
use crate::config::jsonc::Leniency;
use crate::dialect::decode::INPUT;
use crate::dialect::reply::{self, Answer};
use crate::dialect::tools::{self, Actions, Tool};
use crate::dialect::{self, CAPABILITIES, Dialect, Hook, USUAL_GATES, patch, speaker};
use crate::discover::Program;
use crate::host::Adapter;
use crate::payload::{Object, text};
use crate::readiness::{Problem, Setting};
use crate::replacing::Replacing;
use crate::route::routings::{self, Routing};
use crate::switches::{DISABLE_ALL, Layers};
use crate::{Event, Fault, Host, Places, Profile, Reply};

static PROFILE: Profile = Profile {
    framework: "copilot-cli",
    title: "Copilot CLI",
    install_command: "npm install --global @github/copilot@1.0.102",
    capabilities: CAPABILITIES,
    footprint: Footprint {
        programs: &["copilot"],
        folder: ".copilot",
        folder_variable: "COPILOT_HOME",
        guarded: "hooks settings.json config.json",
        logins: "config.json mcp-oauth-config",
        startup_files: ".copilot/copilot-instructions.md .copilot/extensions .copilot/installed-plugins \
                        .copilot/mcp-config.json .cache/copilot/pkg Library/Caches/copilot/pkg",
        project_settings: ".claude/settings.json .claude/settings.local.json \
                           .github/copilot/settings.json .github/copilot/settings.local.json",
        hook_switches: "disableallhooks:true",
        instructions: "copilot-instructions.md",
        command: CommandLine::StartsAgent { drops_hooks: |call| call.has("--config-dir") },
        ..Footprint::NONE
    },
    config_file: "hooks/clawsentry.json",
};

/// Under these names of events, it sends Claude Code's members and the names of Claude Code's tools.
static DIALECT: Dialect = Dialect {
    host: Host::CopilotCli,
    gates: USUAL_GATES,
    results: &["PostToolUse", "PostToolUseFailure"],
    lifecycle: &["SessionStart", "SessionEnd", "SubagentStop", "PreCompact"],
    tool,
    handler,
    leniency: Leniency { comments: false, byte_order_mark: false },
    is_all_or_nothing: false,
};

pub(crate) struct CopilotCli;

impl Adapter for CopilotCli {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognises(&self, program: &Program) -> bool {
        program.mentions("@github/copilot") || program.mentions("copilot-cli")
    }

    /// AWS has a `copilot` too.
    fn shares_name_with_other_software(&self) -> bool {
        true
    }

    fn echoes(&self) -> &'static [&'static str] {
        patch::ECHOES
    }

    fn dialect(&self) -> Result<&'static Dialect, Fault> {
        Ok(&DIALECT)
    }

    fn replacing(&self) -> Option<Replacing> {
        Some(Replacing::AsModifiedResult)
    }

    fn routing(&self) -> Option<&'static Routing> {
        Some(&routings::COPILOT_CLI)
    }

    fn decode(&self, mut payload: Object, places: Places<'_>) -> Event {
        // A subagent's calls count as its parent's.
        if let Some(parent) = payload.get("parent_agent_id").cloned() {
            payload.insert("session_id".into(), parent);
        }
        if let Some(mut result) = payload.shift_remove("tool_result") {
            payload.insert(
                "tool_response".into(),
                result.get_mut("text_result_for_llm").map(Value::take).into(),
            );
        }
        // The prompt has an event of its own, in which a refused one is withheld.
        payload.shift_remove("initial_prompt");
        if let Some(name @ ("Edit" | patch::NAME)) = text(&payload, "tool_name")
            && (name == patch::NAME || payload.get(INPUT).is_some_and(Value::is_string))
        {
            patch::take_from(&mut payload, "/input");
        }
        let mut event = DIALECT.event(payload);
        patch::summarise(&mut event);
        speaker::keep_only_the_persons(&mut event, places);
        event
    }

    fn salvage(&self, start: &str, cause: String) -> Event {
        DIALECT.salvage(start, cause)
    }

    fn reply(&self, event: &Event, reply: &Reply) -> Option<String> {
        match Answer::to(event, reply) {
            Answer::Notice(text) => Some(json!({ "additionalContext": text }).to_string()),
            _ => reply::usual(event, reply),
        }
    }

    fn problems(&self, setting: Setting<'_>) -> Vec<Problem> {
        let own = ["config.json", "settings.json"].map(|name| setting.folder.join(name));
        let project: Vec<_> = PROFILE.footprint.project_settings.split_ascii_whitespace().collect();
        let settings = Layers::read(own.into_iter().chain(setting.project_files(&project)));
        [settings, Layers::read([setting.config_path()])]
            .iter()
            .filter_map(|it| it.switch(DISABLE_ALL))
            .collect()
    }

    fn attach(&self, run: Run<'_>) -> Result<Attachment, AttachError> {
        const REASON: &str = "The guard could not be run.";
        let command = run.command(Host::CopilotCli)?;
        // A prompt takes the first pair, and a tool call the second.
        let refusal = json!({
            "decision": "block", "reason": REASON,
            "permissionDecision": "deny", "permissionDecisionReason": REASON,
        });
        let mut handlers = DIALECT.handlers(&command);
        Attachment::set_on_gates(&mut handlers, "command", &format!("({command}) || echo '{refusal}'"));
        run.restrict(&mut handlers);
        let folder = std::path::absolute(run.scratch)?;
        let files = [
            ("plugin.json", json!({ "name": "clawsentry" })),
            ("hooks.json", json!({ "hooks": dialect::groups(&handlers) })),
        ];
        Ok(Attachment {
            arguments: vec!["--plugin-dir".into(), folder.to_string_lossy().into_owned()],
            environment: Vec::new(),
            files: files.map(|(name, json)| (folder.join(name), json.to_string())).into(),
            beacon: run.beacon()?,
        })
    }
}

/// It takes any failure for a refusal, so a missing program would stop every tool call.
fn handler(hook: Hook<'_>) -> Value {
    Hook { command: &hook.or_exit_with(0), ..hook }.handler()
}

#[rustfmt::skip]
const INERT_TOOLS: &[&str] = &[
    "Agent", "AskUserQuestion", "Glob", "TodoWrite", "ask_user", "exit_plan_mode", "fetch_copilot_cli_documentation",
    "glob", "list_agents", "list_bash", "read_agent", "read_bash", "report_intent", "session_store_sql", "skill",
    "sql", "stop_bash", "task", "task_complete", "update_todo", "write_agent",
];
const PATH: &str = "path";

/// Hooks get the first name of a tool. The model and the transcript have the others.
fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "Bash" | "bash" => Tool::Shell { directory: None },
        "Write" | "create" => {
            Tool::Change { path: PATH, actions: |call| tools::write(call, PATH, "file_text") }
        }
        "Edit" | "edit" | "str_replace_editor" => Tool::Change { path: PATH, actions: edit },
        patch::NAME => patch::TOOL,
        "Read" | "view" => Tool::Read { path: PATH },
        "Grep" | "grep" | "rg" => Tool::Special(grep),
        "WebFetch" | "web_fetch" => Tool::Fetch,
        "WebSearch" | "web_search" => Tool::WebSearch,
        _ => return INERT_TOOLS.contains(&name).then_some(Tool::Inert),
    })
}

/// Some models get one tool for all work on files, with a `command` that says which.
fn edit(arguments: Arguments<'_>) -> Actions {
    let path = arguments.required(PATH)?;
    let old = arguments.optional("old_str")?.map(str::to_owned);
    let new = arguments.optional("new_str")?.unwrap_or_default().to_owned();
    Ok(vec![match (old, arguments.optional("command")?) {
        (_, Some("create")) => return tools::write(arguments, PATH, "file_text"),
        (Some(old), _) => tools::replacing(path, old, new),
        (None, Some("view")) => Action::Read { path },
        (None, Some("insert")) => Action::Write { path, content: new, append: true },
        (None, _) => return Err(ArgumentError::Missing("old_str")),
    }])
}

/// It takes one path or several. Unless it is told otherwise, it shows only the names of files.
fn grep(arguments: Arguments<'_>) -> Actions {
    if tools::shows_only_names(arguments)? {
        return Ok(Vec::new());
    }
    let (pattern, glob) = (arguments.required("pattern")?, arguments.optional("glob")?);
    let search = |path: &Value| {
        let path = path.as_str().ok_or(ArgumentError::NotText("paths"))?.to_owned();
        Ok(Action::Search { path, pattern: pattern.clone(), glob: glob.map(str::to_owned) })
    };
    match arguments.get("paths")?.or(arguments.get(PATH)?) {
        Some(Value::Array(paths)) if !paths.is_empty() => paths.iter().map(search).collect(),
        Some(Value::Array(_)) | None => Ok(vec![search(&".".into())?]),
        Some(path) => Ok(vec![search(path)?]),
    }
}
