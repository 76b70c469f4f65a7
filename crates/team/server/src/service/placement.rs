//! Where work goes: which computer, which folder and which conversation.
//!
//! No choice depends on which computers are online, so the same request always goes to the same place.

use std::path::Path;

use kingsentry_messages::{Message, refusal as say};
use kingsentry_protocol::{AgentId, ComputerId, ConversationId, Isolation, Location, Place};

use crate::error::{Error, Result, limit};
use crate::rules::coach;
use crate::rules::conversation::ConversationState;
use crate::store::{AgentState, ComputerState, Reader, Writer, sha256};

const MAX_SETUP_BYTES: usize = 8 << 10;

/// A computer and a folder that it offers. Before any computer is paired, the folder that one must offer.
#[derive(Default)]
pub(super) struct Workplace {
    pub(super) computer: Option<ComputerState>,
    /// Without one, the agent's own folder.
    pub(super) folder: Option<String>,
}

impl Workplace {
    /// In the computer's first folder.
    pub(super) fn on(computer: Option<ComputerState>) -> Self {
        let first = computer.as_ref().and_then(|computer| computer.status.workspaces.first());
        Self { folder: first.map(|workspace| workspace.path.clone()), computer }
    }

    /// As the page chooses it. An empty `workspace` is the agent's own folder, which is also the coach's default.
    pub(super) async fn chosen(
        db: &mut Reader,
        computer: Option<&ComputerId>,
        workspace: Option<String>,
        team: &[AgentId],
    ) -> Result<Self> {
        let folder = workspace.clone().filter(|folder| !folder.is_empty());
        let lacks_it =
            |computer: &ComputerState| folder.as_ref().is_some_and(|folder| !computer.offers(folder));
        let computer = match computer {
            Some(id) => Some(db.computer(id).await?),
            None => usable_computers(db).await?.into_iter().min_by_key(lacks_it),
        };
        match (&computer, &folder) {
            (Some(computer), _) if computer.revoked => {
                Err(Error::Conflict(say::computer_revoked(computer.name())))
            }
            (Some(computer), Some(folder)) if !computer.offers(folder) => Err(not_offered(computer, folder)),
            _ if workspace.is_none() && !coach::is_alone(team) => Ok(Self::on(computer)),
            _ => Ok(Self { computer, folder }),
        }
    }

    /// For a command: this computer, and the offered folder that the command was run in.
    pub(super) async fn at(db: &mut Reader, location: Option<&Location>) -> Result<Self> {
        let usable = usable_computers(db).await?;
        let Some(location) = location else { return Ok(Self::on(usable.into_iter().next())) };
        if usable.is_empty() && location.computer.is_none() {
            return Ok(Self {
                computer: None,
                folder: location.repository.clone().or_else(|| location.folder.clone()),
            });
        }
        let candidates = computers_at(&usable, location)?;
        let Some(folder) = &location.folder else {
            return Ok(Self::on(candidates.first().copied().cloned()));
        };
        let mut offers =
            candidates.iter().filter_map(|computer| Some((*computer, offered_around(computer, location)?)));
        match (offers.next(), offers.next(), candidates.first()) {
            (Some((computer, folder)), None, _) => {
                Ok(Self { computer: Some(computer.clone()), folder: Some(folder) })
            }
            (None, _, Some(computer)) => {
                Err(not_offered(computer, location.repository.as_ref().unwrap_or(folder)))
            }
            _ => Err(Error::Conflict(say::several_computers(folder, names(candidates)))),
        }
    }

    /// Without an `isolation`, a team in a repository gets a worktree.
    pub(super) fn place(
        &self,
        team_size: usize,
        isolation: Option<Isolation>,
        setup_command: Option<String>,
    ) -> Result<Place> {
        let mut offered = self.computer.iter().flat_map(|computer| &computer.status.workspaces);
        let is_repository =
            offered.any(|workspace| workspace.is_repository && self.folder.as_ref() == Some(&workspace.path));
        let isolation = match isolation {
            Some(Isolation::Worktree) if !is_repository => {
                return Err(Error::Invalid(say::needs_repository()));
            }
            Some(chosen) => chosen,
            None if team_size > 1 && is_repository => Isolation::Worktree,
            None => Isolation::InPlace,
        };
        Ok(Place { workspace: self.folder.clone(), isolation, setup_command: checked_setup(setup_command)? })
    }

    pub(super) fn computer_id(&self) -> Option<ComputerId> {
        self.computer.as_ref().map(|computer| computer.id.clone())
    }

    /// The conversation that this place has for `purpose`, or else a new one, which is not stored yet.
    /// One that a person has since moved, or taken the team out of, is passed over.
    pub(super) async fn conversation_for(
        &self,
        db: &mut Reader,
        id_of: impl Fn(&str) -> String,
        title: String,
        team: Vec<AgentId>,
    ) -> Result<ConversationState> {
        let computer = self.computer_id();
        let mut key = format!(
            "{}/{}",
            computer.as_ref().map_or("", ComputerId::as_str),
            self.folder.as_deref().unwrap_or_default()
        );
        loop {
            let id = ConversationId::try_from(id_of(&key))?;
            match db.find_conversation(&id).await? {
                None => {
                    let place = self.place(team.len(), None, None)?;
                    let mut conversation =
                        ConversationState::new(id, title, team, place, db.now).with_new_session()?;
                    conversation.computer = computer;
                    return Ok(conversation);
                }
                Some(found)
                    if (&found.computer, &found.place.workspace) == (&computer, &self.folder)
                        && team.iter().any(|agent| found.participant(agent).is_some()) =>
                {
                    return Ok(found);
                }
                Some(_) => key.push('\0'),
            }
        }
    }
}

