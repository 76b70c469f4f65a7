//! Where a conversation's work happens: the person's folder itself, or a worktree beside it.
//!
//! Everything here blocks on git.

mod diff;
mod merge;
mod prepared;
mod removal;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::{fs, io};

use kingsentry_git::Git;
pub use kingsentry_git::GitError;
use kingsentry_protocol::AgentId;
pub(crate) use merge::list;
pub use merge::{MergeError, Merged};
pub use prepared::{Checkout, Repository};
pub use removal::Keep;
use serde::{Deserialize, Serialize};

use crate::stored::{self, StoreError};

/// How the name of a conversation's branch starts.
pub(crate) const BRANCHES: &str = "king-ai/";
const RECORD: &str = "workspace.json";
/// What an in-place conversation's snapshots add is kept here, and not in the person's repository.
const OBJECTS: &str = "objects";

#[derive(Debug, thiserror::Error)]
pub enum WorkspaceError {
    #[error("the workspace {} no longer exists", .0.display())]
    Gone(PathBuf),
    #[error("{} is not in a git repository", .0.display())]
    NoRepository(PathBuf),
    #[error("the changes cannot be shown: {0}")]
    NoSnapshot(String),
    #[error("the worktree has left its branch {0}, so nothing was committed")]
    OffBranch(String),
    #[error("{0} files have changed, which is too many to show; is a build folder missing from .gitignore?")]
    TooManyChanges(usize),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What a conversation asks for at its first turn.
#[derive(Debug, Clone)]
pub struct Plan {
    /// One of the folders that the computer offers.
    pub folder: PathBuf,
    /// A folder of the daemon's own, for this conversation alone.
    pub state: PathBuf,
    pub worktree: Option<WorktreePlan>,
}

#[derive(Debug, Clone)]
pub struct WorktreePlan {
    pub path: PathBuf,
    pub branch: String,
    /// An agent and its own folder. A worktree that was prepared there is taken in place of a new one.
    pub prepared: Option<(AgentId, PathBuf)>,
}

#[derive(Debug, Clone)]
pub struct Workspace {
    state: PathBuf,
    record: Record,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Record {
    origin: PathBuf,
    #[serde(flatten)]
    mode: Mode,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "mode", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Mode {
    /// A folder of which git could take no snapshot.
    Plain {
        cause: String,
    },
    InPlace {
        first_tree: String,
    },
    Worktree(Worktree),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Worktree {
    root: PathBuf,
    /// The offered folder's counterpart, which may be below the root.
    folder: PathBuf,
    branch: String,
    /// The branch that the person was on.
    target: Option<String>,
    /// The commit up to which there is nothing to merge.
    base: String,
    /// Whether the branch begins with a commit of the person's unfinished edits.
    carries_edits: bool,
    is_set_up: bool,
}

impl Workspace {
    /// `None` before the conversation's first turn.
    pub fn find(state: &Path) -> Result<Option<Self>, StoreError> {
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

    /// Makes the workspace at the first turn, and finds it again afterwards.
    pub fn open(plan: &Plan) -> Result<Self, WorkspaceError> {
        if !plan.folder.is_dir() {
            return Err(WorkspaceError::Gone(plan.folder.clone()));
        }
        if let Some(mut workspace) = Self::find(&plan.state)? {
            workspace.restore_worktree()?;
            return Ok(workspace);
        }
        let git = repository_of(&plan.folder);
        let mode = match &plan.worktree {
            Some(worktree) => Mode::Worktree(add_worktree(&git?, plan, worktree)?),
            // Working in place needs git only for the diff.
            None => match git.and_then(|git| Ok(aside(&git, &plan.state)?.snapshot(None)?)) {
                Ok(snapshot) => Mode::InPlace { first_tree: snapshot.tree },
                Err(error) => Mode::Plain { cause: error.to_string() },
            },
        };
        let workspace =
            Self { state: plan.state.clone(), record: Record { origin: plan.folder.clone(), mode } };
        workspace.save()?;
        Ok(workspace)
    }

    /// Where the agents work.
    pub fn path(&self) -> &Path {
        self.worktree().map_or(&self.record.origin, |worktree| &worktree.folder)
    }

    /// The person's own folder.
    pub fn origin(&self) -> &Path {
        &self.record.origin
    }

    pub fn branch(&self) -> Option<&str> {
        self.worktree().map(|worktree| worktree.branch.as_str())
    }

    pub(crate) fn checkout(&self) -> Option<Checkout> {
        self.worktree()
            .map(|worktree| Checkout { path: worktree.root.clone(), branch: worktree.branch.clone() })
    }

    /// The commit of its branch up to which there is nothing to merge.
    pub(crate) fn merged(&self) -> Option<&str> {
        self.worktree().map(|worktree| worktree.base.as_str())
    }

    /// The conversation's next turn starts afresh.
    pub(crate) fn forget(&self) -> Result<(), WorkspaceError> {
        Ok(fs::remove_dir_all(&self.state)?)
    }

    pub fn needs_set_up(&self) -> bool {
        self.worktree().is_some_and(|worktree| !worktree.is_set_up)
    }

    pub fn mark_set_up(&mut self) -> Result<(), StoreError> {
        if let Mode::Worktree(worktree) = &mut self.record.mode {
            worktree.is_set_up = true;
        }
        self.save()
    }

    /// Commits what a turn left in the worktree, and returns the files that had to stay out.
    /// The person's own folder is never committed.
    pub fn commit(&self, message: &str) -> Result<Vec<PathBuf>, WorkspaceError> {
        let Some(worktree) = self.worktree() else { return Ok(Vec::new()) };
        let git = Git::open(&worktree.root)?;
        if git.branch()?.as_ref() != Some(&worktree.branch) {
            return Err(WorkspaceError::OffBranch(worktree.branch.clone()));
        }
        let head = git.text(&["rev-parse", "HEAD"])?;
        let snapshot = git.snapshot(Some(&self.origin_git()?))?;
        // An agent may leave a merge for the daemon to conclude.
        let merged = git.ask(&["rev-parse", "--quiet", "--verify", "MERGE_HEAD"])?;
        if merged.is_some() || snapshot.tree != git.tree_of(&head)? {
            let parents: Vec<_> = [head.as_str()].into_iter().chain(merged.as_deref()).collect();
            let commit = git.commit(&snapshot.tree, &parents, message)?;
            git.text(&["update-ref", "-m", "king-ai: end of turn", "HEAD", &commit, &head])?;
            git.text(&["reset", "--quiet", "--mixed"])?;
        }
        Ok(snapshot.left_out)
    }

    fn worktree(&self) -> Option<&Worktree> {
        match &self.record.mode {
            Mode::Worktree(worktree) => Some(worktree),
            Mode::Plain { .. } | Mode::InPlace { .. } => None,
        }
    }

    fn origin_git(&self) -> Result<Git, WorkspaceError> {
        repository_of(&self.record.origin)
    }

    /// The branch holds all finished turns, so a worktree that someone removed can be had again.
    fn restore_worktree(&mut self) -> Result<(), WorkspaceError> {
        let Some(lost) = self.worktree().filter(|worktree| !worktree.root.exists()).cloned() else {
            return Ok(());
        };
        self.origin_git()?.text(&[
            "worktree",
            "add",
            "--force",
            &lost.root.to_string_lossy(),
            &lost.branch,
        ])?;
        fs::create_dir_all(&lost.folder)?;
        self.record.mode = Mode::Worktree(Worktree { is_set_up: false, ..lost });
        Ok(self.save()?)
    }

    fn save(&self) -> Result<(), StoreError> {
        stored::save(&self.state.join(RECORD), &self.record)
    }
}

fn repository_of(folder: &Path) -> Result<Git, WorkspaceError> {
    if !folder.is_dir() {
        return Err(WorkspaceError::Gone(folder.to_owned()));
    }
    Git::discover(folder)?.ok_or_else(|| WorkspaceError::NoRepository(folder.to_owned()))
}

/// A git that reads the repository's objects and writes new ones under `state`.
fn aside(git: &Git, state: &Path) -> Result<Git, WorkspaceError> {
    let objects = state.join(OBJECTS);
    fs::create_dir_all(objects.join("info"))?;
    fs::write(objects.join("info/alternates"), git.path_of("objects")?.as_os_str().as_encoded_bytes())?;
    Ok(git.with("GIT_OBJECT_DIRECTORY", objects))
}

fn add_worktree(git: &Git, plan: &Plan, wanted: &WorktreePlan) -> Result<Worktree, WorkspaceError> {
    let head = git.head_commit()?;
    let tree = git.snapshot(None)?.tree;
    let mut base = match &head {
        Some(head) if git.tree_of(head)? == tree => head.clone(),
        _ => git.commit(
            &tree,
            head.as_deref().as_slice(),
            "Uncommitted edits at the start of the conversation",
        )?,
    };
    let (repository, mut carries_edits) = (Repository(git.clone()), head.as_ref() != Some(&base));
    // What an earlier home or an interrupted start left behind is someone's, and stays as it is.
    let mut own = Checkout { path: wanted.path.clone(), branch: wanted.branch.clone() };
    for number in 2.. {
        if !own.path.exists() && !repository.has_branch(&own.branch)? {
            break;
        }
        own.branch = format!("{}-{number}", wanted.branch);
        own.path = format!("{}-{number}", wanted.path.display()).into();
    }
    if let Some(prepared) = free_prepared(&repository, plan, wanted)? {
        if let Some(start) = repository.take_over(&prepared, &own.branch, &base)? {
            (own.branch, base, carries_edits) = (prepared.branch, start, false);
        }
        own.path = prepared.path;
    } else {
        git.text(&["worktree", "add", "--no-track", "-b", &own.branch, &own.path.to_string_lossy(), &base])?;
    }
    let (root, branch) = (own.path.canonicalize()?, own.branch);
    let folder: PathBuf =
        root.join(plan.folder.strip_prefix(git.root()).unwrap_or(Path::new(""))).components().collect();
    fs::create_dir_all(&folder)?;
    Ok(Worktree { root, folder, branch, target: git.branch()?, base, carries_edits, is_set_up: false })
}

/// The agent's prepared worktree, if it has one that no other conversation has taken.
fn free_prepared(
    repository: &Repository,
    plan: &Plan,
    wanted: &WorktreePlan,
) -> Result<Option<Checkout>, GitError> {
    let Some((agent, own_folder)) = &wanted.prepared else { return Ok(None) };
    let prepared = Checkout::for_agent(agent.as_str(), own_folder, repository);
    let is_there = prepared.path.symlink_metadata().is_ok_and(|entry| entry.is_dir())
        && repository.checkouts()?.contains(&prepared);
    let mut others =
        plan.state.parent().into_iter().flat_map(Workspace::all).filter_map(|other| other.checkout());
    Ok((is_there && others.all(|other| other.path != prepared.path)).then_some(prepared))
}
