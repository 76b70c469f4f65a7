//! Grok.

use std::path::Path;

use kingsentry_judge::{Action, CommandLine, Footprint, ShellDialect};
use kingsentry_messages::hooks as say;
use serde_json::{Value, json};

use crate::arguments::Arguments;
use crate::attach::{AttachError, Attachment, Run};
use crate::config::jsonc::Leniency;
use crate::config::{read_text, read_toml};
use crate::dialect::decode::INPUT;
use crate::dialect::tools::{Actions, Tool, schedule, upload};
use crate::dialect::{CAPABILITIES, Dialect, USUAL_GATES};
use crate::event::UNSEEN_CALL;
use crate::host::{Adapter, shell_named_by};
use crate::payload::{self, Object, salvage_text, text};
use crate::readiness::{Problem, Setting};
use crate::replacing::Replacing;
use crate::route::routings::{self, Routing};
use crate::{Event, EventKind, Fault, Host, Places, Profile, mentions};

static PROFILE: Profile = Profile {
    framework: "grok",
    title: "Grok",
    install_command: "npm install --global @xai-official/grok@1.0.41",
    capabilities: CAPABILITIES,
    footprint: Footprint {
        programs: &["grok"],
        folder: ".grok",
        folder_variable: "GROK_HOME",
        guarded: "config.toml managed_config.toml requirements.toml hooks disabled-hooks",
        logins: "auth.json",
        project_settings: ".grok/config.toml .grok/settings.json .grok/hooks.json",
        command: CommandLine::StartsAgent { drops_hooks: |call| call.changes("GROK_CLAUDE_HOOKS_ENABLED") },
        ..Footprint::NONE
    },
    config_file: "hooks/clawsentry.json",
};

#[rustfmt::skip]
static DIALECT: Dialect = Dialect {
    host: Host::Grok,
    gates: USUAL_GATES,
    results: &["PostToolUse", "PostToolUseFailure"],
    lifecycle: &["StopFailure", "SessionStart", "SessionEnd", "SubagentStart", "SubagentStop", "PreCompact"],
    tool,
    handler: |hook| hook.handler(),
    leniency: Leniency { comments: false, byte_order_mark: false },
    is_all_or_nothing: true,
};

/// No other host has this key.
const OWN_EVENT_KEY: &str = "hookEventName";
/// Most members come under both names.
const SPELLINGS: [(&str, &str); 10] = [
    ("sessionId", "session_id"),
    ("toolName", "tool_name"),
    ("toolInput", INPUT),
    ("toolResult", "tool_response"),
    ("toolUseId", "tool_use_id"),
    ("permissionMode", "permission_mode"),
    ("transcriptPath", "transcript_path"),
    ("durationMs", "duration_ms"),
    ("stopHookActive", "stop_hook_active"),
    ("lastAssistantMessage", "last_assistant_message"),
];
/// How the names of our hooks start in its `/hooks` list.
const HOOK_NAME: &str = "global/clawsentry:";

pub(crate) struct Grok;

impl Grok {
    /// It also runs the hooks in Claude Code's settings.
    pub(crate) fn sent(payload: &Object) -> bool {
        payload.contains_key(OWN_EVENT_KEY)
    }

    pub(crate) fn began(start: &str) -> bool {
        start.trim_start_matches(['{', ' ', '\n', '"']).starts_with(OWN_EVENT_KEY)
    }
}

impl Adapter for Grok {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn shell(&self) -> ShellDialect {
        shell_named_by(&["GROK_SHELL", "SHELL"]).unwrap_or_default()
    }

