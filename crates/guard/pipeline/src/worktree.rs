//! How a linked worktree leads to the rest of its repository. Only small files are read, and git is not run.

use std::path::{Path, PathBuf};

use crate::policy;

/// The folder that holds the refs of the repository at `root`.
pub(crate) fn common_folder(root: &Path) -> PathBuf {
    shared_by_worktree(root).unwrap_or_else(|| root.join(".git"))
}

/// The checkout, or else the bare repository, that `root` is a linked worktree of.
pub(crate) fn main_checkout(root: &Path) -> Option<PathBuf> {
    let mut folder = shared_by_worktree(root)?;
    if folder.ends_with(".git") {
        folder.pop();
    }
    Some(folder)
}

fn shared_by_worktree(root: &Path) -> Option<PathBuf> {
    let link = root.join(".git");
    let own = path_in(&link, "gitdir: ")?;
    // Any folder can claim to be a worktree, so the repository has to say the same.
    (path_in(&own.join("gitdir"), "")? == link.canonicalize().ok()?).then_some(())?;
    path_in(&own.join("commondir"), "")
}

fn path_in(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = policy::read(file).ok()?;
    file.parent()?.join(text.strip_prefix(prefix)?.trim_end()).canonicalize().ok()
}
