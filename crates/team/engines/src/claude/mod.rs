//! Claude Code, in print mode with stream-json both ways.

mod decode;
mod session;

use std::fs;
use std::process::Command;

use kingsentry_hosts::Host;
use nix::unistd::geteuid;

use crate::adapter::{Adapter, Dialogue, LoginProbe, Start};
use crate::failure::Fault;

/// How Claude Code's model hands in a structured reply. Hooks see it as a tool call.
pub const REPLY_TOOL: &str = "StructuredOutput";

#[rustfmt::skip]
const ARGUMENTS: &[&str] = &[
    "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
    "--include-partial-messages",
    // "project" is the agent's home. Local settings would come from a repository around it.
    "--setting-sources", "user,project",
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
        if geteuid().is_root() {
            command.args(PERMISSIONS_FOR_ROOT);
        } else {
            command.args(["--permission-mode", "bypassPermissions"]);
        }
        let role = start.folder.join("role.md");
        fs::write(&role, launch.instructions())?;
        command.arg("--append-system-prompt-file").arg(role);
        if let Some(workspace) = &launch.workspace {
            command.arg("--add-dir").arg(workspace);
        }
        command.args(launch.model().map(|model| format!("--model={model}")));
        command.args(start.resume.into_iter().flat_map(|id| ["--resume", id]));
        let schema = start.request.prompt.schema.as_ref();
        command.args(schema.into_iter().flat_map(|schema| ["--json-schema".to_owned(), schema.to_string()]));

        // A background task that ends would wake the model between turns.
        command.env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1").env("CLAUDE_CODE_DISABLE_CRON", "1");
        // Its own ten retries take three minutes.
        launch.environment.suggest(command, "CLAUDE_CODE_MAX_RETRIES", "3");
        Ok(Box::new(session::Stream::new(launch.home.clone(), schema.is_some())))
    }
}
