//! Runs a command of the person's in a workspace, and shows it on the run's card as a tool call.
//!
//! Such a command runs the branch's code, so it is confined as the agent's own commands are.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read as _};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use kingsentry_engines::{ProcessTree, TurnError};
use kingsentry_hosts::program;
use kingsentry_journal::seal_text;
use kingsentry_messages::{review as say, turn};
use kingsentry_protocol::{Translations, TurnEvent};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::{Runner, unready};
use crate::processes::Recorded;
use crate::workspace::Workspace;
use crate::{blocking, variables};

const SHOWN_BYTES: usize = 3000;
/// A process that has slipped out of its tree may keep the pipe open for ever.
const TIME_TO_DRAIN: Duration = Duration::from_secs(2);

pub(super) struct ShellCall<'a> {
    /// What the card calls it.
    pub(super) name: &'a str,
    pub(super) line: &'a str,
    /// From [`Runner::confined`].
    pub(super) command: Command,
    pub(super) time_limit: Option<Duration>,
}

pub(super) struct ShellResult {
    /// The error's kind is `TimedOut` if the limit was reached.
    pub(super) ending: io::Result<ExitStatus>,
    /// The end of what it printed, without secrets, and how it ended unless that was well.
    pub(super) output: String,
    pub(super) duration_ms: u64,
}

impl ShellResult {
    pub(super) fn is_success(&self) -> bool {
        self.ending.as_ref().is_ok_and(ExitStatus::success)
    }
}

impl Runner {
    pub(super) fn confined(&self, line: &str, workspace: &Workspace) -> io::Result<Command> {
        let computer = &self.computer;
        let mut hidden = workspace.out_of_reach()?;
        hidden.push(computer.home.root().to_owned());
        let confined = computer.guard.confine_command(line, workspace.path(), hidden, &program::guard()?)?;
        let mut environment = computer.settings.environment.clone().without(&confined.withheld);
        if workspace.is_foreign() {
            environment = environment.without_secrets();
        }
        match (confined.is_confined, workspace.is_foreign()) {
            (true, _) => {}
            (false, true) => return Err(io::Error::other(say::foreign_needs_sandbox())),
            (false, false) => self.outbox.warn(say::not_confined()),
        }
        let mut command =
            environment.command(&confined.launcher.to_string_lossy()).ok_or(io::ErrorKind::NotFound)?;
        command.args(confined.arguments);
        Ok(command)
    }

    /// No process that it starts outlives it.
    pub(super) async fn run_shell(
        &self,
        call: ShellCall<'_>,
        workspace: &Workspace,
    ) -> Result<ShellResult, TurnError> {
        let ShellCall { name, line, mut command, time_limit } = call;
        self.outbox.push(TurnEvent::ToolCall {
            call: name.into(),
            tool: name.into(),
            input: seal_text(line.to_owned()),
        });
        let (started, tree) = (Instant::now(), ProcessTree::fresh());
        let _recorded = Recorded::new(&self.computer.home, tree).map_err(unready)?;
        let (reader, writer) = io::pipe().map_err(unready)?;
        command.current_dir(workspace.path()).env(variables::ORIGIN, workspace.origin());
        command.stdin(Stdio::null()).stdout(writer.try_clone().map_err(unready)?).stderr(writer);
        tree.adopt(&mut command);
        let tail = Tail::of(reader);
        let ending = self.unless_halted(run_within(command, time_limit)).await;
        blocking(move || tree.end()).await;

        let (ending, printed) = (ending?, seal_text(tail.text().await));
        let output = match &ending {
            Ok(status) if status.success() => printed,
            Ok(status) => format!("{}\n{status}", printed.trim_end()),
            Err(error) => format!("{}\n{error}", printed.trim_end()),
        };
        let duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        let result = ShellResult { ending, output: output.trim().to_owned(), duration_ms };
        self.outbox.push(TurnEvent::ToolResult {
            call: name.into(),
            output: result.output.clone(),
            is_error: !result.is_success(),
            verdict: None,
            reason: None,
            zh: Translations::default(),
            duration_ms: Some(duration_ms),
        });
        Ok(result)
    }
}

async fn run_within(command: Command, limit: Option<Duration>) -> io::Result<ExitStatus> {
    let mut child = tokio::process::Command::from(command).spawn()?;
    let Some(limit) = limit else { return child.wait().await };
    let too_long = |_| io::Error::new(io::ErrorKind::TimedOut, turn::ended_after(format!("{limit:?}")));
    timeout(limit, child.wait()).await.map_err(too_long)?
}

/// The last bytes from a pipe, so that a command which prints without end fills neither memory nor disk.
struct Tail {
    bytes: Arc<Mutex<VecDeque<u8>>>,
    closed: oneshot::Receiver<()>,
}

impl Tail {
    fn of(mut pipe: PipeReader) -> Self {
        let (bytes, (open, closed)) = (Arc::<Mutex<VecDeque<u8>>>::default(), oneshot::channel());
        let kept = Arc::clone(&bytes);
        thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(count @ 1..) = pipe.read(&mut buffer) {
                let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                kept.extend(buffer.iter().take(count));
                let excess = kept.len().saturating_sub(SHOWN_BYTES);
                kept.drain(..excess);
            }
            drop(open);
        });
        Self { bytes, closed }
    }

    async fn text(self) -> String {
        let _ = timeout(TIME_TO_DRAIN, self.closed).await;
        let mut bytes = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        let is_cut = bytes.len() == SHOWN_BYTES;
        let text = String::from_utf8_lossy(bytes.make_contiguous());
        // Half a line could be half a secret, which nothing would recognise.
        if is_cut { text.split_once('\n').unwrap_or_default().1 } else { &text }.to_owned()
    }
}
