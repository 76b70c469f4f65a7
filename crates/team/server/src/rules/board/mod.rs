//! The task board: which steps a task can take, by whom, and who has to know.

mod amend;
mod edit;

pub(crate) use amend::Amendment;
use jiff::Timestamp;
use kingsentry_messages::{Message, refusal as say};
use kingsentry_protocol::in_turn::{ChangeTask, CreateTask, TaskStep};
use kingsentry_protocol::{AgentId, ConversationId, Role, Task, TaskId, TaskKind, TaskState, Teammate};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, limit, require};

const MAX_TASKS: usize = 1000;
const MAX_CRITERIA: usize = 50;
const MAX_CRITERION_BYTES: usize = 1000;
const MAX_TITLE_BYTES: usize = 500;
const MAX_DETAIL_BYTES: usize = 32 << 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TaskRecord {
    pub(crate) task: Task,
    /// The agent that hears when it fails, or when all its tasks are done.
    pub(crate) creator: Option<AgentId>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Actor<'a> {
    Person(&'a str),
    Agent(&'a Teammate),
}

impl<'a> Actor<'a> {
    pub(crate) fn name(self) -> &'a str {
        match self {
            Self::Person(name) => name,
            Self::Agent(agent) => &agent.name,
        }
    }

    pub(crate) fn agent(self) -> Option<&'a AgentId> {
        match self {
            Self::Person(_) => None,
            Self::Agent(agent) => Some(&agent.id),
        }
    }

    /// A person can stand in for anyone.
    fn acts_for(self, agent: Option<&AgentId>) -> bool {
        self.agent().is_none_or(|own| Some(own) == agent)
    }

    fn owns(self, task: &Task) -> bool {
        self.agent().is_some() && self.agent() == task.owner.as_ref()
    }
}

/// Roles are not its business: the caller has checked the actor against the permission table.
pub(crate) struct Board<'a> {
    pub(crate) conversation: ConversationId,
    pub(crate) team: &'a [Teammate],
    /// Those of the team whose role may close tasks.
    pub(crate) closers: Vec<&'a Teammate>,
    pub(crate) records: Vec<TaskRecord>,
    pub(crate) now: Timestamp,
    /// The highest number of a task that was deleted.
    pub(crate) last_deleted: u32,
}

