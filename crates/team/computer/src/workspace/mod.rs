//! Where a conversation's work happens: the person's folder itself, or a worktree beside it.
//!
//! A worktree starts from the person's last commit, or from a job's base.
//! Their uncommitted edits are never copied into it, so no commit can hold them, whether the daemon
//! makes it or an agent does.
//!
//! Everything here blocks on git.

mod base;
mod commit;
mod copies;
mod diff;
mod fingerprint;
mod forge;
mod in_place;
mod instructions;
mod markers;
mod merge;
mod message;
mod prepared;
mod preview;
mod publish;
mod put_away;
mod removal;
mod replayed;
mod secrets;
mod set_up;
mod status;
mod submodules;
mod taken_in;
#[cfg(test)]
mod tests;
mod worktree;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub(crate) use base::Base;
pub(crate) use diff::Detail;
pub(crate) use fingerprint::{Fingerprint, Origins};
use kingsentry_git::Git;
pub use kingsentry_git::GitError;
use kingsentry_messages::{Language, Message, workspace as say};
use kingsentry_protocol::{AgentId, Obstacle};
use kingsentry_scan::redact;
pub(crate) use message::CommitContext;
pub use prepared::{Checkout, Repository};
pub use removal::Keep;
use serde::{Deserialize, Serialize};
use worktree::Worktree;

use crate::stored::{self, StoreError};

/// How the name of a conversation's branch starts.
pub(crate) const BRANCHES: &str = "king-ai/";
const RECORD: &str = "workspace.json";

#[derive(Debug, thiserror::Error)]
pub enum WorkspaceError {
    #[error("{}", say::gone(.0.display()))]
    Gone(PathBuf),
    #[error("{}", say::no_repository(.0.display()))]
    NoRepository(PathBuf),
    #[error("{}", say::old_git(.0))]
    OldGit(String),
    #[error("{}", say::no_snapshot(.0))]
    NoSnapshot(String),
    #[error("{}", say::in_place())]
    InPlace,
    #[error("{}", say::too_many_changes(.0))]
    TooManyChanges(usize),
    #[error("{0}")]
    Refused(Message),
    #[error(transparent)]
    Obstacle(#[from] Obstacle),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl WorkspaceError {
    /// As it may leave this computer: git's own words can hold a remote's password.
    pub(crate) fn render(&self, language: Language) -> String {
        redact(&language.display(self)).into_owned()
    }
}

/// What a conversation asks for at its first turn.
#[derive(Debug, Clone)]
pub(crate) struct Plan {
    /// One of the folders that the computer offers.
    pub(crate) folder: PathBuf,
    /// A folder of the daemon's own, for this conversation alone.
    pub(crate) state: PathBuf,
    pub(crate) worktree: Option<WorktreePlan>,
}

#[derive(Debug, Clone)]
pub(crate) struct WorktreePlan {
    pub(crate) path: PathBuf,
    pub(crate) branch: String,
    /// An agent and its own folder. A worktree that was prepared there is taken in place of a new one.
    pub(crate) prepared: Option<(AgentId, PathBuf)>,
    pub(crate) base: Base,
}

#[derive(Debug, Clone)]
pub(crate) struct Workspace {
    state: PathBuf,
    record: Record,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Record {
    origin: PathBuf,
    #[serde(flatten)]
    mode: Mode,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "mode", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Mode {
    /// A folder of which git could take no snapshot.
    Plain {
        cause: String,
    },
    InPlace {
        first_tree: String,
    },
    Worktree(Box<Worktree>),
}

impl Workspace {
    /// `None` before the conversation's first turn.
    pub(crate) fn find(state: &Path) -> Result<Option<Self>, StoreError> {
        Ok(stored::load(&state.join(RECORD))?.map(|record| Self { state: state.to_owned(), record }))
    }

    /// Those whose state is in a folder in `states`, and can be read.
    pub(crate) fn all(states: &Path) -> impl Iterator<Item = Self> + use<> {
        fs::read_dir(states)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|state| Self::find(&state.path()).ok()?)
    }

    /// Makes the workspace at the first turn, and repairs it at later ones. `warn` is told what the
    /// person may not expect of it.
    pub(crate) fn open(plan: &Plan, warn: &mut impl FnMut(Message)) -> Result<Self, WorkspaceError> {
        if !plan.folder.is_dir() {
            return Err(WorkspaceError::Gone(plan.folder.clone()));
        }
        let known = Self::find(&plan.state)?.map(|workspace| workspace.record);
        let mode = match (&plan.worktree, known.clone().map(|record| record.mode)) {
            (Some(wanted), known) => {
                let known = if let Some(Mode::Worktree(known)) = known { Some(*known) } else { None };
                Mode::Worktree(Box::new(Worktree::open(known, plan, wanted, warn)?))
            }
            (None, Some(mode @ Mode::InPlace { .. })) => mode,
            // Working in place needs git only for the diff.
            (None, _) => match in_place::first_snapshot(&plan.folder, &plan.state) {
                Ok(first_tree) => Mode::InPlace { first_tree },
                Err(error) => Mode::Plain { cause: error.to_string() },
            },
        };
        let workspace =
            Self { state: plan.state.clone(), record: Record { origin: plan.folder.clone(), mode } };
        if known.as_ref() != Some(&workspace.record) {
            workspace.save()?;
        }
        Ok(workspace)
    }

    /// Where the agents work.
    pub(crate) fn path(&self) -> &Path {
        self.worktree().map_or(&self.record.origin, |worktree| &worktree.folder)
    }

