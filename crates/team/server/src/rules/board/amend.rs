//! The changes that `king-ai host workflow update` makes. The permission table has already said that the
//! actor may close, assign or re-scope a task, so it need not be the task's owner.

use kingsentry_messages::refusal as say;
use kingsentry_protocol::host::ItemStatus;
use kingsentry_protocol::in_turn::TaskStep;
use kingsentry_protocol::{AgentId, Task, TaskId, TaskState};

use super::{Actor, Board, TaskRecord, check_acceptance, refused};
use crate::error::Result;

pub(crate) struct Amendment {
    pub(crate) status: Option<ItemStatus>,
    pub(crate) owner: Option<AgentId>,
    /// Who gets a free task that a person marks as in progress.
    pub(crate) claimant: Option<AgentId>,
    pub(crate) after: Option<Vec<TaskId>>,
    pub(crate) acceptance: Option<Vec<String>>,
    pub(crate) note: Option<String>,
}

impl Board<'_> {
    /// Returns the task, and those that it no longer blocks.
    pub(crate) fn amend(
        &mut self,
        id: TaskId,
        amendment: Amendment,
        by: Actor<'_>,
    ) -> Result<(TaskRecord, Vec<TaskRecord>)> {
        let Amendment { status, owner, claimant, after, acceptance, note } = amendment;
        let mut record = self.record(id)?.clone();
        let task = &mut record.task;
        if after.is_some() || acceptance.is_some() {
            self.rescope(task, after, acceptance)?;
        }
        if let Some(owner) = owner {
            if matches!(task.state, TaskState::Review | TaskState::Done) {
                return Err(refused(task, say::cannot_reassign()));
            }
            task.owner = Some(owner);
            task.state = self.state_before_work(task);
        }
        if let Some(status) = status {
            self.put_in(task, status, claimant, by)?;
        }
        self.keep(record, note)
    }

    pub(super) fn rescope(
        &self,
        task: &mut Task,
        after: Option<Vec<TaskId>>,
        acceptance: Option<Vec<String>>,
    ) -> Result<()> {
        if task.state == TaskState::Done {
            return Err(refused(task, say::scope_fixed()));
        }
        if let Some(acceptance) = acceptance {
            check_acceptance(&acceptance)?;
            task.acceptance = acceptance;
        }
        if let Some(after) = after {
            task.after = self.earlier_than(task.id, after)?;
            let ready = self.state_before_work(task);
            if task.state == TaskState::Blocked
                || ready == TaskState::Blocked && task.state != TaskState::Failed
            {
                task.state = ready;
            }
        }
        Ok(())
    }

    fn put_in(
        &self,
        task: &mut Task,
        status: ItemStatus,
        claimant: Option<AgentId>,
        by: Actor<'_>,
    ) -> Result<()> {
        use TaskState::{Assigned, Blocked, Done, Failed, InProgress, Pending, Review};

        // Nobody passes their own work, whatever their role.
        let needs_review = by.owns(task) && (task.reviewer.is_some() || task.state == Review);
        match (status, task.state) {
            (ItemStatus::Done, _) if needs_review => return self.advance(task, TaskStep::Done, by),
            (ItemStatus::Done, Pending | Assigned | InProgress | Review) => task.state = Done,
            (ItemStatus::Failed, Pending | Blocked | Assigned | InProgress | Review) => task.state = Failed,
            (ItemStatus::InProgress, Pending | Assigned | InProgress) if by.agent().is_none() => {
                let owner = task.owner.clone().or(claimant);
                task.owner = Some(owner.ok_or_else(|| refused(task, say::needs_assignee()))?);
                task.state = InProgress;
            }
            (ItemStatus::InProgress, _) => return self.advance(task, TaskStep::Claim, by),
            (ItemStatus::Review, _) => return self.submit(task, by),
            (ItemStatus::Assigned, Assigned) | (ItemStatus::Pending, Pending) => {}
            (ItemStatus::Assigned, _) => return self.advance(task, TaskStep::Reject, by),
            (ItemStatus::Pending, _) => return self.advance(task, TaskStep::Release, by),
            (ItemStatus::Done | ItemStatus::Failed, _) => {
                return Err(refused(task, say::cannot_close()));
            }
        }
        Ok(())
    }
}
