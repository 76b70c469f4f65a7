//! Removes a worktree only if nothing would be lost with it. Its branch always stays.

use std::fs;
use std::path::{Path, PathBuf};

use kingsentry_git::{Git, GitError};
use kingsentry_judge::is_output;

use super::merge::list;
use super::{Checkout, Repository, WorkspaceError};

/// A larger ignored file is kept without a look at it.
const MAX_COMPARED_BYTES: u64 = 64 << 20;

/// Why a worktree must stay.
#[derive(Debug, thiserror::Error)]
pub enum Keep {
    #[error("it has left its branch")]
    OffBranch,
    #[error("it has uncommitted changes in {}", list(.0))]
    Uncommitted(Vec<PathBuf>),
    #[error("its branch has work that is not merged")]
    Unmerged,
    #[error("it has ignored files that no tool makes and your checkout does not have the same: {}", list(.0))]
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
            self.check_files(checkout)?;
        }
        match self.0.ask(&["rev-parse", "--verify", &format!("refs/heads/{}", checkout.branch)])? {
            Some(tip) if merged != Some(&tip) && self.is_ahead(&tip)? => Err(Keep::Unmerged),
            _ => Ok(()),
        }
    }

    /// Call [`Repository::check_removal`] first: git itself would delete ignored files.
    pub fn remove(&self, checkout: &Checkout) -> Result<(), GitError> {
        if checkout.path.exists() || self.checkouts()?.contains(checkout) {
            self.0.text(&["worktree", "remove", &checkout.path.to_string_lossy()])?;
        }
        Ok(())
    }

    fn check_files(&self, checkout: &Checkout) -> Result<(), Keep> {
        if !self.checkouts()?.contains(checkout) {
            return Err(Keep::OffBranch);
        }
        let there = Git::open(&checkout.path)?;
        let uncommitted = uncommitted(&there)?;
        if !uncommitted.is_empty() {
            return Err(Keep::Uncommitted(uncommitted));
        }
        let mut ignored = there.paths(&["ls-files", "-zoi", "--exclude-standard", "--directory"])?;
        ignored.retain(|path| !is_replaceable(&checkout.path, self.root(), path));
        if ignored.is_empty() { Ok(()) } else { Err(Keep::Ignored(ignored)) }
    }
}

/// Also the files that git has been told not to look at.
pub(super) fn uncommitted(git: &Git) -> Result<Vec<PathBuf>, GitError> {
    let status = ["status", "--porcelain", "-z", "--no-renames", "-unormal", "--ignore-submodules=none"];
    let (changed, tagged) = (git.text(&status)?, git.text(&["ls-files", "-zv"])?);
    let changed = changed.split('\0').filter_map(|line| line.get("XY ".len()..));
    let unwatched = tagged.split('\0').filter_map(|line| line.split_once(' ')).filter(|(tag, _)| *tag != "H");
    let unwatched = unwatched.map(|(_, path)| path).filter(|path| git.root().join(path).exists());
    Ok(changed.chain(unwatched).map(PathBuf::from).collect())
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
