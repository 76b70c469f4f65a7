//! Codex.

mod state;
mod trust;

use std::mem;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kingsentry_judge::{Action, Footprint, ShellDialect};
use kingsentry_messages::hooks as say;
use serde_json::{Value, json};

use crate::attach::{AttachError, Attachment, Run};
use crate::config::jsonc::{Document, Leniency};
use crate::config::{read_json, read_toml};
use crate::dialect::decode::INPUT;
use crate::dialect::reply::{self, Answer};
use crate::dialect::tools::Tool;
use crate::dialect::{self, CAPABILITIES, Dialect, Hook, USUAL_GATES, patch};
use crate::host::{Adapter, shell_named_by};
use crate::notes::Notes;
use crate::payload::{Object, text};
use crate::readiness::{Problem, Setting};
use crate::replacing::Replacing;
use crate::route;
use crate::route::routings::{self, Routing};
use crate::variables::{SHELL_FIELD, account_field};
use crate::{Change, ConfigError, Event, EventKind, Fault, Host, Installed, Places, Profile, Reply};

static PROFILE: Profile = Profile {
    framework: "codex",
    title: "Codex",
    install_command: "npm install --global @openai/codex@0.177.4",
    capabilities: CAPABILITIES,
    footprint: Footprint {
        programs: &["codex"],
        folder: ".codex",
        folder_variable: "CODEX_HOME",
        guarded: "config.toml hooks.json",
        logins: "auth.json",
        startup_files: ".codex/AGENTS.md .codex/AGENTS.override.md",
        project_settings: ".codex/config.toml .codex/hooks.json",
        hook_switches: "hooks=false",
        instructions: "AGENTS.override.md",
        ..Footprint::NONE
    },
    config_file: "hooks.json",
};

static DIALECT: Dialect = Dialect {
    host: Host::Codex,
    gates: USUAL_GATES,
    results: &["PostToolUse"],
    lifecycle: &["SessionStart", "SessionEnd", "SubagentStart", "SubagentStop", "PreCompact"],
    tool,
    handler,
    leniency: Leniency { comments: false, byte_order_mark: false },
    is_all_or_nothing: true,
};

const SETTINGS_FILE: &str = "config.toml";

pub(crate) struct Codex;

impl Adapter for Codex {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// It takes the login shell from the user database, and `SHELL` is as a rule a copy of that.
    fn shell(&self) -> ShellDialect {
        let usual = if cfg!(target_os = "macos") { ShellDialect::Zsh } else { ShellDialect::Bash };
        let login_shell = account_field(SHELL_FIELD).map(|shell| ShellDialect::of(&shell));
        login_shell.or_else(|| shell_named_by(&["SHELL"])).unwrap_or(usual)
    }

    fn echoes(&self) -> &'static [&'static str] {
        patch::ECHOES
    }

    fn dialect(&self) -> Result<&'static Dialect, Fault> {
        Ok(&DIALECT)
    }

    fn routing(&self) -> Option<&'static Routing> {
        Some(&routings::CODEX)
    }

    fn decode(&self, mut payload: Object, places: Places<'_>) -> Event {
        route::remove_prefix(&mut payload);
        let workspace = text(&payload, "workspace_cwd").map(PathBuf::from);
        let mut event = DIALECT.event(payload);
        let elsewhere = separate_directories(&mut event, workspace, places);
        for action in event.actions.iter_mut().chain(&mut event.call) {
            place(action, elsewhere.as_deref());
        }
        if is_remote(&event) {
            let directory = elsewhere.clone().or_else(|| event.directory.clone()).unwrap_or_default();
            for action in event.actions.iter_mut().chain(&mut event.call) {
                move_away(action, &directory.to_string_lossy());
            }
        }
        // Nothing runs, so there is nothing to hold or to save.
        if event.kind == EventKind::ToolCall && event.payload.get("review_only") == Some(&Value::Bool(true)) {
            event.kind = EventKind::Lifecycle;
            event.call = mem::take(&mut event.actions);
        }
        patch::summarise(&mut event);
        if let (Some(Value::Object(input)), Some(directory)) = (event.payload.get_mut(INPUT), elsewhere) {
            input.insert("cwd".into(), directory.to_string_lossy().into());
        }
        event
    }

    fn salvage(&self, start: &str, cause: String) -> Event {
        DIALECT.salvage(start, cause)
    }

    fn reply(&self, event: &Event, reply: &Reply) -> Option<String> {
        let Answer::Command(command) = Answer::to(event, reply) else { return reply::usual(event, reply) };
        // It ignores new input that comes without an allow.
        let members =
            [("permissionDecision", json!("allow")), ("updatedInput", json!({ "command": command }))];
        Some(reply::specific(event, members))
    }

    fn replacing(&self) -> Option<Replacing> {
        Some(Replacing::AsRefusal("block"))
    }

    fn inspect(&self, text: &str) -> Result<Installed, Fault> {
        let mut installed = dialect::settings::inspect(&DIALECT, text)?;
        let settings = Document::parse(text)?.value();
        let keys = settings.as_object().into_iter().flat_map(|settings| settings.keys());
        let unknown = keys.filter(|key| !["hooks", "description"].contains(&key.as_str()));
        let obstacle = |key| say::codex_rejects_key(format!("{key:?}"));
        installed.obstacles.extend(unknown.map(obstacle));
        Ok(installed)
    }

    fn companion(&self, hooks: &Change) -> Result<Option<Change>, ConfigError> {
        trust::following(hooks).map(Some)
    }

    fn problems(&self, setting: Setting<'_>) -> Vec<Problem> {
        let own = setting.folder.join(SETTINGS_FILE);
        let files = [own].into_iter().chain(setting.project_files(&[".codex/config.toml"]));
        let strongest = files.rev().find_map(|file| {
            let settings = read_toml(&file);
            let flag = |name| Some((name, settings.get("features")?.get(name)?.as_bool()?));
            Some((flag("hooks").or_else(|| flag("codex_hooks"))?, file))
        });
        let switch = strongest.filter(|((_, is_on), _)| !is_on);
        let switch =
            switch.map(|((name, _), file)| Problem::switched_off(&format!("features.{name}"), &file));
        switch.into_iter().chain(trust::problem(&setting.config_path())).collect()
    }

    fn attach(&self, run: Run<'_>) -> Result<Attachment, AttachError> {
        let mut handlers = DIALECT.handlers(&run.command(Host::Codex)?);
        Attachment::set_on_gates(&mut handlers, "onFailure", "block");
        run.restrict(&mut handlers);
        let hooks = run.hooks(&handlers);
        let own_file = Host::Codex.config_path(&Host::Codex.folder(run.home));
        let state = trust::for_one_run(&json!({ "hooks": hooks }), &own_file, &read_json(&own_file));

        // Without `--enable`, a trusted project could switch hooks off.
        let mut arguments = vec!["--enable".to_owned(), "hooks".to_owned()];
        let events = hooks.as_object().into_iter().flatten().map(|(event, groups)| (event.as_str(), groups));
        for (key, value) in events.chain([("state", &state)]) {
            arguments.extend(["-c".to_owned(), format!("hooks.{key}={}", inline_toml(value))]);
        }
        Ok(Attachment { arguments, environment: Vec::new(), files: Vec::new(), beacon: run.beacon()? })
    }
}

