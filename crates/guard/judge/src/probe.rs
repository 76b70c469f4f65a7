//! Everything that the judge may learn about the machine. Looking changes nothing.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Read-only questions about files, the environment and git. All paths are absolute.
///
/// The git questions give `None` when git failed or ran out of time, and the judge then assumes
/// that work would be lost.
pub trait Probe {
    fn variable(&self, name: &str) -> Option<String>;

    fn variable_names(&self) -> Vec<String>;

    /// If not, a variable that [`Self::variable`] lacks may hold anything.
    fn knows_every_variable(&self) -> bool {
        true
    }

    /// What is at `path`, without following a link in its last component.
    fn entry(&self, path: &Path) -> Option<Entry>;

    /// The name under which an existing `path` is stored, where the file system ignores letter
    /// case and that name is not the one given.
    fn stored_name(&self, _path: &Path) -> Option<OsString> {
        None
    }

    /// What is in a directory, sorted by name.
    fn list(&self, directory: &Path) -> Vec<Listed>;

    /// The start of a regular file, at most `limit` bytes of it.
    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>>;

    /// How long the call has been looked into, so that a search can give up in time.
    fn elapsed(&self) -> Duration {
        Duration::ZERO
    }

    /// The files under `paths` that differ from `HEAD`, relative to `repository`.
    /// A folder that is untracked or ignored as a whole is listed once.
    fn changes(&self, repository: &Path, paths: &[PathBuf], scope: Scope) -> Option<Vec<Change>>;

    /// The files in the index, relative to `repository`.
    fn tracked_files(&self, repository: &Path, under: &Path) -> Option<Vec<PathBuf>>;

    /// How many commits can be reached from `tips` and from nothing that is `kept`.
    fn commits_only_in(&self, repository: &Path, tips: &Tips<'_>, kept: Kept<'_>) -> Option<usize>;

    fn references(&self, repository: &Path) -> Option<References>;

    /// git's settings, with the one that counts last. Sections and keys are in lower case.
    fn settings(&self, _repository: &Path) -> Option<Vec<(String, String)>> {
        None
    }

    /// The repositories that the index refers to, whether or not they are declared as submodules.
    fn nested_repositories(&self, _repository: &Path) -> Option<Vec<PathBuf>> {
        None
    }

    /// The files that `revision` has and the index has not. `None` also for an unknown revision.
    fn files_only_in(&self, _repository: &Path, _revision: &str) -> Option<Vec<PathBuf>> {
        None
    }

    /// The files for which the index differs from `HEAD`.
    fn staged_files(&self, _repository: &Path) -> Option<Vec<PathBuf>> {
        None
    }

    /// The files whose conflicts have been marked as resolved.
    fn resolved_conflicts(&self, _repository: &Path) -> Option<Vec<PathBuf>> {
        None
    }

    /// What `HEAD` has for a file, by its path within the repository.
    fn committed(&self, _repository: &Path, _file: &Path) -> Option<Vec<u8>> {
        None
    }
}

/// What a session knows of who wrote what.
pub trait Authorship {
    /// Whether the agent made the file, or changed it from clean, and nobody has touched it since.
    fn is_agents_own(&self, path: &Path) -> bool;

    /// Whether an earlier judgement of the session had one of these among its fingerprints.
    fn has_seen_any(&self, fingerprints: &[crate::Fingerprint]) -> bool;
}

/// The authorship of a call that belongs to no session.
#[derive(Debug, Clone, Copy)]
pub struct NoAuthorship;

impl Authorship for NoAuthorship {
    fn is_agents_own(&self, _path: &Path) -> bool {
        false
    }

    fn has_seen_any(&self, _fingerprints: &[crate::Fingerprint]) -> bool {
        false
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    File {
        size: u64,
    },
    Directory,
    Link {
        target: PathBuf,
    },
    /// A device, pipe or socket.
    Special,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Listed {
    pub name: OsString,
    /// A link to a directory is none.
    pub is_directory: bool,
}

/// How far git has to look. Each step costs more in a large repository.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Tracked,
    /// Untracked files that are not ignored.
    Untracked,
    /// Only what git does not track: untracked and ignored files.
    Others,
    Everything,
}

impl Scope {
    /// The cheapest look that finds files in all of `states`.
    pub(crate) fn finding(states: &[FileState]) -> Self {
        let finds_all = |scope: &Self| states.iter().all(|state| scope.finds(*state));
        [Self::Tracked, Self::Untracked, Self::Others].into_iter().find(finds_all).unwrap_or(Self::Everything)
    }

    pub fn finds(self, state: FileState) -> bool {
        match state {
            FileState::Untracked => self != Self::Tracked,
            FileState::Ignored => matches!(self, Self::Others | Self::Everything),
            _ => matches!(self, Self::Tracked | Self::Everything),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub path: PathBuf,
    pub state: FileState,
}

impl Change {
    /// Whether it is at, under or above one of `paths`. With none, every change is meant.
    pub fn concerns(&self, paths: &[PathBuf]) -> bool {
        paths.is_empty()
            || paths.iter().any(|asked| self.path.starts_with(asked) || asked.starts_with(&self.path))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileState {
    /// The working copy differs from the index.
    Edited,
    /// The index differs from `HEAD`, and the working copy matches the index.
    Staged,
    /// A merge left conflicts in it.
    Conflicted,
    /// It was announced with `git add -N`, and its contents are not in the index.
    Announced,
    /// It is edited, and marked so that git does not look.
    AssumedUnchanged,
    /// It is edited, and marked so that git leaves it alone.
    SkipWorktree,
    Untracked,
    Ignored,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tips<'a> {
    Branch(&'a str),
    Revision(&'a str),
    AllBranches,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kept<'a> {
    /// Every branch, tag and remote-tracking branch, except a branch that is itself the tip.
    Others {
        also: Option<&'a str>,
        /// Branches that are about to go too, a remote's as `origin/name`.
        except: &'a [String],
    },
    Remotes,
    /// Branches and tags.
    Local {
        except: &'a [String],
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct References {
    /// `None` on a detached `HEAD`.
    pub current: Option<String>,
    pub branches: Vec<String>,
    pub tags: Vec<String>,
    /// The branches that remotes name as their `HEAD`.
    pub remote_defaults: Vec<String>,
    pub has_stash: bool,
}
