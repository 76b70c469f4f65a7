//! Snapshots of the person's own folder, which show what a conversation has changed in it.
//!
//! Their objects are kept in the conversation's state, and not in the person's repository.

use std::path::Path;

use kingsentry_git::Git;

use super::{WorkspaceError, empty_tree, repository_of, status, with_own_objects};

const OBJECTS: &str = "objects";

/// The trees of a folder, then and now.
pub(super) struct Snapshots {
    pub(super) git: Git,
    pub(super) first: String,
    pub(super) now: String,
    /// Whether `first` is the last commit's tree, because git has pruned a part of the first snapshot.
    pub(super) is_first_lost: bool,
}

pub(super) fn first_snapshot(folder: &Path, state: &Path) -> Result<String, WorkspaceError> {
    let objects = state.join(OBJECTS);
    let git = with_own_objects(&repository_of(folder)?, &objects)?;
    let (tree, committed) = (snapshot(&git)?, last_tree(&git)?);
    if tree != committed {
        // The snapshot also uses objects that the repository happens to have, such as those of staged
        // files. No commit keeps them from being pruned.
        let pack = objects.join("pack/pack");
        let command = ["pack-objects".as_ref(), "--quiet".as_ref(), "--revs".as_ref(), pack.as_os_str()];
        git.run(&command, format!("{tree}\n^{committed}\n").as_bytes())?;
    }
    Ok(tree)
}

pub(super) fn snapshots(origin: &Git, state: &Path, first: &str) -> Result<Snapshots, WorkspaceError> {
    let git = with_own_objects(origin, &state.join(OBJECTS))?;
    let now = snapshot(&git)?;
    let is_first_lost = git.ask(&["rev-list", "--objects", "--quiet", first, "--"])?.is_none();
    let first = if is_first_lost { last_tree(&git)? } else { first.to_owned() };
    Ok(Snapshots { git, first, now, is_first_lost })
}

fn snapshot(git: &Git) -> Result<String, WorkspaceError> {
    let (_index, git) = git.with_copied_index()?;
    let entries = status::entries(&git)?;
    Ok(status::write_tree(&git, &entries, &status::unstorable(&git, &entries)?)?)
}

fn last_tree(git: &Git) -> Result<String, WorkspaceError> {
    Ok(git.head_commit()?.map_or_else(|| empty_tree(git), |head| git.tree_of(&head))?)
}
