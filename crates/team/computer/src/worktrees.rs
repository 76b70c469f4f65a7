//! `--prepare-worktrees` and `--cleanup-worktrees`: what each would do, and doing it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::PathBuf;

use kingsentry_files::lock;
use kingsentry_messages::computer as say;
use kingsentry_protocol::AgentId;
use tracing::{info, warn};

use crate::places::{self, STATES};
use crate::workspace::{Checkout, Keep, Repository, Workspace, WorkspaceError};
use crate::{Daemon, Holder, Home, Pulse, Settings};

const LOCK: &str = "worktrees.lock";

#[derive(Debug, thiserror::Error)]
pub enum WorktreesError {
    #[error("{}", say::no_repository())]
    NoRepository,
    #[error("{}", say::worktree_busy())]
    Busy,
    #[error(transparent)]
    Workspace(#[from] WorkspaceError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What became of one worktree, or would.
#[derive(Debug)]
pub struct Step {
    pub checkout: Checkout,
    pub outcome: Outcome,
}

#[derive(Debug)]
pub enum Outcome {
    Created {
        is_new_branch: bool,
    },
    AlreadyThere,
    /// A conversation has taken it over.
    InUse,
    Removed,
    Kept(Keep),
    Failed(String),
}

#[derive(Debug)]
pub struct Worktrees {
    home: Home,
    offered: Vec<PathBuf>,
    root: Option<PathBuf>,
    is_dry_run: bool,
}

impl Worktrees {
    pub(crate) fn new(home: &Home, settings: &Settings) -> Self {
        let (offered, root) = (settings.workspaces.clone(), settings.workspace_root.clone());
        Self { home: home.clone(), offered, root, is_dry_run: false }
    }

    /// A running daemon's folders count before those of `settings`, as it is the one to use them.
    pub fn of(home: &Home, settings: &Settings, is_dry_run: bool) -> io::Result<Self> {
        let own = Self { is_dry_run, ..Self::new(home, settings) };
        let daemon = Holder::find(home, Daemon::ROLE)?.map(|daemon| daemon.pid());
        let pulse = Pulse::read(home).map_err(io::Error::other)?.filter(|pulse| Some(pulse.pid) == daemon);
        let Some(Pulse { capabilities, .. }) = pulse else { return Ok(own) };
        Ok(Self { offered: capabilities.workspaces, root: capabilities.agent_workspace_root, ..own })
    }

    /// Gives each of `agents` a worktree of each offered repository.
    pub fn prepare(&self, agents: &[AgentId]) -> Result<Vec<Step>, WorktreesError> {
        let repositories = self.repositories();
        if repositories.is_empty() {
            return Err(WorktreesError::NoRepository);
        }
        let (taken, mut steps) = (self.conversations(), Vec::new());
        for agent in agents {
            let own_folder = places::own_folder(&self.home, self.root.as_deref(), agent)?;
            for repository in &repositories {
                let checkout = Checkout::for_agent(agent.as_str(), &own_folder, repository);
                let outcome = if taken.contains_key(&checkout.path) {
                    Ok(Outcome::InUse)
                } else {
                    self.create(repository, &checkout)
                };
                steps.push(Step { checkout, outcome: outcome.unwrap_or_else(|error| failed(&error)) });
            }
        }
        Ok(steps)
    }

    pub(crate) fn prepare_and_log(&self, agents: &[AgentId]) {
        let steps = self.prepare(agents).inspect_err(|error| warn!("no worktree was prepared: {error}"));
        for Step { checkout, outcome } in steps.unwrap_or_default() {
            match outcome {
                Outcome::Created { .. } => info!("prepared the worktree {}", checkout.path.display()),
                Outcome::Failed(cause) => warn!("cannot prepare {}: {cause}", checkout.path.display()),
                _ => {}
            }
        }
    }

    /// Removes the conversations' worktrees, and the prepared ones, that hold nothing of their own.
    pub fn clean_up(&self) -> Result<Vec<Step>, WorktreesError> {
        let _alone = (!self.is_dry_run).then(|| lock_out_turns(&self.home)).transpose()?;
        let (taken, mut steps) = (self.conversations(), Vec::new());
        for (checkout, workspace) in taken.values() {
            let remove = || {
                self.remove(&Repository::around(workspace.origin())?, checkout, workspace.merged())?;
                if self.is_dry_run { Ok(()) } else { Ok(workspace.forget()?) }
            };
            steps.push(removal(checkout.clone(), remove()));
        }
        for repository in self.repositories() {
            for checkout in repository.checkouts().map_err(WorkspaceError::from)? {
                if !taken.contains_key(&checkout.path) && self.is_prepared(&repository, &checkout) {
                    let removed = self.remove(&repository, &checkout, None);
                    steps.push(removal(checkout, removed));
                }
            }
        }
        Ok(steps)
    }

    fn create(&self, repository: &Repository, checkout: &Checkout) -> Result<Outcome, WorkspaceError> {
        let is_listed = repository.checkouts()?.contains(checkout);
        match (is_listed, checkout.path.symlink_metadata().is_ok()) {
            (true, true) => return Ok(Outcome::AlreadyThere),
            (false, true) => return Ok(failed(&"something else is there, and was left as it is")),
            (_, false) => {}
        }
        let is_new_branch = !repository.has_branch(&checkout.branch)?;
        if !self.is_dry_run {
            // Git still lists one whose folder was deleted by hand.
            repository.remove(checkout)?;
            repository.add(checkout)?;
        }
        Ok(Outcome::Created { is_new_branch })
    }

    fn remove(&self, repository: &Repository, checkout: &Checkout, merged: Option<&str>) -> Result<(), Keep> {
        repository.check_removal(checkout, merged)?;
        if self.is_dry_run { Ok(()) } else { Ok(repository.remove(checkout)?) }
    }

    /// Any other worktree is the person's, whatever its branch is called.
    fn is_prepared(&self, repository: &Repository, checkout: &Checkout) -> bool {
        let agent = checkout.branch.strip_prefix(Checkout::AGENT_BRANCHES).and_then(|id| id.parse().ok());
        agent.is_some_and(|agent| {
            places::own_folder(&self.home, self.root.as_deref(), &agent)
                .is_ok_and(|folder| Checkout::for_agent(agent.as_str(), &folder, repository) == *checkout)
        })
    }

    fn repositories(&self) -> Vec<Repository> {
        let found = self.offered.iter().filter_map(|folder| Repository::around(folder).ok());
        let by_root: BTreeMap<_, _> =
            found.map(|repository| (repository.root().to_owned(), repository)).collect();
        by_root.into_values().collect()
    }

    /// The conversations that have a worktree, by its path.
    fn conversations(&self) -> BTreeMap<PathBuf, (Checkout, Workspace)> {
        let with_worktree = |workspace: Workspace| {
            let checkout = workspace.checkout()?;
            Some((checkout.path.clone(), (checkout, workspace)))
        };
        Workspace::all(&self.home.join(STATES)).filter_map(with_worktree).collect()
    }
}

fn failed(cause: &impl ToString) -> Outcome {
    Outcome::Failed(cause.to_string())
}

fn removal(checkout: Checkout, removed: Result<(), Keep>) -> Step {
    Step { checkout, outcome: removed.map_or_else(Outcome::Kept, |()| Outcome::Removed) }
}

/// A turn in a worktree holds this from start to end. It waits for a clean-up that has begun.
pub(crate) fn hold_off_clean_up(home: &Home) -> io::Result<File> {
    let lock = lock::open(&home.join(LOCK))?;
    lock.lock_shared()?;
    Ok(lock)
}

fn lock_out_turns(home: &Home) -> Result<File, WorktreesError> {
    lock::try_acquire(&home.join(LOCK))?.ok_or(WorktreesError::Busy)
}
