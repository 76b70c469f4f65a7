//! The task board, for people and for agents.

use kingsentry_host::Policy;
use kingsentry_protocol::host::{HostAction, ItemChange, ItemId, ItemStatus, NewItem, Permission};
use kingsentry_protocol::in_turn::{ChangeTask, CreateTask, ListTasks, TaskStep};
use kingsentry_protocol::{
    AgentId, Cause, ConversationId, Done, Notice, RequestId, Task, TaskKind, TaskState, Teammate,
};

use super::host::{self, Asker};
use super::in_turn::turn_of;
use super::post::Draft;
use super::{AgentCaller, App, Person, team_of};
use crate::api::{AddTask, DeleteTask, EditTask, GetTasks, MoveTask, Tasks};
use crate::error::Result;
use crate::rules::board::{Actor, Board, TaskRecord, summary};
use crate::rules::conversation::{ConversationState, Wake};
use crate::rules::gate;
use crate::rules::lease::Lease;
use crate::store::{Reader, Writer};

/// A changed task, and those that it no longer blocks.
type Changed = (TaskRecord, Vec<TaskRecord>);

pub(crate) async fn list(app: App, person: Person, call: GetTasks) -> Result<Tasks> {
    let mut db = app.store.read(&person.tenant).await?;
    db.conversation(&call.conversation).await?;
    Ok(Tasks { tasks: tasks_in(&mut db, &call.conversation).await? })
}

pub(crate) async fn create(app: App, person: Person, call: AddTask) -> Result<Task> {
    let (id, by) = (call.task.id.clone(), Actor::Person(&person.name));
    let db = app.store.write(&person.tenant).await?;
    change_once(db, &app.policy, &call.conversation, &id, by, |board| add(board, call.task, by)).await
}

pub(crate) async fn change(app: App, person: Person, call: MoveTask) -> Result<Task> {
    let (id, by) = (call.change.id.clone(), Actor::Person(&person.name));
    let db = app.store.write(&person.tenant).await?;
    change_once(db, &app.policy, &call.conversation, &id, by, |board| board.step(call.change, by, true)).await
}

pub(crate) async fn edit(app: App, person: Person, call: EditTask) -> Result<Task> {
    let (id, conversation) = (call.id.clone(), call.conversation.clone());
    let db = app.store.write(&person.tenant).await?;
    change_once(db, &app.policy, &conversation, &id, Actor::Person(&person.name), |board| board.edit(call))
        .await
}

pub(crate) async fn delete(app: App, person: Person, call: DeleteTask) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    let mut conversation = db.conversation(&call.conversation).await?;
    let team = team_of(&mut db, &conversation).await?;
    let mut board = board_of(&mut db, &app.policy, &conversation, &team).await?;
    if board.records.iter().all(|record| record.task.id != call.task) {
        return Ok(Done {});
    }
    let (TaskRecord { task, .. }, later) = board.delete(call.task)?;
    db.delete_task(&conversation.id, task.id).await?;
    conversation.last_deleted_task = board.last_deleted;
    conversation.note_request(&person.name);

    let text = format!("{} deleted task #{}, so leave it undone: {}", person.name, task.id, task.title);
    let notice = Notice::TaskDeleted { task: task.id, title: task.title, by: person.name.clone() };
    Draft::notice(notice, text)?.post(&mut db, &mut conversation).await?;
    announce(&mut db, &mut conversation, &board, &later, Actor::Person(&person.name)).await?;
    db.save_conversation(&conversation).await?;
    db.commit().await?;
    Ok(Done {})
}

pub(crate) async fn list_in_turn(app: App, caller: AgentCaller, _: ListTasks) -> Result<Vec<Task>> {
    let mut db = app.store.read(&caller.tenant).await?;
    let (_, conversation) = turn_of(&mut db, &caller, None).await?;
    Ok(tasks_in(&mut db, &conversation.id).await?.into_iter().map(gate::task_for_model).collect())
}

pub(crate) async fn create_in_turn(app: App, caller: AgentCaller, call: CreateTask) -> Result<Task> {
    let mut db = app.store.write(&caller.tenant).await?;
    let (asker, conversation) = Asker::in_turn(&app, &mut db, &caller).await?;
    let same = HostAction::Create(NewItem {
        title: call.title.clone(),
        detail: call.description.clone(),
        assignee: call.owner.as_ref().map(AgentId::to_string),
        reviewer_role: call.reviewer.as_ref().map(AgentId::to_string),
        depends_on: call.after.iter().copied().map(ItemId::Task).collect(),
        ..NewItem::default()
    });
    let id = call.id.clone();
    change_as_agent(db, &app.policy, &conversation, &id, &asker, &same, |board| {
        add(board, call, asker.actor())
    })
    .await
}