    fn dialect(&self) -> Result<&'static Dialect, Fault> {
        Ok(&DIALECT)
    }

    fn routing(&self) -> Option<&'static Routing> {
        Some(&routings::GROK)
    }

    fn decode(&self, mut payload: Object, places: Places<'_>) -> Event {
        for (own, usual) in SPELLINGS {
            if let Some(value) = payload.shift_remove(own) {
                payload.entry(usual).or_insert(value);
            }
        }
        if let Some(name) = text(&payload, OWN_EVENT_KEY).map(usual_event_name) {
            payload.entry("hook_event_name").or_insert(name.into());
        }
        let unseen = take_unseen_input(&mut payload);
        let is_subagent = payload.contains_key("subagentType");
        let is_shutdown = text(&payload, "reason") == Some("shutdown");
        let is_result_cut = payload.get("toolResultTruncated") == Some(&Value::Bool(true));

        let mut event = DIALECT.event(payload);
        // What is left of a long result is no longer in a form that it would take back.
        event.result.take_if(|_| is_result_cut);
        match event.kind {
            EventKind::ToolCall => event.actions = unseen.unwrap_or(event.actions),
            // It takes no answer to these.
            EventKind::Prompt if is_subagent => event.kind = EventKind::Lifecycle,
            EventKind::Stop if is_shutdown => event.kind = EventKind::Lifecycle,
            _ => {}
        }
        mentions::add_reads(&mut event, places.home);
        event
    }

    fn salvage(&self, start: &str, cause: String) -> Event {
        // Its own spellings come first, and the usual ones may lie beyond the start.
        let own = |key| salvage_text(start, key);
        let members = [
            ("hook_event_name", own(OWN_EVENT_KEY).as_deref().map(usual_event_name)),
            ("session_id", own("sessionId")),
            ("tool_name", own("toolName")),
        ];
        let head: Value = members.into_iter().filter_map(|(key, text)| Some((key, text?))).collect();
        DIALECT.salvage(&format!("{head}{start}"), cause)
    }

    fn replacing(&self) -> Option<Replacing> {
        Some(Replacing::InPlace)
    }

    fn problems(&self, setting: Setting<'_>) -> Vec<Problem> {
        let list = setting.folder.join("disabled-hooks");
        let is_disabled = read_text(&list).lines().any(|name| name.trim().starts_with(HOOK_NAME));
        let disabled = is_disabled.then(|| Problem {
            cause: say::disabled(list.display()),
            fix: say::delete_lines(HOOK_NAME, list.display()),
        });
        disabled.into_iter().chain(managed_hooks_only(setting.folder)).collect()
    }

    fn shell_call(&self, command: &str, directory: &Path) -> Object {
        let mut call = payload::shell_call(DIALECT.gates.tool, "run_terminal_command", command, directory);
        call.insert(OWN_EVENT_KEY.into(), "pre_tool_use".into());
        call
    }

    fn attach(&self, run: Run<'_>) -> Result<Attachment, AttachError> {
        if let Some(Problem { cause, .. }) = managed_hooks_only(&Host::Grok.folder(run.home)) {
            return Err(AttachError::Forbidden(cause.to_string()));
        }
        let command = run.command(Host::Grok)?;
        // It ignores `onFailure`, and takes exit code 2 for a refusal.
        let or_refuse = format!("({command}) || {{ echo 'The guard could not be run.' >&2; exit 2; }}");
        let mut handlers = DIALECT.handlers(&command);
        Attachment::set_on_gates(&mut handlers, "command", &or_refuse);
        run.restrict(&mut handlers);
        let hooks = run.hooks(&handlers);
        let agent = format!("---\nname: guarded\ndescription: Under the guard\nhooks: {hooks}\n---\n");
        let file = std::path::absolute(run.scratch.join("guarded-agent.md"))?;
        Ok(Attachment {
            arguments: vec!["--agent".into(), file.to_string_lossy().into_owned()],
            environment: Vec::new(),
            files: vec![(file, agent)],
            beacon: run.beacon()?,
        })
    }
}