pub(super) fn checked_setup(command: Option<String>) -> Result<Option<String>> {
    let command = command.filter(|command| !command.trim().is_empty());
    limit(say::set_up_command(), command.as_deref().unwrap_or_default(), MAX_SETUP_BYTES).map(|()| command)
}

/// The conversation that an agent has in a folder, for commands that name none. It is made if need be.
pub(super) async fn default_conversation(
    db: &mut Writer,
    agent: &AgentId,
    workplace: &Workplace,
) -> Result<ConversationState> {
    let name = db.agent(agent).await?.agent.name;
    let folder = workplace.folder.as_deref().and_then(|folder| Path::new(folder).file_name());
    let title = folder.map_or(name.clone(), |folder| format!("{name} · {}", folder.display()));
    let id_of = |key: &str| format!("{:.32}", sha256(format!("{agent}/{key}")));
    let conversation = workplace.conversation_for(db, id_of, title, vec![agent.clone()]).await?;
    db.save_conversation(&conversation).await?;
    Ok(conversation)
}

/// The coach's conversation, which is made if need be. It outlasts a revoked computer.
pub(super) async fn study(db: &mut Writer) -> Result<ConversationState> {
    let (id, coach) = (coach::CONVERSATION.parse()?, coach::agent()?);
    let team = vec![coach.id.clone()];
    let mut conversation = if let Some(conversation) = db.find_conversation(&id).await? {
        conversation
    } else {
        let place = Workplace::default().place(1, None, None)?;
        ConversationState::new(id, coach::TITLE.to_owned(), team.clone(), place, db.now).with_new_session()?
    };
    // Whoever opens the lessons after removing the coach wants it back.
    if db.find_agent(&coach.id).await?.is_none() {
        db.save_agent(&AgentState::new(coach)).await?;
    }
    if conversation.participants.is_empty() {
        conversation.set_team(team);
    }
    let usable = usable_computers(db).await?;
    if usable.iter().all(|computer| conversation.computer.as_ref() != Some(&computer.id))
        && let Some(computer) = usable.into_iter().next()
    {
        conversation.place.workspace = None;
        adopt(&mut conversation, computer)?;
    }
    db.save_conversation(&conversation).await?;
    Ok(conversation)
}

/// Gives this computer a conversation that has none, unless it lacks the folder that was meant.
pub(super) fn adopt(conversation: &mut ConversationState, computer: ComputerState) -> Result<bool> {
    let workplace = match conversation.place.workspace.clone() {
        Some(folder) if !computer.offers(&folder) => return Ok(false),
        None if !coach::is_alone(&conversation.agents()) => Workplace::on(Some(computer)),
        folder => Workplace { computer: Some(computer), folder },
    };
    let setup_command = conversation.place.setup_command.take();
    conversation.place = workplace.place(conversation.participants.len(), None, setup_command)?;
    conversation.computer = workplace.computer_id();
    Ok(true)
}

pub(super) async fn describe(db: &mut Reader, conversation: &ConversationState) -> Result<Message> {
    Ok(match &conversation.computer {
        Some(id) => conversation.place.describe(Some(db.computer(id).await?.name())),
        None => conversation.place.describe(None),
    })
}

/// The default one first.
pub(super) async fn usable_computers(db: &mut Reader) -> Result<Vec<ComputerState>> {
    let mut computers = db.computers().await?;
    computers.retain(|computer| !computer.revoked && computer.has_reported());
    Ok(computers)
}

/// At least one. There are several only if they share the machine's host name.
fn computers_at<'a>(usable: &'a [ComputerState], location: &Location) -> Result<Vec<&'a ComputerState>> {
    if let Some(wanted) = &location.computer {
        let wanted = wanted.trim().to_lowercase();
        let found = usable
            .iter()
            .find(|computer| computer.id.as_str() == wanted || computer.name().to_lowercase() == wanted);
        let missing = || Error::NotFound(say::computer_among(&wanted, names(usable)));
        return found.map(|computer| vec![computer]).ok_or_else(missing);
    }
    if let Some(own) = usable.iter().find(|computer| location.paired_as.as_ref() == Some(&computer.id)) {
        return Ok(vec![own]);
    }
    let namesakes: Vec<_> =
        usable.iter().filter(|computer| computer.status.host_name == location.host_name).collect();
    if namesakes.is_empty() {
        return Err(Error::Invalid(say::foreign_machine(names(usable))));
    }
    Ok(namesakes)
}

/// The innermost offered folder that holds the location's.
fn offered_around(computer: &ComputerState, location: &Location) -> Option<String> {
    let folder = Path::new(location.folder.as_ref()?);
    let offered = computer.status.workspaces.iter().map(|workspace| &workspace.path);
    let is_same_project =
        |path: &str| location.repository.as_ref().is_none_or(|root| Path::new(path).starts_with(root));
    offered
        .filter(|path| folder.starts_with(path) && is_same_project(path))
        .max_by_key(|path| path.len())
        .cloned()
}

fn not_offered(computer: &ComputerState, folder: &str) -> Error {
    let offered: Vec<_> =
        computer.status.workspaces.iter().map(|workspace| workspace.path.as_str()).collect();
    Error::Invalid(say::not_offered(computer.name(), folder, offered.join(", ")))
}

fn names<'a>(computers: impl IntoIterator<Item = &'a ComputerState>) -> String {
    computers.into_iter().map(ComputerState::name).collect::<Vec<_>>().join(", ")
}
