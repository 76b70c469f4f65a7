//! Making and changing conversations, and stopping and retrying their turns.

use kingsentry_host::Policy;
use kingsentry_messages::refusal as say;
use kingsentry_protocol::{AgentId, Cause, ComputerId, Done, Place};

use super::placement::{self, Workplace};
use super::{App, Person, schedules, tasks, turn_end, withholding};
use crate::api::{
    Conversation, CreateConversation, DeleteConversation, MarkRead, Retry, ScheduleOutcome, Stop,
    UpdateConversation,
};
use crate::error::{Error, Result, limit, require};
use crate::rules::conversation::{ConversationState, MAX_TEAM, Participant, TitleSource, Wake};
use crate::rules::lease::StopReason;
use crate::rules::{coach, gate, starters};
use crate::store::{Reader, Writer};

const MAX_TITLE_BYTES: usize = 500;

pub(crate) async fn create(app: App, person: Person, call: CreateConversation) -> Result<Conversation> {
    let mut db = app.store.write(&person.tenant).await?;
    if call.id.as_str() == coach::CONVERSATION {
        let conversation = placement::study(&mut db).await?;
        db.commit().await?;
        return Ok(conversation.view());
    }
    if let Some(conversation) = db.find_conversation(&call.id).await? {
        return Ok(conversation.view());
    }
    let title = gate::masked(call.title.unwrap_or_default().trim());
    limit(say::title(), &title, MAX_TITLE_BYTES)?;
    let agents = match call.agents {
        Some(agents) => agents,
        None => vec![starters::default_agent(&db.agents().await?)?],
    };
    check_team(&mut db, &agents).await?;
    let workplace = Workplace::chosen(&mut db, call.computer.as_ref(), call.workspace, &agents).await?;
    let place = workplace.place(agents.len(), call.isolation, call.setup_command)?;

    let mut conversation = ConversationState::new(call.id, title, agents, place, db.now);
    conversation.computer = workplace.computer_id();
    db.save_conversation(&conversation).await?;
    db.commit().await?;
    Ok(conversation.view())
}

pub(crate) async fn update(app: App, person: Person, call: UpdateConversation) -> Result<Conversation> {
    let mut db = app.store.write(&person.tenant).await?;
    let mut conversation = db.conversation(&call.conversation).await?;
    let before = conversation.view();
    let moves = call.computer.is_some() || call.place.is_some();
    if conversation.working.is_some() && (moves || call.agents.is_some()) {
        return Err(Error::Conflict(say::turn_blocks_change()));
    }
    if let Some(title) = call.title {
        require(say::title(), &title, MAX_TITLE_BYTES)?;
        conversation.title = gate::masked(title.trim());
        conversation.title_source = TitleSource::Chosen;
    }
    if let Some(agents) = call.agents {
        check_team(&mut db, &agents).await?;
        change_team(&mut db, &app.policy, &mut conversation, agents, &person.name).await?;
    }
    if moves {
        move_to(&mut db, &mut conversation, call.computer, call.place).await?;
    }
    conversation.archived = call.archived.unwrap_or(before.archived);
    // A resend changes nothing, and is no conflict.
    if conversation.view() != before {
        if call.revision.is_some_and(|edited| edited != before.revision) {
            return Err(Error::Conflict(say::settings_changed()));
        }
        conversation.revision += 1;
    }
    db.save_conversation(&conversation).await?;
    db.commit().await?;
    Ok(conversation.view())
}

/// What those who leave were asked is dropped, and their tasks are freed. The caller saves the conversation.
pub(super) async fn change_team(
    db: &mut Writer,
    policy: &Policy,
    conversation: &mut ConversationState,
    agents: Vec<AgentId>,
    by: &str,
) -> Result<()> {
    let leaving: Vec<_> = conversation.agents().into_iter().filter(|agent| !agents.contains(agent)).collect();
    withholding::drop_unread(db, conversation, |agent| leaving.contains(agent)).await?;
    for agent in &leaving {
        schedules::record_outcome(db, &conversation.id, Some(agent), u64::MAX, ScheduleOutcome::Stopped)
            .await?;
    }
    conversation.set_team(agents);
    tasks::release_absent(db, policy, conversation, by).await
}

async fn move_to(
    db: &mut Reader,
    conversation: &mut ConversationState,
    computer: Option<ComputerId>,
    place: Option<Place>,
) -> Result<()> {
    let (computer, now) = (computer.or_else(|| conversation.computer.clone()), &conversation.place);
    let (workspace, isolation, setup_command) = match place {
        Some(place) => (place.workspace, Some(place.isolation), place.setup_command),
        // It keeps its folder if the other computer offers that too, and is refused otherwise.
        None => {
            (Some(now.workspace.clone().unwrap_or_default()), Some(now.isolation), now.setup_command.clone())
        }
    };
    let is_same_folder = workspace.as_deref() == Some(now.workspace.as_deref().unwrap_or_default());
    // A set-up command can be corrected whatever has become of the computer and the folder.
    if computer == conversation.computer && is_same_folder && isolation == Some(now.isolation) {
        conversation.place.setup_command = placement::checked_setup(setup_command)?;
        return Ok(());
    }
    let team = conversation.agents();
    let workplace = Workplace::chosen(db, computer.as_ref(), workspace, &team).await?;
    conversation.place = workplace.place(team.len(), isolation, setup_command)?;
    conversation.computer = workplace.computer_id();
    Ok(())
}

pub(crate) async fn delete(app: App, person: Person, call: DeleteConversation) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    let Some(conversation) = db.find_conversation(&call.conversation).await? else { return Ok(Done {}) };
    if conversation.working.is_some() {
        return Err(Error::Conflict(say::turn_blocks_deletion()));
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
    withholding::drop_unread(db, conversation, |_| true).await?;
    schedules::record_outcome(db, &conversation.id, None, u64::MAX, ScheduleOutcome::Stopped).await?;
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
    let is_paused = conversation.progress.resumes_at.take().is_some();
    let can_retry = |own: &&mut Participant| own.failure.is_some() || is_paused && own.owes_answer();
    if let Some(participant) = conversation.participant_mut(&call.agent).filter(can_retry) {
        participant.wake_up(Wake::by_person(Cause::Message, db.now));
        conversation.hold_asks = true;
        conversation.attended_at = Some(db.now);
        conversation.requested_by.insert(person.name);
        db.save_conversation(&conversation).await?;
    }
    db.commit().await?;
    Ok(Done {})
}

async fn check_team(db: &mut Reader, agents: &[AgentId]) -> Result<()> {
    if !(1..=MAX_TEAM).contains(&agents.len()) {
        return Err(Error::Invalid(say::team_size(MAX_TEAM)));
    }
    for agent in agents {
        db.agent(agent).await?;
        if agents.iter().filter(|other| *other == agent).count() > 1 {
            return Err(Error::Invalid(say::twice_in_team(agent)));
        }
    }
    Ok(())
}
