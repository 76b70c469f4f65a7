//! A job's check. It runs in the worktree after the job's last turn.

use std::io::ErrorKind;

use kingsentry_engines::TurnError;
use kingsentry_journal::seal_text;
use kingsentry_messages::turn as say;
use kingsentry_protocol::{Check, CheckStatus, Failure, FailureCategory, Outcome};

use super::shell::ShellCall;
use super::{Runner, failure, unready};
use crate::blocking;
use crate::project::Project;
use crate::workspace::Workspace;

const CALL: &str = "check";

impl Runner {
    /// The job's own, or else its project's. Work in the person's own folder has none.
    pub(super) fn check_command(&self, workspace: &Workspace) -> Result<Option<String>, Failure> {
        match self.turn.job.as_ref().filter(|_| workspace.branch().is_some()) {
            None => Ok(None),
            Some(job) if job.check_command.is_some() => Ok(job.check_command.clone()),
            Some(_) => Ok(Project::of(&self.computer.home, workspace.origin()).map_err(cannot_check)?.check),
        }
    }

    pub(super) async fn check(&self) -> Result<Outcome, TurnError> {
        let (mut workspace, _lock) = self.open_workspace().await?;
        let Some(line) = self.check_command(&workspace)? else { return Ok(Outcome::Checked { check: None }) };
        let command = self.confined(&line, &workspace).map_err(cannot_check)?;
        let guard = self.computer.guard.clone();
        let mut workspace =
            blocking(move || workspace.begin_check(&guard).map(|()| workspace)).await.map_err(unready)?;
        let call =
            ShellCall { name: CALL, line: &line, command, time_limit: self.computer.settings.limits.tool };
        let result = self.run_shell(call, &workspace).await;
        blocking(move || workspace.end_check()).await.map_err(unready)?;

        let result = result?;
        let status = match &result.ending {
            Ok(status) if status.success() => CheckStatus::Passed,
            Ok(_) => CheckStatus::Failed,
            Err(error) if error.kind() == ErrorKind::TimedOut => CheckStatus::TimedOut,
            Err(_) => CheckStatus::NotRun,
        };
        let check = Check {
            command: seal_text(line),
            status,
            output: result.output,
            duration_ms: result.duration_ms,
            is_outdated: false,
        };
        Ok(Outcome::Checked { check: Some(check) })
    }
}

fn cannot_check(cause: impl std::fmt::Display) -> Failure {
    failure(FailureCategory::Workspace, &say::check_not_started(), &cause)
}
