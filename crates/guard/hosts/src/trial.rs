//! Runs a hook's command as a host would, under a time limit.

use std::fs::File;
use std::io::{self, Read as _, Seek as _, Write as _};
use std::os::unix::process::CommandExt as _;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use kingsentry_messages::{Message, hooks as say};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde_json::Value;

use crate::{Host, Places, Reply};

/// Far above what a hook takes on a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(5);
const MAX_OUTPUT_BYTES: u64 = 64 << 10;
const COMMAND_NOT_FOUND: i32 = 127;

/// How a hook failed to give an answer.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
pub enum HookFailure {
    Missing,
    Failed(ExitStatus),
    TimedOut,
    Garbled,
    Io(#[from] io::Error),
}

impl HookFailure {
    pub fn message(&self) -> Message {
        match self {
            Self::Missing => say::program_missing(),
            Self::Failed(status) => say::program_broken(status.to_string()),
            Self::TimedOut => say::program_silent(TIME_LIMIT.as_secs()),
            Self::Garbled => say::garbled(),
            Self::Io(error) => say::cannot_start(error.to_string()),
        }
    }
}

/// One shell command for a hook to judge. Nothing runs it.
#[derive(Debug, Clone, Copy)]
pub struct Sample<'a> {
    pub command: &'a str,
    pub directory: &'a Path,
    /// The state folder that the hook is to use in place of the person's.
    pub state: &'a Path,
}

impl Host {
    /// Whether this host would refuse `sample`, given the answer of the hook that `hook_command` starts.
    pub fn would_refuse(self, hook_command: &str, sample: Sample<'_>) -> Result<bool, HookFailure> {
        let payload = Value::from(self.adapter().shell_call(sample.command, sample.directory)).to_string();
        let mut shell = shell(hook_command);
        let answer = output(shell.current_dir(sample.directory).env("CS_HOME", sample.state), &payload)?;
        if answer.trim().is_empty() {
            return Ok(false);
        }
        // A refusal counts only in the very form that the host obeys.
        let answer: Value = serde_json::from_str(&answer).map_err(|_| HookFailure::Garbled)?;
        let reason = answer.pointer("/hookSpecificOutput/permissionDecisionReason").or(answer.get("reason"));
        let Some(reason) = reason.and_then(Value::as_str).map(str::to_owned) else { return Ok(false) };
        let event = self.decode(payload.as_bytes(), Places { home: sample.directory, state: sample.state });
        Ok(self.reply(&event, &Reply::Deny { reason }) == Some(answer.to_string()))
    }
}

pub(crate) fn shell(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script]);
    shell
}

/// What `command` prints when it is given `input`.
pub(crate) fn output(command: &mut Command, input: &str) -> Result<String, HookFailure> {
    // Files and not pipes, which a stray grandchild could keep open.
    let (mut stdin, mut stdout) = (tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(File::try_clone(&stdout)?).stderr(Stdio::null()).process_group(0);
    let mut child = command.spawn()?;

    let deadline = Instant::now() + TIME_LIMIT;
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
            None => {
                killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL).map_err(io::Error::from)?;
                child.wait()?;
                return Err(HookFailure::TimedOut);
            }
        }
    };
    match status.code() {
        Some(0) => {
            let mut printed = Vec::new();
            stdout.rewind()?;
            stdout.take(MAX_OUTPUT_BYTES).read_to_end(&mut printed)?;
            Ok(String::from_utf8_lossy(&printed).into_owned())
        }
        Some(COMMAND_NOT_FOUND) => Err(HookFailure::Missing),
        _ => Err(HookFailure::Failed(status)),
    }
}
