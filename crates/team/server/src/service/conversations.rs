//! Making and changing conversations, and stopping and retrying their turns.

use std::path::Path;

use kingsentry_protocol::{AgentId, Cause, ComputerId, ConversationId, Done, Isolation, Place};

use super::{App, Person, turn_end};
use crate::api::{Conversation, CreateConversation, MarkRead, Retry, Stop, UpdateConversation};
use crate::error::{Error, Result, limit, require};
use crate::rules::lease::StopReason;
use crate::rules::room::{Room, Wake};
use crate::rules::{coach, starters};
use crate::store::{Device, Profile, Reader, Writer, sha256};

const MAX_TITLE_BYTES: usize = 500;
const MAX_TEAM: usize = 16;
const MAX_SETUP_BYTES: usize = 8 << 10;

pub(crate) async fn create(app: App, person: Person, call: CreateConversation) -> Result<Conversation> {
    let mut db = app.store.write(&person.tenant).await?;
    if call.id.as_str() == coach::CONVERSATION {
        let room = study(&mut db).await?;
        db.commit().await?;
        return Ok(room.view());
    }
    if let Some(room) = db.find_room(&call.id).await? {
        return Ok(room.view());
    }
    let title = call.title.unwrap_or_default().trim().to_owned();
    limit("the title", &title, MAX_TITLE_BYTES)?;
    let agents = call.agents.unwrap_or(vec![starters::DEFAULT_AGENT.parse()?]);
    check_team(&mut db, &agents).await?;
    let device = chosen_device(&mut db, call.computer.as_ref()).await?;
    let lender = device.as_ref().filter(|_| call.workspace.is_some() || !coach::is_alone(&agents));
    let place = place_on(lender, agents.len(), call.workspace, call.isolation, call.setup_command)?;

    let mut room = Room::new(call.id, title, agents, place, db.now);
    room.computer = device.map(|device| device.id);
    db.save_room(&room).await?;
    db.commit().await?;
    Ok(room.view())
}

pub(crate) async fn update(app: App, person: Person, call: UpdateConversation) -> Result<Conversation> {
    let mut db = app.store.write(&person.tenant).await?;
    let mut room = db.room(&call.conversation).await?;
    let moves = call.computer.is_some() || call.place.is_some();
    if room.working.is_some() && (moves || call.agents.is_some()) {
        return Err(Error::Conflict(
            "a turn is running; stop it, or wait, to change the team or the folder".to_owned(),
        ));
    }
    if let Some(title) = call.title {
        require("the title", &title, MAX_TITLE_BYTES)?;
        title.trim().clone_into(&mut room.title);
    }
    if let Some(agents) = call.agents {
        check_team(&mut db, &agents).await?;
        room.seat_team(agents);
    }
    if moves {
        let device = chosen_device(&mut db, call.computer.as_ref().or(room.computer.as_ref())).await?;
        let is_lesson = is_lesson(&room);
        let Place { workspace, isolation, setup_command } =
            call.place.unwrap_or(Place { workspace: None, ..room.place });
        let lender = device.as_ref().filter(|_| workspace.is_some() || !is_lesson);
        room.place = place_on(lender, room.seats.len(), workspace, Some(isolation), setup_command)?;
        room.computer = device.map(|device| device.id);
    }
    room.archived = call.archived.unwrap_or(room.archived);
    db.save_room(&room).await?;
    db.commit().await?;
    Ok(room.view())
}

pub(crate) async fn mark_read(app: App, person: Person, call: MarkRead) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    let number = db.room(&call.conversation).await?.last_number.min(call.number);
    db.mark_read(&person.name, MarkRead { number, ..call }).await?;
    db.commit().await?;
    Ok(Done {})
}

pub(crate) async fn stop(app: App, person: Person, call: Stop) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    let mut room = db.room(&call.conversation).await?;
    call_off(&mut db, &mut room).await?;
    db.commit().await?;
    Ok(Done {})
}

/// Stops the running turn, and drops those that wait.
pub(super) async fn call_off(db: &mut Writer, room: &mut Room) -> Result<()> {
    room.call_off();
    db.save_room(room).await?;
    if let Some(run) = &room.last_run {
        let mut lease = db.lease(run).await?;
        turn_end::order_stop(db, &mut lease, StopReason::Person).await?;
        db.save_lease(&lease).await?;
    }
    Ok(())
}

pub(crate) async fn retry(app: App, person: Person, call: Retry) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    let mut room = db.room(&call.conversation).await?;
    if let Some(seat) = room.seat_mut(&call.agent).filter(|seat| seat.failure.is_some()) {
        seat.rouse(Wake::by_person(Cause::Message, db.now));
        room.hold_asks = true;
        room.attended_at = Some(db.now);
        db.save_room(&room).await?;
    }
    db.commit().await?;
    Ok(Done {})
}

