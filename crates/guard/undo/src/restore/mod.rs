//! Takes steps back: first a plan that the person can read, and then the writing.

mod apply;
mod chain;
mod place;
mod planner;
mod working;

use std::path::{Path, PathBuf};

use kingsentry_messages::{Message, call, undo};

use crate::Call;
use crate::checkpoint::{outermost, real_path};
use crate::git::{Part, Repository, Value};
use crate::listing::{Node, Skip};

/// How much of the steps to take back.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Absolute. None means all.
    pub paths: Vec<PathBuf>,
    /// Also restore what has changed again since.
    pub force: bool,
    /// Leave `HEAD`, its branch and the index as they are, for a caller that commits the restore itself.
    pub keeps_commits: bool,
}

#[derive(Debug, Clone)]
pub struct Plan {
    pub project: PathBuf,
    /// The calls that it takes back, the oldest first.
    pub calls: Vec<Call>,
    is_partial: bool,
    pub(crate) repositories: Vec<Repository>,
    /// Files in the order of their paths, and then the parts of repositories.
    all: Vec<Action>,
}

#[derive(Debug, Clone)]
pub struct Action {
    pub item: Item,
    /// Why it is left alone.
    pub obstacle: Option<Obstacle>,
    /// A file of a git folder, or a folder whose contents say it all, is not shown.
    is_implied: bool,
}

#[derive(Debug, Clone)]
pub enum Item {
    File { path: PathBuf, now: Node, target: Node },
    Git { top: PathBuf, part: Part, now: Value, target: Value },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Obstacle {
    ChangedSince,
    /// Another commit is checked out now, and a part of the way back would not fit it.
    NewerCommit,
    /// The file is older than the steps, and the plan puts its contents nowhere else.
    MovedIn,
    /// The step has no known end, so the person may have made this change.
    MaybeYours,
    /// Another file of the same database cannot be restored, and a mix of old and new would be corrupt.
    Database,
    NotSaved(Skip),
    /// What is there now could not be saved, so this restore could not be undone.
    Irreplaceable(Skip),
    /// A file or a link stands where one of its folders was.
    Blocked,
    Failed(Message),
}

/// What became of a plan.
#[derive(Debug)]
pub struct Restored {
    /// The step of the restore itself.
    pub call: Call,
    /// With what could not be done after all among its obstacles.
    pub plan: Plan,
}

impl Selection {
    pub(crate) fn real_paths(&self) -> Vec<PathBuf> {
        outermost(self.paths.iter().map(|path| real_path(path)).collect())
    }
}

impl Plan {
    /// Those that a person needs to see.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.all.iter().filter(|action| !action.is_implied)
    }

    /// Whether all is as it was before the steps.
    pub fn is_empty(&self) -> bool {
        self.actions().next().is_none()
    }

    /// Whether there is anything without an obstacle.
    pub fn has_work(&self) -> bool {
        self.all.iter().any(|action| action.obstacle.is_none())
    }
}

impl Action {
    /// Whether it takes away something that the steps made.
    pub fn removes(&self) -> bool {
        match &self.item {
            Item::File { target, .. } => *target == Node::Absent,
            Item::Git { target, .. } => target.is_empty(),
        }
    }

    /// What it acts on, with paths shown from `base`.
    pub fn subject(&self, base: &Path) -> Message {
        let (top, part, target) = match &self.item {
            Item::File { path, now, target } if now.is_folder() || target.is_folder() => {
                return undo::folder(shown(path, base));
            }
            Item::File { path, .. } => return call::verbatim(shown(path, base)),
            Item::Git { top, part, target, .. } => (top, part, target),
        };
        let subject = match part {
            Part::Staged(path) => return undo::staged(shown(path, base)),
            Part::Stash => undo::stash(),
            Part::Ref(name) => ref_subject(&name.to_string_lossy(), target),
        };
        if top == base { subject } else { undo::in_repository(subject, shown(top, base)) }
    }
}

fn ref_subject(name: &str, target: &Value) -> Message {
    let named = match (name.strip_prefix("refs/heads/"), name.strip_prefix("refs/tags/")) {
        (Some(branch), _) => undo::branch(branch),
        (_, Some(tag)) => undo::tag(tag),
        _ => call::verbatim(name),
    };
    let Some(target) = target.first().map(|target| String::from_utf8_lossy(target)) else { return named };
    let short = target.strip_prefix("ref: ").or_else(|| target.get(..12)).unwrap_or(&target);
    undo::pointing_at(named, short.trim_start_matches("refs/heads/"))
}

/// `path` from `base` on, if it is under it.
pub fn shown(path: &Path, base: &Path) -> String {
    match path.strip_prefix(base) {
        Ok(relative) if relative.as_os_str().is_empty() => ".".to_owned(),
        relative => relative.unwrap_or(path).to_string_lossy().into_owned(),
    }
}

impl Obstacle {
    pub fn message(&self) -> Message {
        match self {
            Self::ChangedSince => undo::changed_since(),
            Self::NewerCommit => undo::newer_commit(),
            Self::MovedIn => undo::moved_in(),
            Self::MaybeYours => undo::maybe_yours(),
            Self::Database => undo::database_changed(),
            Self::NotSaved(reason) => undo::was_not_saved(reason.message()),
            Self::Irreplaceable(reason) => undo::irreplaceable(reason.message()),
            Self::Blocked => undo::blocked(),
            Self::Failed(cause) => undo::failed(cause.clone()),
        }
    }

    /// Whether forcing the restore would get past it.
    pub fn yields_to_force(&self) -> bool {
        matches!(
            self,
            Self::ChangedSince | Self::NewerCommit | Self::MovedIn | Self::MaybeYours | Self::Database
        )
    }
}
