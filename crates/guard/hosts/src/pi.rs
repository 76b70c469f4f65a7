//! pi.

use std::env;
use std::path::Path;

use kingsentry_judge::{CommandLine, Footprint, ShellDialect};
use serde_json::Value;

use crate::attach::{AttachError, Attachment, Run};
use crate::config::read_json;
use crate::dialect::tools::{self, Tool};
use crate::dialect::{CAPABILITIES, Dialect};
use crate::discover::Program;
use crate::host::Adapter;
use crate::payload::{self, Object};
use crate::plugin::{self, Plugin};
use crate::readiness::{Problem, Setting};
use crate::replacing::Replacing;
use crate::route::routings::{self, Routing};
use crate::{Event, Host, Places, Profile, route};

static PROFILE: Profile = Profile {
    framework: "pi",
    title: "pi",
    install_command: "npm install --global @earendil-works/pi-coding-agent@1.11.0",
    capabilities: CAPABILITIES,
    footprint: Footprint {
        programs: &["pi"],
        folder: ".pi/agent",
        folder_variable: "PI_CODING_AGENT_DIR",
        guarded: "extensions/clawsentry.ts settings.json trust.json",
        logins: "auth.json",
        startup_files: ".pi/agent",
        project_settings: PROJECT_SETTINGS,
        // Each of these runs before a command has entered the sandbox.
        hook_switches: "shellpath: shellcommandprefix:",
        command: CommandLine::StartsAgent {
            drops_hooks: |call| {
                call.has("--no-extensions --agent-dir") || call.arguments().iter().any(|word| word == "-ne")
            },
        },
        ..Footprint::NONE
    },
    config_file: "extensions/clawsentry.ts",
};

static DIALECT: Dialect = Dialect::of_plugin(Host::Pi, tool);

const SETTINGS: &str = "settings.json";
const PROJECT_SETTINGS: &str = ".pi/settings.json";

pub(crate) struct Pi;

impl Adapter for Pi {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognises(&self, program: &Program) -> bool {
        program.mentions("pi-coding-agent")
    }

    /// Debian's `pi` prints digits.
    fn shares_name_with_other_software(&self) -> bool {
        true
    }

    fn shell(&self) -> ShellDialect {
        let own = env::home_dir().map(|home| Host::Pi.folder(&home).join(SETTINGS));
        let mut files = [PROJECT_SETTINGS.into()].into_iter().chain(own);
        files
            .find_map(|file| read_json(&file).get("shellPath")?.as_str().map(ShellDialect::of))
            .unwrap_or_default()
    }

    fn plugin(&self) -> Option<&'static Plugin> {
        Some(&plugin::PI)
    }

    fn replacing(&self) -> Option<Replacing> {
        Some(Replacing::InPlace)
    }

    fn knows_tool(&self, name: &str) -> bool {
        tool(name).is_some()
    }

    fn routing(&self) -> Option<&'static Routing> {
        Some(&routings::PI)
    }

    fn decode(&self, mut payload: Object, _places: Places<'_>) -> Event {
        route::remove_prefix(&mut payload);
        DIALECT.event(payload)
    }

    fn salvage(&self, start: &str, cause: String) -> Event {
        DIALECT.salvage(start, cause)
    }

    /// `pi config` switches an extension off with `-PATH`, and a person may write `!PATTERN`.
    fn problems(&self, setting: Setting<'_>) -> Vec<Problem> {
        let excludes_ours = |entry: &&str| match entry.split_at_checked(1) {
            Some(("-" | "!", pattern)) => {
                pattern.contains("clawsentry")
                    || ["*", "**", "*.ts"].iter().any(|all| Path::new(pattern).ends_with(all))
            }
            _ => false,
        };
        let file = setting.folder.join(SETTINGS);
        let settings = read_json(&file);
        let entries = settings.get("extensions").and_then(Value::as_array).into_iter().flatten();
        entries
            .filter_map(Value::as_str)
            .filter(excludes_ours)
            .map(|entry| Problem::switched_off(entry, &file))
            .collect()
    }

    fn shell_call(&self, command: &str, directory: &Path) -> Object {
        payload::shell_call(DIALECT.gates.tool, "bash", command, directory)
    }

    fn attach(&self, run: Run<'_>) -> Result<Attachment, AttachError> {
        let (attachment, file) = plugin::PI.attach(run)?;
        Ok(Attachment { arguments: vec!["--extension".into(), file], ..attachment })
    }
}

fn tool(name: &str) -> Option<Tool> {
    const PATH: &str = "path";
    Some(match name {
        "bash" => Tool::Shell { directory: None },
        "write" => Tool::Change { path: PATH, actions: |call| tools::write(call, PATH, "content") },
        "edit" => {
            Tool::Change { path: PATH, actions: |call| tools::edits(call, PATH, ["oldText", "newText"]) }
        }
        "read" => Tool::Read { path: PATH },
        "grep" => Tool::Search { path: PATH, glob: "glob" },
        // Each call that a script of `codemode` makes is an event of its own.
        "codemode" | "find" | "ls" | "tool_search" => Tool::Inert,
        _ => return None,
    })
}