fn handler(hook: Hook<'_>) -> Value {
    // It warns of a longer timeout for this event.
    let timeout = if hook.event == "SessionEnd" { Duration::from_secs(3) } else { hook.timeout };
    Hook { timeout, ..hook }.handler()
}

#[rustfmt::skip]
const INERT_TOOLS: &[&str] = &[
    "close_agent", "list_agent_models", "request_user_input", "spawn_agent", "tool_search", "update_plan",
    "wait_agent",
];

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "Bash" => Tool::Shell { directory: None },
        patch::NAME => patch::TOOL,
        "view_image" => Tool::Read { path: "path" },
        _ => return INERT_TOOLS.contains(&name).then_some(Tool::Inert),
    })
}

/// A tool event's `cwd` is the directory that the agent chose for that call, which must not pass
/// for the project. Gives the event the turn's directory, and returns the call's if it is another.
fn separate_directories(
    event: &mut Event,
    workspace: Option<PathBuf>,
    places: Places<'_>,
) -> Option<PathBuf> {
    let notes = Notes::per_session(places.state, "codex-directories");
    let named = event.directory.clone()?;
    if event.tool.is_none() {
        if event.kind == EventKind::Prompt && !event.session.is_empty() {
            notes.write(&event.session, &named);
        }
        return None;
    }
    let turn = workspace.or_else(|| notes.read(&event.session)).filter(|turn| *turn != named)?;
    event.directory = Some(turn);
    Some(named)
}

/// Makes `action` happen in the call's directory.
fn place(action: &mut Action, elsewhere: Option<&Path>) {
    let paths = match action {
        // What the agent then types into the process reaches no hook.
        Action::Shell { command, .. } => {
            let (command, directory) = (mem::take(command), elsewhere.map(Path::to_owned));
            *action = Action::InteractiveShell { command, directory };
            return;
        }
        action => action.paths_mut(),
    };
    for (path, directory) in paths.into_iter().zip(elsewhere.into_iter().cycle()) {
        *path = directory.join(&*path).to_string_lossy().into_owned();
    }
}

/// Whether the call acts on another machine's files, of which those here say nothing.
pub(crate) fn is_remote(event: &Event) -> bool {
    event.payload.get("tool_target_is_remote") == Some(&Value::Bool(true))
}

/// Makes `action` the command that would do the same over ssh, which the judge knows how to weigh.
fn move_away(action: &mut Action, directory: &str) {
    let quoted = |word: &str| format!("'{}'", word.replace('\'', r"'\''"));
    let command = match &*action {
        Action::InteractiveShell { command, .. } => command.clone(),
        Action::Write { path, .. } | Action::Edit { path, .. } => format!("echo >> {}", quoted(path)),
        Action::Delete { path } => format!("rm -- {}", quoted(path)),
        Action::Move { from, to } => format!("mv -- {} {}", quoted(from), quoted(to)),
        Action::Read { path } => format!("cat -- {}", quoted(path)),
        _ => return,
    };
    let command = format!("cd {}; {command}", quoted(directory));
    *action = Action::Shell { command: format!("ssh codex-remote {}", quoted(&command)), directory: None };
}

/// JSON's strings, numbers and booleans are TOML's too.
fn inline_toml(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(inline_toml).collect::<Vec<_>>().join(",")),
        Value::Object(members) => {
            let member = |(key, value): (&String, _)| format!("{}={}", json!(key), inline_toml(value));
            format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(","))
        }
        plain => plain.to_string(),
    }
}
