//! Codex: its app-server for conversations, and `exec` for one-shot turns.

mod decode;
mod exec;
mod sandbox;
mod session;
#[cfg(test)]
mod tests;

use std::process::Command;

use kingsentry_hosts::Host;
use serde_json::{Value, json};

use crate::Mode;
use crate::adapter::{Adapter, Dialogue, LoginProbe, Start};
use crate::failure::Fault;
use crate::json::Lenient;

const SETTINGS: [&str; 7] = [
    "approval_policy=\"never\"",
    // The role has the project's `AGENTS.md`.
    "project_doc_max_bytes=0",
    // Otherwise it waits for the network for ever.
    "features.unbounded_connection_retries=false",
    // What the model types into a terminal fires no hook.
    "features.unified_exec_tty=false",
    // A goal starts turns that nobody asked for.
    "features.goals=false",
    // Otherwise the model is told only the names of its skills.
    "features.omit_skill_descriptions=false",
    // A login shell may replace `PATH`, and with it the commands that the caller has put there.
    "allow_login_shell=false",
];
/// The guard refuses the other tools. This one runs at the provider, where no hook sees it.
const NO_WEB_SEARCH: &str = "web_search=\"disabled\"";

pub(crate) struct Codex;

impl Adapter for Codex {
    fn host(&self) -> Host {
        Host::Codex
    }

    fn login_command(&self) -> &'static str {
        "codex login"
    }

    /// `codex login status` does not know of a provider that needs no login.
    fn login_probe(&self) -> LoginProbe {
        let account = json!({ "id": "account", "method": "account/read", "params": {} });
        LoginProbe {
            arguments: &["app-server"],
            input: vec![session::initialize(), account],
            verdict: |line| {
                let line: Value = serde_json::from_str(line).ok()?;
                let account = line.get("result").filter(|_| line.text("/id") == "account")?;
                Some(account.has("/account") || !account.is("/requiresOpenaiAuth"))
            },
        }
    }

    fn launch(&self, start: &Start<'_>, command: &mut Command) -> Result<Box<dyn Dialogue>, Fault> {
        let mode = start.launch.mode;
        let settings = SETTINGS.into_iter().chain((mode == Mode::WithoutTools).then_some(NO_WEB_SEARCH));
        command.args(settings.flat_map(|setting| ["-c", setting]));
        // `exec` reports only a session's total usage, which is no use without the total so far.
        // It would also need a project's MCP servers, with their keys, in its arguments.
        let has_servers = !start.launch.trusted().mcp_servers.is_empty();
        match start.used.filter(|_| mode != Mode::Conversation && !has_servers) {
            Some(used) => Ok(Box::new(exec::Exec::launch(start, used, command)?)),
            None => Ok(Box::new(session::AppServer::launch(start, command))),
        }
    }
}