impl Board<'_> {
    pub(crate) fn add(
        &mut self,
        new: CreateTask,
        kind: TaskKind,
        acceptance: Vec<String>,
        by: Actor<'_>,
    ) -> Result<TaskRecord> {
        let CreateTask { title, description, owner, reviewer, after, .. } = new;
        check_texts(&title, &description, &acceptance)?;
        let id = TaskId(self.records.last().map_or(0, |last| last.task.id.0).max(self.last_deleted) + 1);
        if self.records.len() >= MAX_TASKS {
            return Err(Error::Conflict(say::too_many_tasks(MAX_TASKS)));
        }
        self.check_pair(owner.as_ref(), reviewer.as_ref())?;
        let after = self.earlier_than(id, after)?;

        let (conversation, state) = (self.conversation.clone(), TaskState::Done);
        let mut task = Task {
            id,
            conversation,
            kind,
            title,
            description,
            acceptance,
            state,
            owner,
            reviewer,
            after,
            note: None,
            updated_at: self.now,
        };
        if kind != TaskKind::Artifact {
            task.state = self.state_before_work(&task);
        }
        let record = TaskRecord { task, creator: by.agent().cloned() };
        self.records.push(record.clone());
        Ok(record)
    }

    /// Returns the task, and those that it no longer blocks. Without `may_close`, a finished task goes to
    /// review even if it has no reviewer, unless no teammate may close it.
    pub(crate) fn step(
        &mut self,
        change: ChangeTask,
        by: Actor<'_>,
        may_close: bool,
    ) -> Result<(TaskRecord, Vec<TaskRecord>)> {
        let mut record = self.record(change.task)?.clone();
        if change.step == TaskStep::Done && !may_close {
            self.submit(&mut record.task, by)?;
        } else {
            self.advance(&mut record.task, change.step, by)?;
        }
        self.keep(record, change.note)
    }

    /// Puts a changed task back on the board.
    fn keep(
        &mut self,
        mut record: TaskRecord,
        note: Option<String>,
    ) -> Result<(TaskRecord, Vec<TaskRecord>)> {
        limit(say::note(), note.as_deref().unwrap_or_default(), MAX_DETAIL_BYTES)?;
        let (id, before) = (record.task.id, &self.record(record.task.id)?.task);
        if (&before.owner, &before.reviewer) != (&record.task.owner, &record.task.reviewer) {
            // A task that an earlier release stored may name an agent that has left.
            record.task.reviewer.take_if(|reviewer| {
                before.reviewer.as_ref() == Some(reviewer) && check_member(self.team, reviewer).is_err()
            });
            self.check_pair(record.task.owner.as_ref(), record.task.reviewer.as_ref())?;
        }
        record.task.note = note.or(record.task.note);
        record.task.updated_at = self.now;
        self.replace(&record);

        let waits_for_it =
            |other: &&TaskRecord| other.task.state == TaskState::Blocked && other.task.after.contains(&id);
        let mut freed: Vec<_> = self.records.iter().filter(waits_for_it).cloned().collect();
        for TaskRecord { task, .. } in &mut freed {
            (task.state, task.updated_at) = (self.state_before_work(task), self.now);
        }
        freed.retain(|other| other.task.state != TaskState::Blocked);
        for other in &freed {
            self.replace(other);
        }
        Ok((record, freed))
    }

    /// Who has to act on the task in the state that it has just reached.
    pub(crate) fn whom_to_wake(&self, record: &TaskRecord) -> Vec<AgentId> {
        let TaskRecord { task, creator } = record;

        match task.state {
            TaskState::Pending => {
                let could_take =
                    |mate: &&Teammate| mate.role == Role::Builder && task.reviewer.as_ref() != Some(&mate.id);
                let mut woken: Vec<_> =
                    self.team.iter().filter(could_take).map(|mate| mate.id.clone()).collect();
                // A note says why it was given up, which whoever planned it has to hear.
                woken.extend(
                    creator.clone().filter(|creator| task.note.is_some() && !woken.contains(creator)),
                );
                woken
            }
            TaskState::Assigned => Vec::from_iter(task.owner.clone()),
            TaskState::Review => Vec::from_iter(self.reviewer_of(task, creator.as_ref())),
            TaskState::Done
                if self.records.iter().any(|other| other.creator == *creator && is_open(&other.task)) =>
            {
                Vec::new()
            }
            TaskState::Done | TaskState::Failed => Vec::from_iter(creator.clone()),
            TaskState::Blocked | TaskState::InProgress => Vec::new(),
        }
    }

    /// Its own reviewer, or else another teammate who may close it: its creator first, then a reviewer.
    fn reviewer_of(&self, task: &Task, creator: Option<&AgentId>) -> Option<AgentId> {
        let others = self.closers.iter().filter(|mate| Some(&mate.id) != task.owner.as_ref());
        let best = others.min_by_key(|mate| (Some(&mate.id) != creator, mate.role != Role::Reviewer));
        task.reviewer.clone().or_else(|| best.map(|mate| mate.id.clone()))
    }

    /// The owner has finished, and leaves it to someone else to close the task, if a teammate can.
    fn submit(&self, task: &mut Task, by: Actor<'_>) -> Result<()> {
        let is_begun = matches!(task.state, TaskState::Assigned | TaskState::InProgress);
        if !is_begun || !by.acts_for(task.owner.as_ref()) {
            return Err(refusal(task, &TaskStep::Done));
        }
        let is_alone = by.owns(task) && self.reviewer_of(task, None).is_none();
        task.state = if is_alone { TaskState::Done } else { TaskState::Review };
        Ok(())
    }

    fn advance(&self, task: &mut Task, step: TaskStep, by: Actor<'_>) -> Result<()> {
        use TaskState::{Assigned, Blocked, Done, Failed, InProgress, Pending, Review};

        let owns = by.acts_for(task.owner.as_ref());
        let reviews = by.acts_for(task.reviewer.as_ref()) || task.reviewer.is_none() && !by.owns(task);
        let is_free = task.owner.is_none();
        task.state = match (step, task.state) {
            (TaskStep::Claim, Pending | Assigned | InProgress)
                if by.agent().is_some() && (is_free || owns) =>
            {
                task.owner = by.agent().cloned();
                InProgress
            }
            (TaskStep::Release, Blocked | Assigned | InProgress) if owns => {
                task.owner = None;
                self.state_before_work(task)
            }
            (TaskStep::Assign { owner }, state)
                if state != Review && (state != Done || by.agent().is_none()) =>
            {
                task.owner = Some(owner);
                self.state_before_work(task)
            }
            (TaskStep::Done, Assigned | InProgress) if owns && task.reviewer.is_some() => Review,
            (TaskStep::Done, Assigned | InProgress) if owns => Done,
            (TaskStep::Approve, Review) if !by.owns(task) => Done,
            (TaskStep::Reject, Review) if reviews => self.state_before_work(task),
            (TaskStep::Fail, Pending | Blocked | Assigned | InProgress | Review) => Failed,
            (step, _) => return Err(refusal(task, &step)),
        };
        Ok(())
    }

    /// Only earlier tasks can be waited for, so there is never a cycle.
    fn earlier_than(&self, id: TaskId, mut after: Vec<TaskId>) -> Result<Vec<TaskId>> {
        after.sort_unstable();
        after.dedup();
        after.iter().try_for_each(|earlier| self.record(*earlier).map(drop))?;
        if after.last().is_some_and(|last| *last >= id) {
            return Err(Error::Invalid(say::waits_for_later(&id)));
        }
        Ok(after)
    }

    fn state_before_work(&self, task: &Task) -> TaskState {
        let is_done =
            |id: &TaskId| self.record(*id).is_ok_and(|earlier| earlier.task.state == TaskState::Done);
        match (task.after.iter().all(is_done), &task.owner) {
            (false, _) => TaskState::Blocked,
            (true, None) => TaskState::Pending,
            (true, Some(_)) => TaskState::Assigned,
        }
    }

    fn check_pair(&self, owner: Option<&AgentId>, reviewer: Option<&AgentId>) -> Result<()> {
        if owner.is_some() && owner == reviewer {
            return Err(Error::Conflict(say::owner_reviews()));
        }
        owner.into_iter().chain(reviewer).try_for_each(|agent| check_member(self.team, agent))
    }

    fn record(&self, id: TaskId) -> Result<&TaskRecord> {
        let found = self.records.binary_search_by_key(&id, |record| record.task.id).ok();
        found.and_then(|at| self.records.get(at)).ok_or_else(|| Error::NotFound(say::task(&id)))
    }

    fn replace(&mut self, record: &TaskRecord) {
        if let Some(kept) = self.records.iter_mut().find(|kept| kept.task.id == record.task.id) {
            kept.clone_from(record);
        }
    }
}