    /// The person's own folder.
    pub(crate) fn origin(&self) -> &Path {
        &self.record.origin
    }

    /// The top of the person's checkout, if the agents work in a worktree of it.
    pub(crate) fn persons_checkout(&self) -> Option<&Path> {
        let worktree = self.worktree()?;
        let depth = worktree.folder.strip_prefix(&worktree.root).ok()?.components().count();
        self.origin().ancestors().nth(depth)
    }

    /// Where the project's settings for an engine may be. Those that git ignores are only in the person's checkout.
    pub(crate) fn settings_folders(&self) -> Vec<&Path> {
        let top = |folder| Path::ancestors(folder).find(|above| above.join(".git").exists());
        let folders = [self.path(), self.origin()].into_iter().flat_map(|folder| [Some(folder), top(folder)]);
        folders.flatten().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Where git writes when an agent commits in the worktree. The hooks and settings are elsewhere.
    pub(crate) fn git_folders(&self) -> Result<Vec<PathBuf>, GitError> {
        let Some(worktree) = self.worktree() else { return Ok(Vec::new()) };
        let shared = ["objects", "refs", "logs", "lfs"].into_iter().flat_map(|name| ["--git-path", name]);
        let question: Vec<_> =
            ["rev-parse", "--path-format=absolute", "--git-dir"].into_iter().chain(shared).collect();
        Ok(Git::open(&worktree.root)?
            .text(&question)?
            .lines()
            .map(PathBuf::from)
            .filter(|folder| folder.is_dir())
            .collect())
    }

    pub(crate) fn branch(&self) -> Option<&str> {
        self.worktree().map(|worktree| worktree.branch.as_str())
    }

    /// The branch that a merge is meant for.
    pub(crate) fn target(&self) -> Option<&str> {
        self.worktree()?.target.as_deref()
    }

    pub(crate) fn checkout(&self) -> Option<Checkout> {
        self.worktree().filter(|_| !self.is_put_away()).map(Worktree::checkout)
    }

    /// Whether its worktree and branch were removed after a merge or a discard.
    pub(crate) fn is_put_away(&self) -> bool {
        self.worktree().is_some_and(|worktree| worktree.put_away.is_some())
    }

    pub(crate) fn shown_path(&self) -> String {
        self.path().to_string_lossy().into_owned()
    }

    /// The commit of its branch up to which there is nothing to merge.
    pub(crate) fn merged(&self) -> Option<&str> {
        self.worktree().map(|worktree| worktree.base.as_str())
    }

    /// The conversation's next turn starts afresh.
    pub(crate) fn forget(&self) -> Result<(), WorkspaceError> {
        Ok(fs::remove_dir_all(&self.state)?)
    }

    fn worktree(&self) -> Option<&Worktree> {
        match &self.record.mode {
            Mode::Worktree(worktree) => Some(worktree),
            Mode::Plain { .. } | Mode::InPlace { .. } => None,
        }
    }

    fn update_worktree(&mut self, change: impl FnOnce(&mut Worktree)) -> Result<(), StoreError> {
        // A merge may have changed the record while a turn waited for the folder.
        if let Some(stored) = Self::find(&self.state)? {
            *self = stored;
        }
        if let Mode::Worktree(worktree) = &mut self.record.mode {
            change(worktree);
        }
        self.save()
    }

    fn save(&self) -> Result<(), StoreError> {
        stored::save(&self.state.join(RECORD), &self.record)
    }
}

/// For a caller to whom an obstacle is part of the answer, and no error.
fn or_obstacle<T>(outcome: Result<T, WorkspaceError>) -> Result<Result<T, Obstacle>, WorkspaceError> {
    match outcome {
        Err(WorkspaceError::Obstacle(obstacle)) => Ok(Err(obstacle)),
        outcome => outcome.map(Ok),
    }
}

fn repository_of(folder: &Path) -> Result<Git, WorkspaceError> {
    if !folder.is_dir() {
        return Err(WorkspaceError::Gone(folder.to_owned()));
    }
    Git::discover(folder)?.ok_or_else(|| WorkspaceError::NoRepository(folder.to_owned()))
}

/// A git that reads the repository's objects, and writes new ones to the folder `objects`.
fn with_own_objects(git: &Git, objects: &Path) -> Result<Git, WorkspaceError> {
    for folder in ["info", "pack"] {
        fs::create_dir_all(objects.join(folder))?;
    }
    fs::write(objects.join("info/alternates"), git.path_of("objects")?.as_os_str().as_encoded_bytes())?;
    Ok(git.with("GIT_OBJECT_DIRECTORY", objects))
}

/// The last commit of a branch, if there is such a branch.
fn tip_of(git: &Git, branch: &str) -> Result<Option<String>, GitError> {
    git.ask(&["rev-parse", "--quiet", "--verify", &format!("refs/heads/{branch}")])
}

fn is_ancestor(git: &Git, older: &str, newer: &str) -> Result<bool, GitError> {
    Ok(git.ask(&["merge-base", "--is-ancestor", older, newer])?.is_some())
}

fn empty_tree(git: &Git) -> Result<String, GitError> {
    git.text(&["mktree"])
}

fn names(files: &[PathBuf]) -> Vec<String> {
    files.iter().map(secrets::mask_name).collect()
}

pub(crate) fn list(files: &[PathBuf]) -> String {
    kingsentry_protocol::list_files(&names(files))
}
