//! Makes a new worktree usable: the project's files are copied, and a command such as `npm ci` runs.

use std::fs::File;
use std::io::{self, Read as _, Seek as _, SeekFrom};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use kingsentry_engines::{ProcessTree, TurnError};
use kingsentry_journal::seal_text;
use kingsentry_messages::review as say;
use kingsentry_protocol::{FailureCategory, TurnEvent};

use super::{Runner, failure, unready};
use crate::processes::Recorded;
use crate::project::Project;
use crate::workspace::{Workspace, WorkspaceError};
use crate::{blocking, variables};

const CALL: &str = "set-up";
const TIME_LIMIT: Duration = Duration::from_mins(30);
const SHOWN_BYTES: u64 = 3000;

impl Runner {
    pub(super) async fn set_up(&self, mut workspace: Workspace) -> Result<Workspace, TurnError> {
        let (computer, outbox) = (Arc::clone(&self.computer), self.outbox.clone());
        let copied = blocking(move || {
            let (project, before) = (Project::of(&computer.home, workspace.origin())?, workspace.changes()?);
            workspace.copy_in(&project.copy, &mut |warning| outbox.warn(warning))?;
            let settings = || Project::settings_in(workspace.origin(), &computer.settings.environment);
            if project.trusted.is_none() && settings().is_ok_and(|settings| !settings.is_empty()) {
                outbox.warn(say::not_trusted().to_string());
            }
            Ok::<_, WorkspaceError>((workspace, project, before))
        });
        let (mut workspace, project, before) = copied.await.map_err(unready)?;
        let line = self.turn.place.setup_command.as_deref().filter(|line| !line.trim().is_empty());
        let outcome = match line.or(project.set_up.as_deref()) {
            Some(line) => self.run_set_up(line, &workspace).await,
            None => Ok(()),
        };
        let succeeded = outcome.is_ok();
        let recorded =
            blocking(move || workspace.record_set_up(&before, succeeded).map(|()| workspace)).await;
        outcome?;
        Ok(recorded.map_err(unready)?)
    }

    async fn run_set_up(&self, line: &str, workspace: &Workspace) -> Result<(), TurnError> {
        self.outbox.push(TurnEvent::ToolCall {
            call: CALL.into(),
            tool: CALL.into(),
            input: seal_text(line.to_owned()),
        });
        let (started, tree, log) =
            (Instant::now(), ProcessTree::fresh(), tempfile::tempfile().map_err(unready)?);
        let _recorded = Recorded::new(&self.computer.home, tree).map_err(unready)?;
        let status = self.unless_halted(self.run_shell(line, workspace, tree, &log)).await;
        blocking(move || tree.end()).await;

        let mut output = seal_text(end_of(&log).unwrap_or_default());
        let is_error = match status? {
            Ok(status) if status.success() => false,
            ending => {
                output = format!(
                    "{output}\n{}",
                    ending.map_or_else(|error| error.to_string(), |status| status.to_string())
                );
                true
            }
        };
        let mut failure =
            failure(FailureCategory::Workspace, "The worktree's set-up command failed.", &output.trim());
        failure.actions.push(say::correct_set_up().to_string());
        let duration_ms = started.elapsed().as_millis().try_into().ok();
        self.outbox.push(TurnEvent::ToolResult {
            call: CALL.into(),
            output,
            is_error,
            verdict: None,
            reason: None,
            duration_ms,
        });
        if is_error { Err(failure.into()) } else { Ok(()) }
    }

    async fn run_shell(
        &self,
        line: &str,
        workspace: &Workspace,
        tree: ProcessTree,
        log: &File,
    ) -> io::Result<ExitStatus> {
        let mut command: Command =
            self.computer.settings.environment.command("sh").ok_or(io::ErrorKind::NotFound)?;
        command.args(["-c", line]).current_dir(workspace.path()).env(variables::ORIGIN, workspace.origin());
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        tree.adopt(&mut command);
        tokio::time::timeout(TIME_LIMIT, tokio::process::Command::from(command).status()).await?
    }
}

fn end_of(mut log: &File) -> io::Result<String> {
    let start = log.metadata()?.len().saturating_sub(SHOWN_BYTES);
    log.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    log.take(SHOWN_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    // Half a line could be half a secret, which nothing would recognise.
    Ok(if start == 0 { &text } else { text.split_once('\n').unwrap_or_default().1 }.to_owned())
}