fn is_open(task: &Task) -> bool {
    !matches!(task.state, TaskState::Done | TaskState::Failed)
}

fn check_texts(title: &str, description: &str, acceptance: &[String]) -> Result<()> {
    check_acceptance(acceptance)?;
    require(say::task_title(), title, MAX_TITLE_BYTES)?;
    limit(say::task_description(), description, MAX_DETAIL_BYTES)
}

fn check_acceptance(criteria: &[String]) -> Result<()> {
    if criteria.len() > MAX_CRITERIA {
        return Err(Error::TooLarge(say::too_many_criteria(MAX_CRITERIA)));
    }
    criteria.iter().try_for_each(|criterion| require(say::criterion(), criterion, MAX_CRITERION_BYTES))
}

pub(crate) fn check_member(team: &[Teammate], agent: &AgentId) -> Result<()> {
    if team.iter().any(|mate| mate.id == *agent) {
        return Ok(());
    }
    let members: Vec<_> = team.iter().map(|mate| mate.id.as_str()).collect();
    Err(Error::Invalid(say::not_a_member(agent, members.join(", "))))
}

fn refusal(task: &Task, step: &TaskStep) -> Error {
    let rule = match step {
        TaskStep::Claim => say::cannot_claim(),
        TaskStep::Release => say::cannot_release(),
        TaskStep::Assign { .. } => say::cannot_assign(),
        TaskStep::Done => say::cannot_finish(),
        TaskStep::Approve => say::cannot_approve(),
        TaskStep::Reject => say::cannot_reject(),
        TaskStep::Fail => say::closed(),
    };
    refused(task, rule)
}

fn refused(task: &Task, rule: Message) -> Error {
    Error::Conflict(say::clauses(summary(task), rule))
}

/// As in `Task #2 is assigned (owner: dev; reviewer: reviewer; after: #1)`.
pub(crate) fn summary(task: &Task) -> Message {
    let earlier: Vec<_> = task.after.iter().map(|id| format!("#{id}")).collect();
    let owner = task.owner.as_ref().map_or_else(say::no_owner, say::owner);
    let others = [
        task.reviewer.as_ref().map(say::reviewer),
        (!earlier.is_empty()).then(|| say::after(earlier.join(", "))),
    ];
    let state = match task.state {
        TaskState::Pending => say::pending(),
        TaskState::Blocked => say::blocked(),
        TaskState::Assigned => say::assigned(),
        TaskState::InProgress => say::in_progress(),
        TaskState::Review => say::in_review(),
        TaskState::Done => say::done(),
        TaskState::Failed => say::failed(),
    };
    say::task_is(&task.id, state, others.into_iter().flatten().fold(owner, say::clauses))
}
