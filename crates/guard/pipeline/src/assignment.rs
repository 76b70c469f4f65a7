//! An agent that another program has started, to work on a project from a home of its own.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kingsentry_journal::{Sealed, Watcher};

use crate::Guard;

/// Its paths are without links.
#[derive(Debug, Clone)]
pub struct Assignment {
    /// Its work is what is at stake, and its policy applies, wherever a call runs.
    pub project: PathBuf,
    /// The agent's to use as it likes.
    pub own_folders: Vec<PathBuf>,
    /// The checkout that the project is a worktree of. Any change there asks.
    pub persons_checkout: Option<PathBuf>,
    /// Protected as the guard's own state is.
    pub guarded: Vec<PathBuf>,
    /// The supervisor's name for this turn, by which it can take the turn back.
    pub turn: Option<String>,
    /// The supervisor notifies a person who is away, in the gateway's place.
    pub notifies: bool,
    /// Where the supervisor hears what became of its requests.
    pub endings: Option<PathBuf>,
    pub supervisor: Arc<dyn Supervisor>,
}

/// Puts asks to the person, in the gateway's place.
pub trait Supervisor: Debug + Send + Sync {
    /// `None` if an ask is to be refused at once.
    fn watcher(&self) -> Option<Watcher>;

    /// The call with this code has begun to wait.
    fn on_hold(&self, code: &str);

    /// A call has lost work. Only a supervisor that notifies is told.
    fn on_loss(&self, record: Sealed);

    /// That call was approved, but would now lose something else. It is about to ask again.
    fn on_void(&self, code: &str);
}

impl Guard {
    #[must_use]
    pub fn assigned(mut self, assignment: Assignment) -> Self {
        self.own_paths.extend(assignment.guarded.iter().cloned());
        self.assignment = Some(assignment);
        self
    }

    /// The folder that decides the policy for a call in `directory`.
    pub(crate) fn workplace<'a>(&'a self, directory: &'a Path) -> &'a Path {
        self.assignment.as_ref().map_or(directory, |assignment| &assignment.project)
    }

    /// The supervisor, if it notifies the person.
    pub(crate) fn relay(&self) -> Option<Arc<dyn Supervisor>> {
        self.assignment.as_ref().filter(|it| it.notifies).map(|it| Arc::clone(&it.supervisor))
    }

    pub(crate) fn supervisor(&self) -> Option<&dyn Supervisor> {
        self.assignment.as_ref().map(|assignment| &*assignment.supervisor)
    }
}
