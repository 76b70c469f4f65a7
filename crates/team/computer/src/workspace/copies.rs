//! The person's untracked files, such as `.env`, that a worktree needs. They count as files for secrets.

use std::fs;
use std::path::Path;

use kingsentry_messages::review as say;

use super::{Workspace, WorkspaceError, repository_of};
use crate::home::real_path;

/// Far more than settings need. Dependencies are for the set-up command to install.
const MAX_FILES: usize = 1000;

impl Workspace {
    /// Replaces nothing. `patterns` are git's globs, from the top of the person's checkout.
    pub(crate) fn copy_in(
        &mut self,
        patterns: &[String],
        warn: &mut impl FnMut(String),
    ) -> Result<(), WorkspaceError> {
        let Some(root) = self.checkout().map(|own| own.path).filter(|_| !patterns.is_empty()) else {
            return Ok(());
        };
        let (origin, mut files) = (repository_of(self.origin())?, Vec::new());
        for pattern in patterns {
            let found = origin.paths(&["ls-files", "-z", "--others", "--", &format!(":(glob){pattern}")])?;
            if found.is_empty() {
                warn(say::nothing_to_copy(pattern).to_string());
            }
            files.extend(found.into_iter().filter(|file| origin.root().join(file).is_file()));
        }
        if files.len() > MAX_FILES {
            return Err(WorkspaceError::Refused(say::too_many_copies(files.len(), MAX_FILES)));
        }
        files.sort();
        files.dedup();
        files.retain(|file| is_free(&root.join(file)));
        // First, so that no crash leaves a copy that is not known as one.
        self.update_worktree(|worktree| worktree.copies.extend(files.iter().cloned()))?;
        for file in files {
            let copy = root.join(&file);
            copy.parent().map(fs::create_dir_all).transpose()?;
            fs::copy(origin.root().join(file), copy)?;
        }
        Ok(())
    }
}

/// A link on the branch could lead the copy anywhere.
fn is_free(path: &Path) -> bool {
    path.symlink_metadata().is_err() && real_path(path) == path
}
