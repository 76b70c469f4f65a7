//! How a linked worktree leads to the rest of its repository. Only small files are read, and git is not run.

use std::path::{Path, PathBuf};

use kingsentry_git::folders;

/// The folder that holds the refs of the repository at `root`.
pub(crate) fn common_folder(root: &Path) -> PathBuf {
    folders::of_linked_worktree(root).unwrap_or_else(|| root.join(".git"))
}

/// The checkout, or else the bare repository, that `root` is a linked worktree of.
pub(crate) fn main_checkout(root: &Path) -> Option<PathBuf> {
    let mut folder = folders::of_linked_worktree(root)?;
    if folder.ends_with(".git") {
        folder.pop();
    }
    Some(folder)
}