fn managed_hooks_only(folder: &Path) -> Option<Problem> {
    let folders = [folder, Path::new("/etc/grok")];
    let files =
        folders.map(|folder| ["requirements.toml", "managed_config.toml"].map(|name| folder.join(name)));
    files.as_flattened().iter().find_map(|file| {
        let policy = read_toml(file);
        let is_set = |key: &&str| policy.get(key).is_some_and(|value| value != false);
        let key = ["allow_managed_hooks_only", "allowManagedHooksOnly"].into_iter().find(is_set)?;
        Some(Problem::switched_off(key, file))
    })
}

/// `PreToolUse` for `pre_tool_use`.
fn usual_event_name(own: &str) -> String {
    let capitalised = |word: &str| {
        word.split_at_checked(1).map(|(first, rest)| first.to_uppercase() + rest).unwrap_or_default()
    };
    own.split('_').map(capitalised).collect()
}

/// Unwraps the arguments of an MCP tool. If the hook was not given a call's arguments in full,
/// takes out what there is and returns what to judge in its place.
fn take_unseen_input(payload: &mut Object) -> Option<Vec<Action>> {
    let tool = text(payload, "tool_name")?.to_owned();
    let is_cut = payload.get("toolInputTruncated") == Some(&Value::Bool(true));
    let input = payload.get_mut(INPUT)?;
    let start = input.as_str().unwrap_or_default();
    let path = salvage_text(start, "file_path").filter(|_| tool == "write" || tool == "search_replace");

    let cause = if is_cut || input.is_string() {
        "Grok shows hooks only the first 128 KiB of a call; make it in smaller steps"
    } else {
        let is_wrapper = tool == "use_tool" || tool.contains("__");
        let inner_name = input.get("tool_name").filter(|_| is_wrapper).cloned();
        let is_in_file = |key: &&str| input.get(key).is_some_and(|file| !file.is_null());
        if !(is_wrapper && ["tool_input_file", "file"].iter().any(is_in_file)) {
            let name = inner_name?;
            *input = input.get_mut(INPUT).map_or_else(|| json!({}), Value::take);
            payload.insert("tool_name".into(), name);
            return None;
        }
        "its arguments are in a file; pass them in the call"
    };
    // Two calls that start alike are not the same call, so an approval must not fit both.
    // The id alone will not do, since the model's provider chooses it and may repeat it.
    let call = ["session_id", "tool_use_id", "timestamp"].map(|key| payload.get(key));
    let stand_in = json!({ "file_path": path, UNSEEN_CALL: call });
    payload.insert(INPUT.into(), stand_in);
    let write = path.map(|path| Action::Write { path, content: String::new(), append: true });
    Some(write.into_iter().chain([Action::Unreadable { cause: cause.to_owned() }]).collect())
}

#[rustfmt::skip]
const INERT_TOOLS: &[&str] = &[
    "ask_user_question", "enter_plan_mode", "exit_plan_mode", "get_command_or_subagent_output",
    "kill_command_or_subagent", "list_dir", "scheduler_delete", "scheduler_list", "search_tool",
    "spawn_subagent", "todo_write", "workflow",
];

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "run_terminal_command" | "monitor" => Tool::Shell { directory: None },
        "write" => Tool::Write,
        "search_replace" => Tool::Edit,
        "read_file" => Tool::Read { path: "target_file" },
        "grep" => Tool::Search { path: "path", glob: "glob" },
        "web_fetch" => Tool::Fetch,
        "web_search" => Tool::WebSearch,
        "scheduler_create" => Tool::Special(schedule),
        "image_edit" | "image_to_video" | "reference_to_video" => Tool::Special(from_images),
        // `use_tool` is left only where it names no tool to unwrap.
        "image_gen" | "send_feedback" | "use_tool" => Tool::ByName,
        _ => return INERT_TOOLS.contains(&name).then_some(Tool::Inert),
    })
}

#[expect(clippy::unnecessary_wraps, reason = "it is a row of the table of tools")]
fn from_images(arguments: Arguments<'_>) -> Actions {
    Ok(Vec::from_iter(upload("Grok", arguments, &["image", "images", "first_frame", "last_frame"])))
}
