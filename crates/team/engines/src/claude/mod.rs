//! Claude Code, in print mode with stream-json both ways.

mod decode;
mod session;

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::{fs, io};

use kingsentry_hosts::Host;
use nix::unistd::geteuid;
use serde_json::json;

use crate::adapter::{Adapter, Dialogue, LoginProbe, Start};
use crate::failure::Fault;

/// How Claude Code's model hands in a structured reply. Hooks see it as a tool call.
pub const REPLY_TOOL: &str = "StructuredOutput";

#[rustfmt::skip]
const ARGUMENTS: &[&str] = &[
    "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
    "--include-partial-messages",
    // In print mode it would run a project's hooks and MCP servers without asking for trust.
    "--setting-sources", "user",
    // Otherwise a resumed session keeps the role that it began with.
    "--system-prompt-snapshot", "off",
    // These wait for a person, or start turns that nobody asked for.
    "--disallowed-tools", "AskUserQuestion,EnterPlanMode,Monitor,ScheduleWakeup,Workflow",
];
/// It refuses root the mode that never prompts, so root gets the usual tools by name.
#[rustfmt::skip]
const PERMISSIONS_FOR_ROOT: &[&str] = &[
    "--permission-mode", "acceptEdits",
    "--allowed-tools", "Bash,Edit,NotebookEdit,Read,Skill,WebFetch,WebSearch,Write",
];

pub(crate) struct Claude;

impl Adapter for Claude {
    fn host(&self) -> Host {
        Host::ClaudeCode
    }

    fn login_command(&self) -> &'static str {
        "claude auth login"
    }

    fn login_probe(&self) -> LoginProbe {
        LoginProbe {
            arguments: &["auth", "status"],
            input: Vec::new(),
            verdict: |line| Some(line.split_once("\"loggedIn\":")?.1.trim_start().starts_with("true")),
        }
    }

    fn launch(&self, start: &Start<'_>, command: &mut Command) -> Result<Box<dyn Dialogue>, Fault> {
        let launch = start.launch;
        command.args(ARGUMENTS);
        let servers = &launch.trusted().mcp_servers;
        if !servers.is_empty() {
            // Not in an argument, since a server's settings may hold a key.
            let file = start.folder.join("mcp.json");
            fs::write(&file, json!({ "mcpServers": servers }).to_string())?;
            command.arg("--mcp-config").arg(file);
        }
        if geteuid().is_root() {
            command.args(PERMISSIONS_FOR_ROOT);
            command.args(servers.keys().map(|name| format!("--allowed-tools=mcp__{name}")));
        } else {
            command.args(["--permission-mode", "bypassPermissions"]);
        }
        let role = start.folder.join("role.md");
        fs::write(&role, &launch.role)?;
        command.arg("--append-system-prompt-file").arg(role);
        command.arg("--add-dir").arg(&launch.home);
        command.arg("--plugin-dir").arg(skills_plugin(start)?);
        command.args(launch.deny_rules().map(|rule| format!("--disallowed-tools={rule}")));
        command.args(launch.model().map(|model| format!("--model={model}")));
        command.args(start.resume.into_iter().flat_map(|id| ["--resume", id]));
        let schema = start.request.prompt.schema.as_ref();
        command.args(schema.into_iter().flat_map(|schema| ["--json-schema".to_owned(), schema.to_string()]));

        // A background task that ends would wake the model between turns.
        command.env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1").env("CLAUDE_CODE_DISABLE_CRON", "1");
        // Otherwise a `cd` would last until the next restart, and a repeated call could mean other files.
        command.env("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR", "1");
        // Its own memory belongs to the folder, and so to the person's sessions there.
        command.env("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1");
        // Its own ten retries take three minutes.
        launch.environment.suggest(command, "CLAUDE_CODE_MAX_RETRIES", "3");
        Ok(Box::new(session::Stream::new(launch.directory().to_owned(), schema.is_some())))
    }
}

/// Without a project's settings it loads no skills from a further directory either, except as a plugin's.
fn skills_plugin(start: &Start<'_>) -> io::Result<PathBuf> {
    let plugin = start.folder.join("team");
    fs::create_dir(&plugin)?;
    symlink(start.launch.home.join(".claude/skills"), plugin.join("skills"))?;
    Ok(plugin)
}
