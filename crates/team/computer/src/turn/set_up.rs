//! Makes a new worktree usable: the project's files are copied, and a command such as `npm ci` runs.

use std::sync::Arc;
use std::time::Duration;

use kingsentry_engines::TurnError;
use kingsentry_messages::{review as say, turn};
use kingsentry_protocol::FailureCategory;

use super::shell::ShellCall;
use super::{Runner, failure, unready};
use crate::blocking;
use crate::project::Project;
use crate::workspace::{Workspace, WorkspaceError};

const CALL: &str = "set-up";
const TIME_LIMIT: Duration = Duration::from_mins(30);

impl Runner {
    pub(super) async fn set_up(&self, mut workspace: Workspace) -> Result<Workspace, TurnError> {
        let (computer, outbox) = (Arc::clone(&self.computer), self.outbox.clone());
        let copied = blocking(move || {
            let (project, before) = (Project::of(&computer.home, workspace.origin())?, workspace.changes()?);
            workspace.copy_in(&project.copy, &mut |warning| outbox.warn(warning))?;
            let settings = || Project::settings_in(workspace.origin(), &computer.settings.environment);
            if workspace.is_foreign() {
                outbox.warn(say::foreign_gets_less());
            } else if project.trusted.is_none() && settings().is_ok_and(|settings| !settings.is_empty()) {
                outbox.warn(say::not_trusted());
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
        let command = self.confined(line, workspace).map_err(unready)?;
        let result = self
            .run_shell(ShellCall { name: CALL, line, command, time_limit: Some(TIME_LIMIT) }, workspace)
            .await?;
        if result.is_success() {
            return Ok(());
        }
        let failure = failure(FailureCategory::Workspace, &turn::set_up_failed(), &result.output);
        Err(failure.advising([say::correct_set_up()]).into())
    }
}
