//! A person's corrections to the board: editing and deleting tasks, and what an agent leaves behind.

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{AgentId, Task, TaskId, TaskState};

use super::{Board, TaskRecord, check_texts, is_open};
use crate::api::EditTask;
use crate::error::{Error, Result};

impl Board<'_> {
    /// Returns the task, and those that it no longer blocks.
    pub(crate) fn edit(&mut self, edit: EditTask) -> Result<(TaskRecord, Vec<TaskRecord>)> {
        let EditTask { task: id, seen, title, description, owner, reviewer, after, acceptance, .. } = edit;
        check_texts(&title, &description, &acceptance)?;
        let mut record = self.record(id)?.clone();
        let task = &mut record.task;
        if task.updated_at != seen {
            return Err(Error::Conflict(say::task_changed(&id)));
        }
        (task.title, task.description, task.acceptance, task.reviewer) =
            (title, description, acceptance, reviewer);
        if task.after != after {
            self.rescope(task, Some(after), None)?;
        }
        if task.owner != owner {
            self.hand_to(task, owner);
        }
        self.keep(record, None)
    }

    /// Returns the task, and those that waited for it.
    pub(crate) fn delete(&mut self, id: TaskId) -> Result<(TaskRecord, Vec<TaskRecord>)> {
        let deleted = self.record(id)?.clone();
        self.records.retain(|record| record.task.id != id);
        self.last_deleted = self.last_deleted.max(id.0);
        let later = self.change_each(
            |task| task.after.contains(&id),
            |board, task| {
                task.after.retain(|earlier| *earlier != id);
                if task.state == TaskState::Blocked {
                    task.state = board.state_before_work(task);
                }
            },
        );
        Ok((deleted, later))
    }

    /// Frees the open tasks of those who are no longer in the team, and returns them. One that was in
    /// review stays there, for a person or for any agent that may close it.
    pub(crate) fn release_absent(&mut self) -> Vec<TaskRecord> {
        let team = self.team;
        let is_absent = |agent: &Option<AgentId>| {
            agent.as_ref().is_some_and(|agent| team.iter().all(|mate| mate.id != *agent))
        };
        self.change_each(
            |task| is_open(task) && (is_absent(&task.owner) || is_absent(&task.reviewer)),
            |board, task| {
                if is_absent(&task.reviewer) {
                    task.reviewer = None;
                }
                if is_absent(&task.owner) {
                    board.hand_to(task, None);
                }
            },
        )
    }

    /// Work that has begun starts again with the new owner. Work that is finished stays so.
    fn hand_to(&self, task: &mut Task, owner: Option<AgentId>) {
        task.owner = owner;
        if is_open(task) && task.state != TaskState::Review {
            task.state = self.state_before_work(task);
        }
    }

    fn change_each(
        &mut self,
        applies: impl Fn(&Task) -> bool,
        change: impl Fn(&Self, &mut Task),
    ) -> Vec<TaskRecord> {
        let mut changed: Vec<_> =
            self.records.iter().filter(|record| applies(&record.task)).cloned().collect();
        for record in &mut changed {
            change(self, &mut record.task);
            record.task.updated_at = self.now;
            self.replace(record);
        }
        changed
    }
}
