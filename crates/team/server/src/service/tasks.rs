//! The task board, for people and for agents.

use kingsentry_protocol::in_turn::{ChangeTask, CreateTask, ListTasks};
use kingsentry_protocol::{AgentId, Cause, ConversationId, Notice, RequestId, Task, TaskKind, TaskState};

use super::in_turn::{member_in_turn, turn_of};
use super::post::Draft;
use super::{App, Person, Worker, team_of};
use crate::api::{AddTask, GetTasks, MoveTask, Tasks};
use crate::error::Result;
use crate::rules::board::{Actor, Board, Ticket, standing};
use crate::rules::lease::Lease;
use crate::rules::room::{Room, Wake};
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
    db.room(&call.conversation).await?;
    Ok(Tasks { tasks: tasks_in(&mut db, &call.conversation).await? })
}

pub(crate) async fn create(app: App, person: Person, call: AddTask) -> Result<Task> {
    edit_as_person(&app, &person, &call.conversation, Edit::Create(call.task)).await
}

pub(crate) async fn change(app: App, person: Person, call: MoveTask) -> Result<Task> {
    edit_as_person(&app, &person, &call.conversation, Edit::Change(call.change)).await
}

pub(crate) async fn list_in_turn(app: App, worker: Worker, _: ListTasks) -> Result<Vec<Task>> {
    let mut db = app.store.read(&worker.tenant).await?;
    let (_, room) = turn_of(&mut db, &worker, None).await?;
    tasks_in(&mut db, &room.id).await
}

pub(crate) async fn create_in_turn(app: App, worker: Worker, call: CreateTask) -> Result<Task> {
    edit_as_agent(&app, &worker, Edit::Create(call)).await
}

pub(crate) async fn change_in_turn(app: App, worker: Worker, call: ChangeTask) -> Result<Task> {
    edit_as_agent(&app, &worker, Edit::Change(call)).await
}

/// An agent does not wake itself, so a task that became its own during its turn does that at the end.
pub(super) async fn remind_of_own(db: &mut Writer, room: &mut Room, lease: &Lease) -> Result<()> {
    let agent = &lease.run.agent;
    let is_new = |task: &Task| {
        task.state == TaskState::Assigned
            && task.owner.as_ref() == Some(agent)
            && task.updated_at > lease.run.started_at
    };
    let is_awake = room.seat(agent).is_some_and(|seat| seat.wake.is_some());
    if let Some(task) = tasks_in(db, &room.id).await?.into_iter().find(is_new).filter(|_| !is_awake) {
        let wake = Wake::by_agent(Cause::Task, db.now);
        announcement(&task, agent.as_str())?.post_to(db, room, vec![agent.clone()], wake).await?;
    }
    Ok(())
}

pub(super) async fn tasks_in(db: &mut Reader, conversation: &ConversationId) -> Result<Vec<Task>> {
    Ok(db.tickets(conversation).await?.into_iter().map(|ticket| ticket.task).collect())
}

async fn edit_as_person(
    app: &App,
    person: &Person,
    conversation: &ConversationId,
    edit: Edit,
) -> Result<Task> {
    let mut db = app.store.write(&person.tenant).await?;
    let room = db.room(conversation).await?;
    apply(db, room, Actor::Person(&person.name), edit).await
}

async fn edit_as_agent(app: &App, worker: &Worker, edit: Edit) -> Result<Task> {
    let mut db = app.store.write(&worker.tenant).await?;
    let (agent, room) = member_in_turn(&mut db, worker).await?;
    apply(db, room, Actor::Agent(&agent), edit).await
}

async fn apply(mut db: Writer, room: Room, by: Actor<'_>, request: Edit) -> Result<Task> {
    let key = format!("task/{}/{}", room.id, request.id());
    if let Some(task) = db.receipt(&key).await? {
        return Ok(task);
    }
    let change = |board: &mut Board<'_>| match request {
        Edit::Create(new) => Ok((board.add(new, TaskKind::Task, Vec::new(), by)?, Vec::new())),
        Edit::Change(change) => board.step(change.task, change.step, change.note, by),
    };
    let task = edit(&mut db, room, by, change).await?;
    db.keep_receipt(&key, &task).await?;
    db.commit().await?;
    Ok(task)
}

/// Changes a task, and announces it and those that it no longer blocks to whoever has to act.
pub(super) async fn edit(
    db: &mut Writer,
    mut room: Room,
    by: Actor<'_>,
    change: impl FnOnce(&mut Board<'_>) -> Result<(Ticket, Vec<Ticket>)>,
) -> Result<Task> {
    if by.agent().is_none() {
        room.resume(db.now);
        room.hold_asks = true;
    }
    let (conversation, team) = (room.id.clone(), team_of(db, &room).await?);
    let tickets = db.tickets(&conversation).await?;
    let mut board = Board { conversation: &conversation, team: &team, tickets, now: db.now };
    let (ticket, freed) = change(&mut board)?;

    let wake = Wake { cause: Cause::Task, since: db.now, by_agent: by.agent().is_some() };
    for changed in [&ticket].into_iter().chain(&freed) {
        db.save_ticket(changed).await?;
        let to: Vec<AgentId> =
            board.whom_to_wake(changed).into_iter().filter(|agent| Some(agent) != by.agent()).collect();
        announcement(&changed.task, by.name())?.post_to(db, &mut room, to, wake).await?;
    }
    db.save_room(&room).await?;
    Ok(ticket.task)
}

fn announcement(task: &Task, by: &str) -> Result<Draft> {
    let note = task.note.as_ref().map(|note| format!("\n\nNote: {note}")).unwrap_or_default();
    let text = format!("{}: {}{note}", standing(task), task.title);
    Draft::notice(
        Notice::Task { task: task.id, title: task.title.clone(), state: task.state, by: by.to_owned() },
        text,
    )
}
