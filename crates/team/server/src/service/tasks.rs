//! The task board, for people and for agents.

use kingsentry_protocol::in_turn::{ChangeTask, CreateTask, ListTasks};
use kingsentry_protocol::{AgentId, Cause, ConversationId, Notice, RequestId, Task, TaskKind, TaskState};

use super::in_turn::{member_in_turn, turn_of};
use super::post::Draft;
use super::{AgentCaller, App, Person, team_of};
use crate::api::{AddTask, GetTasks, MoveTask, Tasks};
use crate::error::Result;
use crate::rules::board::{Actor, Board, TaskRecord, summary};
use crate::rules::conversation::{ConversationState, Wake};
use crate::rules::gate;
use crate::rules::lease::Lease;
use crate::store::{Reader, Writer};

enum Edit {
    Create(CreateTask),
    Change(ChangeTask),
}

impl Edit {
    fn id(&self) -> &RequestId {
        match self {
            Self::Create(CreateTask { id, .. }) | Self::Change(ChangeTask { id, .. }) => id,
        }
    }
}

pub(crate) async fn list(app: App, person: Person, call: GetTasks) -> Result<Tasks> {
    let mut db = app.store.read(&person.tenant).await?;
    db.conversation(&call.conversation).await?;
    Ok(Tasks { tasks: tasks_in(&mut db, &call.conversation).await? })
}

pub(crate) async fn create(app: App, person: Person, call: AddTask) -> Result<Task> {
    edit_as_person(&app, &person, &call.conversation, Edit::Create(call.task)).await
}

pub(crate) async fn change(app: App, person: Person, call: MoveTask) -> Result<Task> {
    edit_as_person(&app, &person, &call.conversation, Edit::Change(call.change)).await
}

pub(crate) async fn list_in_turn(app: App, caller: AgentCaller, _: ListTasks) -> Result<Vec<Task>> {
    let mut db = app.store.read(&caller.tenant).await?;
    let (_, conversation) = turn_of(&mut db, &caller, None).await?;
    Ok(tasks_in(&mut db, &conversation.id).await?.into_iter().map(gate::task_for_model).collect())
}

pub(crate) async fn create_in_turn(app: App, caller: AgentCaller, call: CreateTask) -> Result<Task> {
    edit_as_agent(&app, &caller, Edit::Create(call)).await
}

pub(crate) async fn change_in_turn(app: App, caller: AgentCaller, call: ChangeTask) -> Result<Task> {
    edit_as_agent(&app, &caller, Edit::Change(call)).await
}

/// An agent does not wake itself, so a task that became its own during its turn does that at the end.
pub(super) async fn remind_of_own(
    db: &mut Writer,
    conversation: &mut ConversationState,
    lease: &Lease,
) -> Result<()> {
    let agent = &lease.run.agent;
    let is_new = |task: &Task| {
        task.state == TaskState::Assigned
            && task.owner.as_ref() == Some(agent)
            && task.updated_at > lease.run.started_at
    };
    let is_awake = conversation.participant(agent).is_some_and(|participant| participant.wake.is_some());
    if let Some(task) = tasks_in(db, &conversation.id).await?.into_iter().find(is_new).filter(|_| !is_awake) {
        let wake = Wake::by_agent(Cause::Task, db.now);
        announcement(&task, agent.as_str())?.post_to(db, conversation, vec![agent.clone()], wake).await?;
    }
    Ok(())
}

pub(super) async fn tasks_in(db: &mut Reader, conversation: &ConversationId) -> Result<Vec<Task>> {
    Ok(db.task_records(conversation).await?.into_iter().map(|record| record.task).collect())
}

async fn edit_as_person(
    app: &App,
    person: &Person,
    conversation: &ConversationId,
    edit: Edit,
) -> Result<Task> {
    let mut db = app.store.write(&person.tenant).await?;
    let conversation = db.conversation(conversation).await?;
    apply(db, conversation, Actor::Person(&person.name), edit).await
}

async fn edit_as_agent(app: &App, caller: &AgentCaller, edit: Edit) -> Result<Task> {
    let mut db = app.store.write(&caller.tenant).await?;
    let (agent, conversation) = member_in_turn(&mut db, caller).await?;
    apply(db, conversation, Actor::Agent(&agent), edit).await.map(gate::task_for_model)
}

async fn apply(
    mut db: Writer,
    conversation: ConversationState,
    by: Actor<'_>,
    request: Edit,
) -> Result<Task> {
    let key = format!("task/{}/{}", conversation.id, request.id());
    if let Some(task) = db.receipt(&key).await? {
        return Ok(task);
    }
    let change = |board: &mut Board<'_>| match request {
        Edit::Create(new) => Ok((board.add(new, TaskKind::Task, Vec::new(), by)?, Vec::new())),
        Edit::Change(change) => board.step(change.task, change.step, change.note, by),
    };
    let task = edit(&mut db, conversation, by, change).await?;
    db.keep_receipt(&key, &task).await?;
    db.commit().await?;
    Ok(task)
}

/// Changes a task, and announces it and those that it no longer blocks to whoever has to act.
pub(super) async fn edit(
    db: &mut Writer,
    mut conversation: ConversationState,
    by: Actor<'_>,
    change: impl FnOnce(&mut Board<'_>) -> Result<(TaskRecord, Vec<TaskRecord>)>,
) -> Result<Task> {
    if by.agent().is_none() {
        conversation.resume(db.now);
        conversation.hold_asks = true;
    }
    let (id, team) = (conversation.id.clone(), team_of(db, &conversation).await?);
    let records = db.task_records(&id).await?;
    let mut board = Board { conversation: &id, team: &team, records, now: db.now };
    let (mut record, freed) = change(&mut board)?;
    gate::mask_task(&mut record.task);

    let wake = Wake { cause: Cause::Task, since: db.now, by_agent: by.agent().is_some() };
    for changed in [&record].into_iter().chain(&freed) {
        db.save_task(changed).await?;
        let to: Vec<AgentId> =
            board.whom_to_wake(changed).into_iter().filter(|agent| Some(agent) != by.agent()).collect();
        announcement(&changed.task, by.name())?.post_to(db, &mut conversation, to, wake).await?;
    }
    db.save_conversation(&conversation).await?;
    Ok(record.task)
}

fn announcement(task: &Task, by: &str) -> Result<Draft> {
    let note = task.note.as_ref().map(|note| format!("\n\nNote: {note}")).unwrap_or_default();
    let text = format!("{}: {}{note}", summary(task), task.title);
    Draft::notice(
        Notice::Task { task: task.id, title: task.title.clone(), state: task.state, by: by.to_owned() },
        text,
    )
}
