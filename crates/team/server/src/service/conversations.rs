//! Making and changing conversations, and stopping and retrying their turns.

use std::path::Path;

use kingsentry_protocol::{AgentId, Cause, ComputerId, ConversationId, Done, Isolation, Place};

use super::{App, Person, turn_end, withholding};
use crate::api::{
    Conversation, CreateConversation, DeleteConversation, MarkRead, Retry, Stop, UpdateConversation,
};
use crate::error::{Error, Result, limit, require};
use crate::rules::conversation::{ConversationState, Wake};
use crate::rules::lease::StopReason;
use crate::rules::{coach, gate, starters};
use crate::store::{AgentState, ComputerState, Reader, Writer, sha256};

const MAX_TITLE_BYTES: usize = 500;
const MAX_TEAM: usize = 16;
const MAX_SETUP_BYTES: usize = 8 << 10;

pub(crate) async fn create(app: App, person: Person, call: CreateConversation) -> Result<Conversation> {
    let mut db = app.store.write(&person.tenant).await?;
    if call.id.as_str() == coach::CONVERSATION {
        let conversation = study(&mut db).await?;
        db.commit().await?;
        return Ok(conversation.view());
    }
    if let Some(conversation) = db.find_conversation(&call.id).await? {
        return Ok(conversation.view());
    }
    let title = gate::masked(call.title.unwrap_or_default().trim());
    limit("the title", &title, MAX_TITLE_BYTES)?;
    let agents = call.agents.unwrap_or(vec![starters::DEFAULT_AGENT.parse()?]);
    check_team(&mut db, &agents).await?;
    let computer = chosen_computer(&mut db, call.computer.as_ref()).await?;
    let lender = computer.as_ref().filter(|_| call.workspace.is_some() || !coach::is_alone(&agents));
    let place = place_on(lender, agents.len(), call.workspace, call.isolation, call.setup_command)?;

    let mut conversation = ConversationState::new(call.id, title, agents, place, db.now);
    conversation.computer = computer.map(|computer| computer.id);
    db.save_conversation(&conversation).await?;
    db.commit().await?;
    Ok(conversation.view())
}

pub(crate) async fn update(app: App, person: Person, call: UpdateConversation) -> Result<Conversation> {
    let mut db = app.store.write(&person.tenant).await?;
    let mut conversation = db.conversation(&call.conversation).await?;
    let moves = call.computer.is_some() || call.place.is_some();
    if conversation.working.is_some() && (moves || call.agents.is_some()) {
        return Err(Error::Conflict(
            "a turn is running; stop it, or wait, to change the team or the folder".to_owned(),
        ));
    }
    if let Some(title) = call.title {
        require("the title", &title, MAX_TITLE_BYTES)?;
        conversation.title = gate::masked(title.trim());
    }
    if let Some(agents) = call.agents {
        check_team(&mut db, &agents).await?;
        conversation.set_team(agents);
    }
    if moves {
        let computer =
            chosen_computer(&mut db, call.computer.as_ref().or(conversation.computer.as_ref())).await?;
        let is_lesson = is_lesson(&conversation);
        let Place { workspace, isolation, setup_command } =
            call.place.unwrap_or(Place { workspace: None, ..conversation.place });
        let lender = computer.as_ref().filter(|_| workspace.is_some() || !is_lesson);
        conversation.place =
            place_on(lender, conversation.participants.len(), workspace, Some(isolation), setup_command)?;
        conversation.computer = computer.map(|computer| computer.id);
    }
    conversation.archived = call.archived.unwrap_or(conversation.archived);
    db.save_conversation(&conversation).await?;
    db.commit().await?;
    Ok(conversation.view())
}

pub(crate) async fn delete(app: App, person: Person, call: DeleteConversation) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    let Some(conversation) = db.find_conversation(&call.conversation).await? else { return Ok(Done {}) };
    if conversation.working.is_some() {
        return Err(Error::Conflict(
            "a turn is running; stop it, or wait, to delete the conversation".to_owned(),
        ));
    }
    db.delete_conversation(&conversation.id).await?;
    db.commit().await?;
    Ok(Done {})
}

pub(crate) async fn mark_read(app: App, person: Person, call: MarkRead) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    let number = db.conversation(&call.conversation).await?.last_number.min(call.number);
    db.mark_read(&person.name, MarkRead { number, ..call }).await?;
    db.commit().await?;
    Ok(Done {})
}

pub(crate) async fn stop(app: App, person: Person, call: Stop) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    let mut conversation = db.conversation(&call.conversation).await?;
    stop_all(&mut db, &mut conversation).await?;
    db.commit().await?;
    Ok(Done {})
}

/// Stops the running turn, and drops those that wait.
pub(super) async fn stop_all(db: &mut Writer, conversation: &mut ConversationState) -> Result<()> {
    withholding::drop_unread(db, conversation).await?;
    conversation.stop_all();
    db.save_conversation(conversation).await?;
    if let Some(run) = &conversation.last_run {
        let mut lease = db.lease(run).await?;
        turn_end::order_stop(db, &mut lease, StopReason::Person).await?;
        db.save_lease(&lease).await?;
    }
    Ok(())
}

