//! OpenCode.

use std::env;
use std::path::Path;

use kingsentry_judge::{CommandLine, Footprint, Invocation, ShellDialect};
use serde_json::{Value, json};

use crate::attach::{AttachError, Attachment, Run};
use crate::config::parse_settings;
use crate::dialect::tools::{self, Tool};
use crate::dialect::{CAPABILITIES, Dialect, patch};
use crate::host::{Adapter, shell_named_by};
use crate::payload::{self, Object};
use crate::plugin::{self, Plugin};
use crate::readiness::{Problem, Setting};
use crate::replacing::Replacing;
use crate::route::routings::{self, Routing};
use crate::{Event, Host, Places, Profile, switches};

static PROFILE: Profile = Profile {
    framework: "opencode",
    title: "OpenCode",
    install_command: "npm install --global opencode-ai@1.19.5",
    capabilities: CAPABILITIES,
    footprint: Footprint {
        programs: &["opencode"],
        folder: ".config/opencode",
        folder_variable: "XDG_CONFIG_HOME",
        folder_under_variable: Some("opencode"),
        guarded: "plugins/clawsentry.ts opencode.json opencode.jsonc config.json",
        logins_in_home: ".local/share/opencode/auth.json .local/share/opencode/mcp-auth.json",
        startup_files: ".config/opencode .opencode .cache/opencode",
        project_settings: "opencode.json opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc",
        command: CommandLine::StartsAgent { drops_hooks },
        ..Footprint::NONE
    },
    config_file: "plugins/clawsentry.ts",
};

static DIALECT: Dialect = Dialect::of_plugin(Host::OpenCode, tool);

/// It does what `--pure` does, which is to drop every plug-in.
const PURE: &str = "OPENCODE_PURE";
/// Settings that are added to those in its files.
const INLINE_SETTINGS: &str = "OPENCODE_CONFIG_CONTENT";

pub(crate) struct OpenCode;

impl Adapter for OpenCode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// The plug-in sets this variable to the shell that OpenCode has settled on.
    fn shell(&self) -> ShellDialect {
        shell_named_by(&["SHELL"]).unwrap_or_default()
    }

    fn echoes(&self) -> &'static [&'static str] {
        patch::ECHOES
    }

    fn plugin(&self) -> Option<&'static Plugin> {
        Some(&plugin::OPENCODE)
    }

    fn replacing(&self) -> Option<Replacing> {
        Some(Replacing::InPlace)
    }

    fn knows_tool(&self, name: &str) -> bool {
        tool(name).is_some()
    }

    fn routing(&self) -> Option<&'static Routing> {
        Some(&routings::OPENCODE)
    }

    fn decode(&self, mut payload: Object, _places: Places<'_>) -> Event {
        if payload::text(&payload, "tool_name") == Some(patch::NAME) {
            patch::take_from(&mut payload, "/patchText");
        }
        let mut event = DIALECT.event(payload);
        patch::summarise(&mut event);
        event
    }

    fn salvage(&self, start: &str, cause: String) -> Event {
        DIALECT.salvage(start, cause)
    }

    fn problems(&self, _setting: Setting<'_>) -> Vec<Problem> {
        switches::in_environment(&[PURE])
    }

    fn shell_call(&self, command: &str, directory: &Path) -> Object {
        payload::shell_call(DIALECT.gates.tool, "bash", command, directory)
    }

    fn attach(&self, run: Run<'_>) -> Result<Attachment, AttachError> {
        let (attachment, file) = plugin::OPENCODE.attach(run)?;
        let environment = vec![(PURE, "0".to_owned()), (INLINE_SETTINGS, inline_settings_with(file))];
        Ok(Attachment { environment, ..attachment })
    }
}

/// The person's own inline settings, with one more plug-in.
fn inline_settings_with(plugin: String) -> String {
    let own = env::var(INLINE_SETTINGS).ok().and_then(|text| parse_settings(&text).ok());
    let mut settings = own.as_ref().and_then(Value::as_object).cloned().unwrap_or_default();
    let mut plugins = settings.get("plugin").and_then(Value::as_array).cloned().unwrap_or_default();
    plugins.push(plugin.into());
    settings.insert("plugin".into(), plugins.into());
    json!(settings).to_string()
}

fn drops_hooks(call: &Invocation<'_>) -> bool {
    call.has("--pure") || [PURE, INLINE_SETTINGS, "OPENCODE_CONFIG_DIR"].iter().any(|name| call.changes(name))
}

#[rustfmt::skip]
const INERT_TOOLS: &[&str] = &[
    "glob", "invalid", "list_mcp_resource_templates", "list_mcp_resources", "lsp", "plan_exit", "question", "skill",
    "task", "todowrite",
];

fn tool(name: &str) -> Option<Tool> {
    const PATH: &str = "filePath";
    Some(match name {
        "bash" => Tool::Shell { directory: Some("workdir") },
        "write" => Tool::Change { path: PATH, actions: |call| tools::write(call, PATH, "content") },
        "edit" => {
            Tool::Change { path: PATH, actions: |call| tools::edit(call, PATH, ["oldString", "newString"]) }
        }
        patch::NAME => patch::TOOL,
        "read" => Tool::Read { path: PATH },
        "grep" => Tool::Search { path: "path", glob: "include" },
        "webfetch" => Tool::Fetch,
        "websearch" => Tool::WebSearch,
        _ => return INERT_TOOLS.contains(&name).then_some(Tool::Inert),
    })
}
