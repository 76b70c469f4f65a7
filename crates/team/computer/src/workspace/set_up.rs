//! What a worktree's set-up command leaves behind is not the agents' work.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use kingsentry_git::Git;
use sha2::{Digest as _, Sha256};

use super::status::MAX_NEW_FILE_BYTES;
use super::{Workspace, WorkspaceError, Worktree, status};

/// The files that differ from the last commit, each with its digest.
pub(crate) struct Changes(BTreeMap<String, String>);

impl Workspace {
    pub(crate) fn needs_set_up(&self) -> bool {
        self.worktree().is_some_and(|worktree| !worktree.is_set_up)
    }

    pub(crate) fn changes(&self) -> Result<Changes, WorkspaceError> {
        let root = &self.worktree().ok_or(WorkspaceError::InPlace)?.root;
        let entries = status::entries(&Git::open(root)?)?.into_iter();
        Ok(Changes(
            entries
                .map(|entry| (entry.path.to_string_lossy().into(), digest(&root.join(entry.path))))
                .collect(),
        ))
    }

    /// Notes what has changed since `before`. A command that failed runs again at the next turn.
    pub(crate) fn record_set_up(&mut self, before: &Changes, succeeded: bool) -> Result<(), WorkspaceError> {
        let Changes(mut made) = self.changes()?;
        // A file that already held work is still work.
        made.retain(|path, _| {
            !before.0.contains_key(path)
                || self.worktree().is_some_and(|own| own.set_up_files.contains_key(path))
        });
        Ok(self.update_worktree(|worktree| (worktree.set_up_files, worktree.is_set_up) = (made, succeeded))?)
    }
}

impl Worktree {
    /// Whether the set-up command changed the file, and nobody has since.
    pub(super) fn is_as_set_up(&self, path: &Path) -> bool {
        self.set_up_files
            .get(&*path.to_string_lossy())
            .is_some_and(|left| *left == digest(&self.root.join(path)))
    }
}

/// Everything but a link or a file of a size that could be committed has the digest of an empty file.
fn digest(path: &Path) -> String {
    let contents = match path.symlink_metadata() {
        Ok(link) if link.is_symlink() => {
            fs::read_link(path).map(|target| target.into_os_string().into_encoded_bytes())
        }
        Ok(file) if file.is_file() && file.len() <= MAX_NEW_FILE_BYTES => fs::read(path),
        _ => Ok(Vec::new()),
    };
    format!("{:.32x}", Sha256::digest(contents.unwrap_or_default()))
}