pub(crate) async fn retry(app: App, person: Person, call: Retry) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    let mut conversation = db.conversation(&call.conversation).await?;
    if let Some(participant) =
        conversation.participant_mut(&call.agent).filter(|participant| participant.failure.is_some())
    {
        participant.wake_up(Wake::by_person(Cause::Message, db.now));
        conversation.hold_asks = true;
        conversation.attended_at = Some(db.now);
        db.save_conversation(&conversation).await?;
    }
    db.commit().await?;
    Ok(Done {})
}

/// The conversation that an agent always has in a computer's default folder. It is made if need be.
pub(super) async fn default_of(
    db: &mut Writer,
    agent: &AgentId,
    computer: Option<&ComputerState>,
) -> Result<ConversationState> {
    if agent.as_str() == coach::AGENT {
        return study(db).await;
    }
    let place = place_on(computer, 1, None, None, None)?;
    let computer = computer.map(|computer| computer.id.clone());
    let folder = place.workspace.as_deref().unwrap_or_default();
    let mut id = sha256(format!("{agent}/{}/{folder}", computer.as_ref().map_or("", ComputerId::as_str)));
    id.truncate(32);
    let id = ConversationId::try_from(id)?;
    if let Some(conversation) = db.find_conversation(&id).await? {
        return Ok(conversation);
    }

    let name = db.agent(agent).await?.agent.name;
    let title =
        Path::new(folder).file_name().map_or(name.clone(), |folder| format!("{name} · {}", folder.display()));
    let mut conversation =
        ConversationState::new(id, title, vec![agent.clone()], place, db.now).with_new_session()?;
    conversation.computer = computer;
    db.save_conversation(&conversation).await?;
    Ok(conversation)
}

/// The coach's default conversation, which is made if need be. It outlasts a revoked computer.
pub(super) async fn study(db: &mut Writer) -> Result<ConversationState> {
    let (id, agent) = (coach::CONVERSATION.parse()?, coach::agent()?);
    let mut conversation = if let Some(conversation) = db.find_conversation(&id).await? {
        conversation
    } else {
        let place = place_on(None, 1, None, None, None)?;
        ConversationState::new(id, coach::TITLE.to_owned(), vec![agent.id.clone()], place, db.now)
            .with_new_session()?
    };
    // A start of the server brings only the owner's tenant up to date.
    if db.find_agent(&agent.id).await?.is_none() {
        db.save_agent(&AgentState::new(agent)).await?;
    }
    let has_computer = match &conversation.computer {
        Some(computer) => !db.computer(computer).await?.revoked,
        None => false,
    };
    if !has_computer && let Some(computer) = chosen_computer(db, None).await? {
        move_to(&mut conversation, &computer)?;
    }
    db.save_conversation(&conversation).await?;
    Ok(conversation)
}

/// Gives a conversation that has no computer this one, and the usual place there.
pub(super) fn move_to(conversation: &mut ConversationState, computer: &ComputerState) -> Result<()> {
    let lender = (!is_lesson(conversation)).then_some(computer);
    conversation.place = place_on(
        lender,
        conversation.participants.len(),
        None,
        None,
        conversation.place.setup_command.take(),
    )?;
    conversation.computer = Some(computer.id.clone());
    Ok(())
}

fn is_lesson(conversation: &ConversationState) -> bool {
    coach::is_alone(conversation.participants.iter().map(|participant| &participant.agent))
}

/// The one named, or else the one that came online last.
pub(super) async fn chosen_computer(
    db: &mut Reader,
    named: Option<&ComputerId>,
) -> Result<Option<ComputerState>> {
    if let Some(id) = named {
        return db.computer(id).await.map(Some);
    }
    let usable = db
        .computers()
        .await?
        .into_iter()
        .filter(|computer| !computer.revoked && !computer.status.version.is_empty());
    Ok(usable.max_by_key(|computer| (computer.is_online(), computer.since)))
}

/// Fills in what was not chosen, and refuses what the computer does not offer. Without a computer to
/// lend a folder, the agent works in its own.
pub(super) fn place_on(
    computer: Option<&ComputerState>,
    team_size: usize,
    workspace: Option<String>,
    isolation: Option<Isolation>,
    setup_command: Option<String>,
) -> Result<Place> {
    let setup_command = setup_command.filter(|command| !command.trim().is_empty());
    limit("the set-up command", setup_command.as_deref().unwrap_or_default(), MAX_SETUP_BYTES)?;
    let mut offered = computer.into_iter().flat_map(|computer| &computer.status.workspaces);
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
        db.agent(agent).await?;
        if agents.iter().filter(|other| *other == agent).count() > 1 {
            return Err(Error::Invalid(format!("`{agent}` is in the team twice")));
        }
    }
    Ok(())
}