pub(crate) async fn change_in_turn(app: App, caller: AgentCaller, call: ChangeTask) -> Result<Task> {
    let mut db = app.store.write(&caller.tenant).await?;
    let (asker, conversation) = Asker::in_turn(&app, &mut db, &caller).await?;
    let tasks = tasks_in(&mut db, &conversation).await?;
    let is_reviewed = tasks.iter().any(|task| task.id == call.task && task.reviewer.is_some());
    let may_close = !is_reviewed && asker.has(Permission::CloseTask);
    let (status, assignee) = match &call.step {
        TaskStep::Claim => (Some(ItemStatus::InProgress), None),
        TaskStep::Release => (Some(ItemStatus::Pending), None),
        TaskStep::Assign { owner } => (None, Some(owner.to_string())),
        TaskStep::Done if !may_close => (Some(ItemStatus::Review), None),
        TaskStep::Done | TaskStep::Approve => (Some(ItemStatus::Done), None),
        TaskStep::Reject => (Some(ItemStatus::Assigned), None),
        TaskStep::Fail => (Some(ItemStatus::Failed), None),
    };
    let same = HostAction::Update(ItemChange {
        conversation: None,
        id: ItemId::Task(call.task),
        status,
        assignee,
        depends_on: None,
        acceptance: None,
        note: call.note.clone(),
    });
    let id = call.id.clone();
    change_as_agent(db, &app.policy, &conversation, &id, &asker, &same, |board| {
        board.step(call, asker.actor(), may_close)
    })
    .await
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

/// After a person has changed the team. The caller saves the conversation.
pub(super) async fn release_absent(
    db: &mut Writer,
    policy: &Policy,
    conversation: &mut ConversationState,
    person: &str,
) -> Result<()> {
    let team = team_of(db, conversation).await?;
    let mut board = board_of(db, policy, conversation, &team).await?;
    let released = board.release_absent();
    announce(db, conversation, &board, &released, Actor::Person(person)).await
}

pub(super) async fn tasks_in(db: &mut Reader, conversation: &ConversationId) -> Result<Vec<Task>> {
    Ok(db.task_records(conversation).await?.into_iter().map(|record| record.task).collect())
}

/// Changes a task, and announces it and those that it no longer blocks to whoever has to act.
pub(super) async fn change_board(
    db: &mut Writer,
    policy: &Policy,
    mut conversation: ConversationState,
    by: Actor<'_>,
    change: impl FnOnce(&mut Board<'_>) -> Result<Changed>,
) -> Result<Task> {
    if let Actor::Person(person) = by {
        conversation.resume(person, db.now);
    }
    let team = team_of(db, &conversation).await?;
    let mut board = board_of(db, policy, &conversation, &team).await?;
    let (mut record, mut changed) = change(&mut board)?;
    gate::mask_task(&mut record.task);
    changed.insert(0, record.clone());
    announce(db, &mut conversation, &board, &changed, by).await?;
    db.save_conversation(&conversation).await?;
    Ok(if by.agent().is_some() { gate::task_for_model(record.task) } else { record.task })
}

/// A `king-ai task` command needs what the `same` host command does.
async fn change_as_agent(
    mut db: Writer,
    policy: &Policy,
    conversation: &ConversationId,
    request: &RequestId,
    asker: &Asker,
    same: &HostAction,
    change: impl FnOnce(&mut Board<'_>) -> Result<Changed>,
) -> Result<Task> {
    if let Some(task) = db.receipt(&receipt_key(conversation, request)).await? {
        return Ok(task);
    }
    if let Err(refusal) = host::authorize(&mut db, asker, same).await? {
        // It may have raised a card.
        db.commit().await?;
        return Err(refusal.into());
    }
    change_once(db, policy, conversation, request, asker.actor(), change).await
}

async fn change_once(
    mut db: Writer,
    policy: &Policy,
    conversation: &ConversationId,
    request: &RequestId,
    by: Actor<'_>,
    change: impl FnOnce(&mut Board<'_>) -> Result<Changed>,
) -> Result<Task> {
    let key = receipt_key(conversation, request);
    if let Some(task) = db.receipt(&key).await? {
        return Ok(task);
    }
    let conversation = db.conversation(conversation).await?;
    let task = change_board(&mut db, policy, conversation, by, change).await?;
    db.keep_receipt(&key, &task).await?;
    db.commit().await?;
    Ok(task)
}

fn receipt_key(conversation: &ConversationId, request: &RequestId) -> String {
    format!("task/{conversation}/{request}")
}

fn add(board: &mut Board<'_>, new: CreateTask, by: Actor<'_>) -> Result<Changed> {
    Ok((board.add(new, TaskKind::Task, Vec::new(), by)?, Vec::new()))
}

async fn board_of<'a>(
    db: &mut Reader,
    policy: &Policy,
    conversation: &ConversationState,
    team: &'a [Teammate],
) -> Result<Board<'a>> {
    let records = db.task_records(&conversation.id).await?;
    let may_close =
        |mate: &&Teammate| policy.permissions(mate.role.name()).allow.contains(&Permission::CloseTask);
    Ok(Board {
        conversation: conversation.id.clone(),
        team,
        closers: team.iter().filter(may_close).collect(),
        records,
        now: db.now,
        last_deleted: conversation.last_deleted_task,
    })
}

/// Saves the tasks, and tells the conversation of each.
async fn announce(
    db: &mut Writer,
    conversation: &mut ConversationState,
    board: &Board<'_>,
    changed: &[TaskRecord],
    by: Actor<'_>,
) -> Result<()> {
    let wake = Wake { cause: Cause::Task, since: db.now, by_agent: by.agent().is_some() };
    for record in changed {
        db.save_task(record).await?;
        let to = board.whom_to_wake(record).into_iter().filter(|agent| Some(agent) != by.agent()).collect();
        announcement(&record.task, by.name())?.post_to(db, conversation, to, wake).await?;
    }
    Ok(())
}

fn announcement(task: &Task, by: &str) -> Result<Draft> {
    let note = task.note.as_ref().map(|note| format!("\n\nNote: {note}")).unwrap_or_default();
    let text = format!("{}: {}{note}", summary(task), task.title);
    Draft::notice(
        Notice::Task { task: task.id, title: task.title.clone(), state: task.state, by: by.to_owned() },
        text,
    )
}
