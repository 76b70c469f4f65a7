//! Claude Code.

mod tools;

use std::env;
use std::path::Path;

use kingsentry_judge::{CommandLine, Footprint, Invocation, ShellDialect};
use serde_json::{Value, json};

use crate::attach::{AttachError, Attachment, Run};
use crate::config::jsonc::Leniency;

use crate::dialect::{CAPABILITIES, Dialect, Gates, SKILL_GATE, USUAL_GATES};
use crate::event::{ATTENDED, BORROWED_FROM};
use crate::grok::Grok;
use crate::host::{Adapter, shell_named_by};
use crate::payload::{Object, text};
use crate::readiness::{Problem, Setting};
use crate::replacing::Replacing;
use crate::route::routings::{self, Routing};
use crate::switches::{DISABLE_ALL, Layers, variables_in};
use crate::{Capabilities, Event, EventKind, Fault, Host, Places, Profile, Route, mentions};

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
        startup_files: ".claude.json .claude/CLAUDE.md .local/share/claude",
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
    gates: Gates { skill: Some(SKILL_GATE), ..USUAL_GATES },
    results: &["PostToolUse", "PostToolUseFailure"],
    lifecycle: &["StopFailure", "SessionStart", "SessionEnd", "SubagentStart", "SubagentStop", "PreCompact"],
    tool: tools::tool,
    handler: |hook| hook.handler(),
    leniency: Leniency { comments: false, byte_order_mark: true },
    is_all_or_nothing: false,
};

const PROJECT_SETTINGS: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];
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
        let exception = tools::exception(&payload);
        let mut event = DIALECT.event(payload);
        if let Some(action) = exception.filter(|_| event.kind == EventKind::ToolCall) {
            event.actions = vec![action];
        }
        mentions::add_reads(&mut event, places.home);
        event.annotate(ATTENDED, is_attended);
        event
    }

    fn salvage(&self, start: &str, cause: String) -> Event {
        if Grok::began(start) { Grok.salvage(start, cause) } else { DIALECT.salvage(start, cause) }
    }

    /// A skill's command can only be let through or refused.
    fn capabilities(&self, event: &Event) -> Capabilities {
        let usual = PROFILE.capabilities;
        if event.name == SKILL_GATE { Capabilities { rewrites: false, asks: false, ..usual } } else { usual }
    }

    fn replacing(&self) -> Option<Replacing> {
        Some(Replacing::InPlace)
    }

    fn project_variables(&self, folder: &Path) -> Vec<(String, String)> {
        PROJECT_SETTINGS.iter().flat_map(|file| variables_in(&folder.join(file))).collect()
    }

    fn problems(&self, setting: Setting<'_>) -> Vec<Problem> {
        let project = setting.project_files(&PROJECT_SETTINGS);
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

fn drops_hooks(call: &Invocation<'_>) -> bool {
    call.has("--bare --safe-mode")
        || call.mentions("disableAllHooks")
        || call.value("--setting-sources").is_some_and(|sources| !sources.contains("user"))
}
