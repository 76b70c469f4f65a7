//! Which folder a conversation's place means on this computer, and who may write there now.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use kingsentry_files::private;
use kingsentry_messages::{review as say, workspace};
use kingsentry_pipeline::Home as GuardHome;
use kingsentry_protocol::{AgentId, Answered, ConversationId, Diff, Isolation, Job, Place, Turn, Undo};
use kingsentry_scan::redact;
use sha2::{Digest as _, Sha256};
use tokio::sync::Mutex as AsyncMutex;

use crate::workspace::{BRANCHES, Base, Detail, Plan, Workspace, WorkspaceError, WorktreePlan};
use crate::{Home, Settings, blocking, undo};

/// In the home: what is kept about each conversation's workspace.
pub(crate) const STATES: &str = "workspaces";
const MAX_SLUG_LENGTH: usize = 32;
const ID_IN_BRANCH: usize = 6;

#[derive(Debug, thiserror::Error)]
pub(crate) enum PlaceError {
    #[error("{}", workspace::not_offered(.0))]
    NotOffered(String),
    #[error(transparent)]
    Workspace(#[from] WorkspaceError),
}

#[derive(Debug)]
pub(crate) struct Places {
    home: Home,
    guard: GuardHome,
    offered: Vec<PathBuf>,
    root: Option<PathBuf>,
    writers: Mutex<HashMap<PathBuf, Arc<AsyncMutex<()>>>>,
}

impl Places {
    pub(crate) fn new(home: &Home, guard: &GuardHome, settings: &Settings) -> Self {
        let (offered, root) = (settings.workspaces.clone(), settings.workspace_root.clone());
        Self { home: home.clone(), guard: guard.clone(), offered, root, writers: Mutex::default() }
    }

    pub(crate) fn plan(&self, turn: &Turn) -> Result<Plan, PlaceError> {
        let (Turn { conversation, title, place, .. }, agent) = (turn, &turn.agent.id);
        let folder = match &place.workspace {
            Some(path) => {
                let offered = self.offered.iter().find(|offered| *offered == Path::new(path));
                offered.ok_or_else(|| PlaceError::NotOffered(path.clone()))?.clone()
            }
            None => self.own_workspace(agent).map_err(WorkspaceError::from)?,
        };
        let state = self.state(conversation, place);
        let worktree = (place.isolation == Isolation::Worktree).then(|| {
            let id: String = conversation.as_str().chars().take(ID_IN_BRANCH).collect();
            let name = format!("{}{id}", slug(&redact(title)));
            // No agent's id starts with an underscore.
            let root = self
                .root
                .as_ref()
                .map_or_else(|| self.home.join("worktrees"), |root| root.join("_worktrees"));
            // A prepared worktree may hold other work, and a job's branch has only its own.
            let own = own_folder(&self.home, self.root.as_deref(), agent).ok();
            let prepared = own.filter(|_| turn.job.is_none()).map(|own| (agent.clone(), own));
            let base = self.base(turn);
            WorktreePlan { path: root.join(&name), branch: format!("{BRANCHES}{name}"), prepared, base }
        });
        Ok(Plan { folder, state, worktree })
    }

    fn base(&self, turn: &Turn) -> Base {
        match turn.job.clone().unwrap_or_default() {
            Job { after: Some(earlier), .. } => Base::After(self.state(&earlier, &turn.place)),
            Job { start: Some(start), base, .. } => Base::Pinned { start, name: base },
            Job { base: Some(name), .. } => Base::Named(name),
            Job { .. } => Base::Head,
        }
    }

    /// Whoever writes in `folder` holds this meanwhile.
    pub(crate) fn writer(&self, folder: &Path) -> Arc<AsyncMutex<()>> {
        let mut writers = self.writers.lock().unwrap_or_else(PoisonError::into_inner);
        writers.retain(|_, writer| Arc::strong_count(writer) > 1);
        Arc::clone(writers.entry(folder.to_owned()).or_default())
    }

    pub(crate) async fn diff(&self, conversation: &ConversationId, place: &Place) -> Answered {
        let (state, guard) = (self.state(conversation, place), self.guard.clone());
        let diff = blocking(move || {
            Workspace::find(&state)?
                .map_or(Ok(Diff::default()), |workspace| workspace.diff(&guard, Detail::Patches))
        })
        .await;
        diff.map_or_else(|error| Answered::refused(&error), Answered::Diff)
    }

    pub(crate) async fn undo(&self, asked: Undo) -> Answered {
        let mut workspace = match Workspace::find(&self.state(&asked.conversation, &asked.place)) {
            Ok(Some(workspace)) if workspace.is_put_away() => {
                return Answered::refused(&say::no_worktree());
            }
            Ok(Some(workspace)) => workspace,
            Ok(None) => return Answered::refused(&workspace::moved()),
            Err(error) => return Answered::refused(&error),
        };
        let Ok(_writer) = self.writer(workspace.path()).try_lock_owned() else {
            return Answered::refused(&workspace::undo_later());
        };
        let guard = self.guard.clone();
        match blocking(move || undo::take_back(&guard, &mut workspace, &asked)).await {
            Ok(Some(plan)) => Answered::Undo(plan),
            Ok(None) => Answered::refused(&workspace::nothing_to_undo()),
            Err(error) => Answered::refused(&error),
        }
    }

    fn own_workspace(&self, agent: &AgentId) -> io::Result<PathBuf> {
        let folder = own_folder(&self.home, self.root.as_deref(), agent)?;
        private::create_folder(&folder)?;
        folder.canonicalize()
    }

    /// A conversation that moves to another place starts afresh there, and its old worktree stays.
    pub(crate) fn state(&self, conversation: &ConversationId, place: &Place) -> PathBuf {
        let mode = if place.isolation == Isolation::Worktree { "worktree" } else { "in-place" };
        let folder = Sha256::digest(place.workspace.as_deref().unwrap_or_default());
        self.home.join(STATES).join(format!("{conversation}-{mode}-{folder:.8x}"))
    }
}

/// Where an agent works without a folder of the person's, and where its prepared worktrees are.
pub(crate) fn own_folder(home: &Home, root: Option<&Path>, agent: &AgentId) -> io::Result<PathBuf> {
    let folder = root.map_or_else(|| home.agent(agent).join("workspace"), |root| root.join(agent.as_str()));
    // The guard would take whatever a link leads to for the project.
    if folder.is_symlink() && root.is_none() {
        return Err(io::Error::other(format!("{} is a link", folder.display())));
    }
    Ok(folder)
}

/// The title's Latin words, each with a dash after it.
fn slug(title: &str) -> String {
    let mut slug = String::new();
    for word in title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if slug.len() + word.len() > MAX_SLUG_LENGTH {
            break;
        }
        slug.extend([&word.to_ascii_lowercase(), "-"]);
    }
    slug
}