/// The conversation that an agent always has in a computer's default folder. It is made if need be.
pub(super) async fn standing(db: &mut Writer, agent: &AgentId, device: Option<&Device>) -> Result<Room> {
    if agent.as_str() == coach::AGENT {
        return study(db).await;
    }
    let place = place_on(device, 1, None, None, None)?;
    let computer = device.map(|device| device.id.clone());
    let folder = place.workspace.as_deref().unwrap_or_default();
    let mut id = sha256(format!("{agent}/{}/{folder}", computer.as_ref().map_or("", ComputerId::as_str)));
    id.truncate(32);
    let id = ConversationId::try_from(id)?;
    if let Some(room) = db.find_room(&id).await? {
        return Ok(room);
    }

    let name = db.profile(agent).await?.agent.name;
    let title =
        Path::new(folder).file_name().map_or(name.clone(), |folder| format!("{name} · {}", folder.display()));
    let mut room = Room::new(id, title, vec![agent.clone()], place, db.now);
    room.computer = computer;
    db.save_room(&room).await?;
    Ok(room)
}

/// The coach's standing conversation, which is made if need be. It outlasts a revoked computer.
pub(super) async fn study(db: &mut Writer) -> Result<Room> {
    let (id, agent) = (coach::CONVERSATION.parse()?, coach::agent()?);
    let mut room = if let Some(room) = db.find_room(&id).await? {
        room
    } else {
        let place = place_on(None, 1, None, None, None)?;
        Room::new(id, coach::TITLE.to_owned(), vec![agent.id.clone()], place, db.now)
    };
    // A start of the server brings only the owner's tenant up to date.
    if db.find_profile(&agent.id).await?.is_none() {
        db.save_profile(&Profile::new(agent)).await?;
    }
    let has_computer = match &room.computer {
        Some(computer) => !db.device(computer).await?.revoked,
        None => false,
    };
    if !has_computer && let Some(device) = chosen_device(db, None).await? {
        move_to(&mut room, &device)?;
    }
    db.save_room(&room).await?;
    Ok(room)
}

/// Gives a conversation that has no computer this one, and the usual place there.
pub(super) fn move_to(room: &mut Room, device: &Device) -> Result<()> {
    let lender = (!is_lesson(room)).then_some(device);
    room.place = place_on(lender, room.seats.len(), None, None, room.place.setup_command.take())?;
    room.computer = Some(device.id.clone());
    Ok(())
}

fn is_lesson(room: &Room) -> bool {
    coach::is_alone(room.seats.iter().map(|seat| &seat.agent))
}

/// The one named, or else the one that came online last.
pub(super) async fn chosen_device(db: &mut Reader, named: Option<&ComputerId>) -> Result<Option<Device>> {
    if let Some(id) = named {
        return db.device(id).await.map(Some);
    }
    let usable =
        db.devices().await?.into_iter().filter(|device| !device.revoked && !device.status.version.is_empty());
    Ok(usable.max_by_key(|device| (device.is_online(), device.since)))
}

/// Fills in what was not chosen, and refuses what the computer does not offer. Without a computer to
/// lend a folder, the agent works in its own.
pub(super) fn place_on(
    device: Option<&Device>,
    team_size: usize,
    workspace: Option<String>,
    isolation: Option<Isolation>,
    setup_command: Option<String>,
) -> Result<Place> {
    let setup_command = setup_command.filter(|command| !command.trim().is_empty());
    limit("the set-up command", setup_command.as_deref().unwrap_or_default(), MAX_SETUP_BYTES)?;
    let mut offered = device.into_iter().flat_map(|device| &device.status.workspaces);
    let workspace = match workspace {
        None => offered.next(),
        Some(path) if path.is_empty() => None,
        Some(path) => Some(offered.find(|workspace| workspace.path == path).ok_or_else(|| {
            Error::Invalid(format!(
                "the computer does not offer `{path}`; add it to KING_AI_WORKSPACES there"
            ))
        })?),
    };
    let is_repository = workspace.is_some_and(|workspace| workspace.is_repository);
    let isolation = match isolation {
        Some(Isolation::Worktree) if !is_repository => {
            return Err(Error::Invalid("a worktree needs a folder that is a Git repository".to_owned()));
        }
        Some(chosen) => chosen,
        None if team_size > 1 && is_repository => Isolation::Worktree,
        None => Isolation::InPlace,
    };
    Ok(Place { workspace: workspace.map(|workspace| workspace.path.clone()), isolation, setup_command })
}

async fn check_team(db: &mut Reader, agents: &[AgentId]) -> Result<()> {
    if !(1..=MAX_TEAM).contains(&agents.len()) {
        return Err(Error::Invalid(format!("a conversation has 1 to {MAX_TEAM} agents")));
    }
    for agent in agents {
        db.profile(agent).await?;
        if agents.iter().filter(|other| *other == agent).count() > 1 {
            return Err(Error::Invalid(format!("`{agent}` is in the team twice")));
        }
    }
    Ok(())
}
