//! Removes a worktree only if nothing would be lost with it. Its branch always stays.

use std::fs;
use std::path::{Path, PathBuf};

use kingsentry_git::{Git, GitError};
use kingsentry_judge::is_output;
use kingsentry_messages::workspace as say;

use super::submodules::{self, Submodule};
use super::{Checkout, Repository, WorkspaceError, list, status, tip_of};

/// A larger ignored file is kept without a look at it.
const MAX_COMPARED_BYTES: u64 = 64 << 20;

/// Why a worktree must stay.
#[derive(Debug, thiserror::Error)]
pub enum Keep {
    #[error("{}", say::off_branch())]
    OffBranch,
    #[error("{}", say::uncommitted(list(.0)))]
    Uncommitted(Vec<PathBuf>),
    #[error("{}", say::unmerged())]
    Unmerged,
    #[error("{}", say::submodule_commits(.0.display()))]
    Submodule(PathBuf),
    #[error("{}", say::ignored_files(list(.0)))]
    Ignored(Vec<PathBuf>),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Workspace(#[from] WorkspaceError),
}

impl Repository {
    /// `merged` is a commit up to which the branch's work has arrived, though not as those commits.
    pub fn check_removal(&self, checkout: &Checkout, merged: Option<&str>) -> Result<(), Keep> {
        if checkout.path.exists() {
            if !self.checkouts()?.contains(checkout) {
                return Err(Keep::OffBranch);
            }
            self.losses(checkout)?.into_iter().next().map_or(Ok(()), Err)?;
        }
        match tip_of(&self.0, &checkout.branch)? {
            Some(tip) if merged != Some(&tip) && self.is_ahead(&tip)? => Err(Keep::Unmerged),
            _ => Ok(()),
        }
    }

    /// The files and folders that would be lost with the worktree.
    pub(super) fn irreplaceable(&self, checkout: &Checkout) -> Result<Vec<PathBuf>, GitError> {
        let paths = |loss| match loss {
            Keep::Uncommitted(paths) | Keep::Ignored(paths) => paths,
            Keep::Submodule(path) => vec![path],
            Keep::OffBranch | Keep::Unmerged | Keep::Git(_) | Keep::Workspace(_) => Vec::new(),
        };
        let mut paths: Vec<_> = self.losses(checkout)?.into_iter().flat_map(paths).collect();
        // A folder comes before what is in it.
        paths.sort();
        Ok(paths)
    }

    fn losses(&self, checkout: &Checkout) -> Result<Vec<Keep>, GitError> {
        losses(&Git::open(&checkout.path)?, self.root(), Path::new(""))
    }

    /// Call [`Repository::check_removal`] first: this deletes whatever is there, unless it is locked.
    pub fn remove(&self, checkout: &Checkout) -> Result<(), GitError> {
        if checkout.path.exists() || self.checkouts()?.contains(checkout) {
            // Without force, git removes no worktree that has submodules.
            self.0.text(&["worktree", "remove", "--force", &checkout.path.to_string_lossy()])?;
        }
        Ok(())
    }
}

/// `git` is the worktree, or its submodule at `prefix`. `origin` is the person's copy of the same.
fn losses(git: &Git, origin: &Path, prefix: &Path) -> Result<Vec<Keep>, GitError> {
    let from_top = |paths: Vec<PathBuf>| paths.into_iter().map(|path| prefix.join(path)).collect();
    let (uncommitted, mut found) = (uncommitted(git)?, Vec::new());
    if !uncommitted.is_empty() {
        found.push(Keep::Uncommitted(from_top(uncommitted)));
    }
    let mut ignored = git.paths(&["ls-files", "-zoi", "--exclude-standard", "--directory"])?;
    ignored.retain(|path| !is_replaceable(git.root(), origin, path));
    if !ignored.is_empty() {
        found.push(Keep::Ignored(from_top(ignored)));
    }
    for Submodule { path, git: clone, .. } in submodules::all(git)? {
        let (origin, prefix) = (origin.join(&path), prefix.join(&path));
        match clone {
            Some(clone) if submodules::has_own_commits(&clone, &origin)? => {
                found.push(Keep::Submodule(prefix));
            }
            Some(clone) => found.extend(losses(&clone, &origin, &prefix)?),
            // Git lists no file that is put in an empty submodule's folder.
            None if fs::read_dir(git.root().join(path)).is_ok_and(|mut inside| inside.next().is_some()) => {
                found.push(Keep::Uncommitted(vec![prefix]));
            }
            None => {}
        }
    }
    Ok(found)
}

/// Also the files that git has been told not to look at.
pub(super) fn uncommitted(git: &Git) -> Result<Vec<PathBuf>, GitError> {
    let tagged = git.text(&["ls-files", "-zv"])?;
    let unwatched = tagged.split('\0').filter_map(|line| line.split_once(' ')).filter(|(tag, _)| *tag != "H");
    let unwatched =
        unwatched.map(|(_, path)| PathBuf::from(path)).filter(|path| git.root().join(path).exists());
    Ok(status::changed(git)?.into_iter().chain(unwatched).collect())
}

/// Whether a tool makes `relative`, or `origin` has the same.
fn is_replaceable(worktree: &Path, origin: &Path, relative: &Path) -> bool {
    // Git ends a folder's name with a slash, which would make a link be followed.
    let relative: PathBuf = relative.components().collect();
    let (own, original) = (worktree.join(&relative), origin.join(&relative));
    match own.symlink_metadata() {
        Ok(entry) if entry.is_symlink() || is_output(&relative, true) => true,
        Ok(entry) if entry.is_dir() => fs::read_dir(own).is_ok_and(|mut inside| {
            inside.all(|entry| {
                entry.is_ok_and(|entry| is_replaceable(worktree, origin, &relative.join(entry.file_name())))
            })
        }),
        Ok(entry) if entry.is_file() && entry.len() <= MAX_COMPARED_BYTES => {
            original.symlink_metadata().is_ok_and(|other| other.is_file() && other.len() == entry.len())
                && fs::read(own).is_ok_and(|own| fs::read(original).is_ok_and(|original| own == original))
        }
        _ => false,
    }
}
