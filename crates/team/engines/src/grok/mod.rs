//! Grok, in headless mode: one process a turn.

mod decode;
mod session;

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::process::Command;

use kingsentry_hosts::Host;
use kingsentry_messages::turn as say;
use kingsentry_protocol::FailureCategory;
use serde_json::{Value, json};

use crate::adapter::{Adapter, Dialogue, LoginProbe, Start};
use crate::failure::Fault;
use crate::role::with_instructions;
use crate::{Environment, Mode, inert};

/// Without `--verbatim` it cuts the middle out of a long prompt.
const ARGUMENTS: &[&str] =
    &["--output-format", "streaming-json", "--no-auto-update", "--always-approve", "--verbatim"];
const EXTRA_ARGUMENTS: &str = "KING_AI_GROK_ARGS";
/// They would replace the guard's agent file, leave the workspace or edit the person's settings.
const FORBIDDEN_ARGUMENTS: &[&str] = &["--agent", "--cwd", "--trust", "--worktree", "-w"];

pub(crate) struct Grok;

impl Adapter for Grok {
    fn host(&self) -> Host {
        Host::Grok
    }

    fn can_change_directory(&self) -> bool {
        false
    }

    fn login_command(&self) -> &'static str {
        "grok login"
    }

    fn login_probe(&self) -> LoginProbe {
        LoginProbe {
            arguments: &["--no-auto-update", "models"],
            input: Vec::new(),
            verdict: |line| match line {
                _ if line.contains("not authenticated") => Some(false),
                _ => line.contains("Available models").then_some(true),
            },
        }
    }

    fn launch(&self, start: &Start<'_>, command: &mut Command) -> Result<Box<dyn Dialogue>, Fault> {
        let launch = start.launch;
        command.args(ARGUMENTS);
        let session = session::Headless::open(start.resume, &launch.environment, command)?;
        command.args(launch.model().map(|model| format!("--model={model}")));
        command.args(launch.reasoning_effort().into_iter().flat_map(|effort| ["--reasoning-effort", effort]));
        if let Some(schema) = &start.request.prompt.schema {
            command.arg("--json-schema").arg(schema.to_string());
        }
        command.args((launch.mode == Mode::WithoutTools).then_some("--disable-web-search"));
        command.args(launch.deny_rules().map(|rule| format!("--deny={rule}")));
        add_servers(start)?;
        // It retries without a word, so a long `Retry-After` would look like a hang and cost it its session.
        launch.environment.suggest(command, "GROK_MAX_RETRIES", "0");
        add_prompt(start, command)?;
        command.args(extra_arguments(&launch.environment)?);
        Ok(Box::new(session))
    }
}

/// The front matter of the agent file is the only place for a single run's MCP servers.
fn add_servers(start: &Start<'_>) -> io::Result<()> {
    let servers = start.launch.trusted().listed_servers(&start.launch.environment);
    match start.attachment.and_then(|attachment| attachment.files.first()) {
        Some((agent_file, text)) if !servers.is_empty() => fs::write(
            agent_file,
            text.replacen("---\n", &format!("---\nmcpServers: {}\n", json!(servers)), 1),
        ),
        _ => Ok(()),
    }
}

fn add_prompt(start: &Start<'_>, command: &mut Command) -> io::Result<()> {
    let (prompt, mut untold) = (start.request.prompt, start.request.untold);
    // The body of the agent file counts only in a new session.
    if let Some((agent_file, _)) = start.attachment.and_then(|attachment| attachment.files.first())
        && let Some(instructions) = untold.take_if(|_| start.resume.is_none())
    {
        OpenOptions::new().append(true).open(agent_file)?.write_all(instructions.as_bytes())?;
    }
    let text =
        inert::without_command_or_files(&with_instructions(untold, &prompt.text), start.launch.directory());
    let mut blocks = vec![json!({ "type": "text", "text": text })];
    for image in &prompt.images {
        blocks.push(json!({ "type": "image", "mimeType": image.mime, "data": image.base64()? }));
    }
    // Not in an argument, which other users can read.
    let file = start.folder.join("prompt.json");
    fs::write(&file, Value::from(blocks).to_string())?;
    command.arg("--prompt-file").arg(file);
    Ok(())
}

fn extra_arguments(environment: &Environment) -> Result<Vec<String>, Fault> {
    let text = environment.get(EXTRA_ARGUMENTS).unwrap_or_default().to_string_lossy();
    let unclosed = || Fault::new(FailureCategory::Unknown, &say::unclosed_quote(EXTRA_ARGUMENTS));
    let arguments = shlex::split(&text).ok_or_else(unclosed)?;
    let mut flags = arguments.iter().filter_map(|argument| argument.split('=').next());
    match flags.find(|flag| FORBIDDEN_ARGUMENTS.contains(flag)) {
        Some(flag) => Err(Fault::new(FailureCategory::Guard, &say::remove_flag(flag, EXTRA_ARGUMENTS))),
        None => Ok(arguments),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extra_arguments_are_split_as_a_shell_would_and_cannot_replace_the_guard() {
        let read = |text| extra_arguments(&Environment::from_iter([(EXTRA_ARGUMENTS, text)]));
        assert_eq!(read("--rules 'be brief'").unwrap(), ["--rules", "be brief"]);
        assert_eq!(read("--agent=mine.md").unwrap_err().category, FailureCategory::Guard);
        assert!(read("--rules 'be").unwrap_err().detail.to_string().contains("unclosed quote"));
    }
}
