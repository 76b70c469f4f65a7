//! Kimi CLI (Python) and its successor Kimi Code (TypeScript), which share a hook protocol.

mod config;
mod decode;
mod history;
mod output;
mod tools;

use std::path::Path;
use std::time::Duration;

use kingsentry_judge::{CommandLine, Footprint};

use crate::dialect::reply::{self, Answer};
use crate::discover::Program;
use crate::host::Adapter;
use crate::payload::Object;
use crate::replacing::Replacing;
use crate::route::routings::{self, Routing};
use crate::{Capabilities, Event, Fault, Host, Installed, Launcher, Places, Profile, Reply};

/// The longest timeout that either CLI accepts.
const GATE_TIMEOUT: Duration = Duration::from_mins(10);

/// With other settings, it has other hooks.
const STARTS_AGENT: CommandLine =
    CommandLine::StartsAgent { drops_hooks: |call| call.has("--config --config-file") };

static CLI: Profile = Profile {
    framework: "kimi-cli",
    title: "Kimi CLI",
    install_command: "pip install kimi-cli==1.51.0",
    capabilities: Capabilities {
        rewrites: false,
        asks: false,
        resends_refused_prompts: false,
        hook_timeout: GATE_TIMEOUT,
    },
    footprint: Footprint {
        // Installing Kimi Code renames this one to `kimi-legacy`.
        programs: &["kimi", "kimi-cli", "kimi-legacy"],
        folder: ".kimi",
        folder_variable: "KIMI_SHARE_DIR",
        guarded: "config.toml config.json user-history",
        logins: "credentials",
        startup_files: ".kimi/mcp.json",
        instructions: "KIMI.md",
        command: STARTS_AGENT,
        ..Footprint::NONE
    },
    config_file: "config.toml",
};

static CODE: Profile = Profile {
    framework: "kimi-code",
    title: "Kimi Code",
    install_command: "npm install --global @moonshot-ai/kimi-code@2.12.0",
    capabilities: Capabilities { rewrites: true, ..CLI.capabilities },
    footprint: Footprint {
        programs: &["kimi"],
        folder: ".kimi-code",
        folder_variable: "KIMI_CODE_HOME",
        guarded: "config.toml",
        logins: "credentials",
        startup_files: ".kimi-code/mcp.json",
        command: STARTS_AGENT,
        ..Footprint::NONE
    },
    config_file: "config.toml",
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kimi {
    Cli,
    Code,
}

impl Kimi {
    fn host(self) -> Host {
        match self {
            Self::Cli => Host::KimiCli,
            Self::Code => Host::KimiCode,
        }
    }
}

/// Kimi Code's payloads name no version. 2.11 names the agent in each, and 2.1, which takes no new input
/// or output from a hook and keeps refused prompts, does not.
fn is_current_code(payload: &Object) -> bool {
    payload.contains_key("agent_id")
}

impl Adapter for Kimi {
    fn profile(&self) -> &'static Profile {
        match self {
            Self::Cli => &CLI,
            Self::Code => &CODE,
        }
    }

    fn echoes(&self) -> &'static [&'static str] {
        &["action", "display"]
    }

    fn routing(&self) -> Option<&'static Routing> {
        Some(match self {
            Self::Cli => &routings::KIMI_CLI,
            Self::Code => &routings::KIMI_CODE,
        })
    }

    fn decode(&self, payload: Object, places: Places<'_>) -> Event {
        decode::event(*self, payload, places)
    }

    fn salvage(&self, start: &str, cause: String) -> Event {
        decode::salvage(*self, start, cause)
    }

    fn reply(&self, event: &Event, reply: &Reply) -> Option<String> {
        match Answer::to(event, reply) {
            // Kimi Code hands whatever a prompt hook prints to the model, even `{}`.
            Answer::Silence | Answer::Notice(_) => None,
            Answer::Refusal(reason) => Some(reply::permission(event, "deny", &reason)),
            // Both CLIs ignore "ask", and run the call as it was.
            Answer::Question(reason) => Some(reply::permission(event, "deny", reason)),
            Answer::Command(_) => reply::usual(event, reply),
        }
    }

    fn capabilities(&self, event: &Event) -> Capabilities {
        match self {
            Self::Code if !event.payload.as_object().is_some_and(is_current_code) => {
                Capabilities { resends_refused_prompts: true, ..CLI.capabilities }
            }
            _ => self.profile().capabilities,
        }
    }

    fn replacing(&self) -> Option<Replacing> {
        (*self == Self::Code).then_some(Replacing::InPlace)
    }

    fn knows_tool(&self, name: &str) -> bool {
        tools::is_built_in(*self, name)
    }

    fn recognises(&self, program: &Program) -> bool {
        let is_python = program.script.contains("from kimi_cli");
        match self {
            Self::Cli => is_python,
            // Its npm package and its installer's folder both have this in their name.
            Self::Code => {
                let names = [&program.path.to_string_lossy(), program.script.as_str()];
                !is_python && names.iter().any(|text| text.contains("kimi-code"))
            }
        }
    }

    fn install(&self, path: &Path, text: Option<&str>, launcher: &Launcher) -> Result<String, Fault> {
        config::install(*self, path, text, &launcher.command(self.host()))
    }

    fn uninstall(&self, text: &str) -> Result<Option<String>, Fault> {
        config::uninstall(*self, text)
    }

    fn inspect(&self, text: &str) -> Result<Installed, Fault> {
        config::inspect(*self, text)
    }
}
