//! The person's untracked files, such as `.env`, that a worktree needs. They count as files for secrets, and
//! are kept from a pull request's code.

use std::path::{Path, PathBuf};
use std::{fs, io};

use kingsentry_messages::{Message, review as say};

use super::{Workspace, WorkspaceError, repository_of};
use crate::home::real_path;

/// Far more than settings need. Dependencies are for the set-up command to install.
const MAX_FILES: usize = 1000;

impl Workspace {
    /// Whether its branch began at a pull request, and so has code that anyone may have written.
    pub(crate) fn is_foreign(&self) -> bool {
        self.worktree().is_some_and(|worktree| worktree.is_foreign)
    }

    /// What foreign code must not read: the person's checkout, and the other worktrees with their copies.
    pub(crate) fn out_of_reach(&self) -> io::Result<Vec<PathBuf>> {
        let Some(worktree) = self.worktree().filter(|own| own.is_foreign) else { return Ok(Vec::new()) };
        let mut paths = Vec::new();
        for folder in [self.persons_checkout(), worktree.root.parent()].into_iter().flatten() {
            paths.extend(fs::read_dir(folder)?.flatten().map(|entry| entry.path()));
        }
        // A link to a folder would have that folder hidden, wherever it is.
        let leads_away = |path: &Path| path.is_symlink() && path.is_dir();
        paths.retain(|path| !path.ends_with(".git") && !worktree.root.starts_with(path) && !leads_away(path));
        Ok(paths)
    }

    /// Replaces nothing. `patterns` are git's globs, from the top of the person's checkout.
    pub(crate) fn copy_in(
        &mut self,
        patterns: &[String],
        warn: &mut impl FnMut(Message),
    ) -> Result<(), WorkspaceError> {
        let is_wanted = !patterns.is_empty() && !self.is_foreign();
        let Some(root) = self.checkout().map(|own| own.path).filter(|_| is_wanted) else { return Ok(()) };
        let (origin, mut files) = (repository_of(self.origin())?, Vec::new());
        for pattern in patterns {
            let found = origin.paths(&["ls-files", "-z", "--others", "--", &format!(":(glob){pattern}")])?;
            if found.is_empty() {
                warn(say::nothing_to_copy(pattern));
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
