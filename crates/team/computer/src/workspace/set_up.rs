//! What a worktree's set-up command or a job's check leaves behind is not the agents' work.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use kingsentry_files::replace;
use kingsentry_git::{Git, GitError};
use kingsentry_pipeline::Home as GuardHome;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::status::{Entry, MAX_NEW_FILE_BYTES};
use super::{Workspace, WorkspaceError, Worktree, status};
use crate::stored;

/// In the worktree's own git folder, which goes with it and which a sandboxed git can read.
const EXCLUDES: &str = "king-ai-exclude";
/// In the workspace's state, for as long as a check runs.
const BEFORE_CHECK: &str = "check.json";

/// The files that differ from the last commit, each with its digest.
#[derive(Serialize, Deserialize)]
pub(crate) struct Changes(BTreeMap<String, String>);

#[derive(Serialize, Deserialize)]
struct BeforeCheck {
    changes: Changes,
}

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

    /// Keeps the state on disk, since the daemon may be killed while the check runs.
    pub(crate) fn begin_check(&mut self, guard: &GuardHome) -> Result<(), WorkspaceError> {
        let tree = self.pending_tree(guard)?;
        self.update_worktree(|worktree| worktree.checked_tree = tree)?;
        Ok(stored::save(&self.state.join(BEFORE_CHECK), &BeforeCheck { changes: self.changes()? })?)
    }

    /// Notes what a check has changed, if one has begun.
    pub(crate) fn end_check(&mut self) -> Result<(), WorkspaceError> {
        let file = self.state.join(BEFORE_CHECK);
        let Some(BeforeCheck { changes }) = stored::load(&file)? else { return Ok(()) };
        self.record_set_up(&changes, !self.needs_set_up())?;
        self.update_worktree(|worktree| {
            let files = worktree.set_up_files.iter();
            let changed = files.filter(|(path, digest)| changes.0.get(*path) != Some(digest));
            worktree.check_files.extend(changed.map(|(path, _)| path.clone()));
        })?;
        Ok(fs::remove_file(file)?)
    }

    /// Writes the file that the agents' git takes as `core.excludesFile`, so that `git add` passes over what
    /// the set-up command made. `info/exclude` would not do: the person's checkout shares it.
    pub(crate) fn write_git_excludes(&self) -> Result<Option<PathBuf>, WorkspaceError> {
        let Some(worktree) =
            self.worktree().filter(|own| !own.set_up_files.is_empty() || !own.copies.is_empty())
        else {
            return Ok(None);
        };
        let git = Git::open(&worktree.root)?;
        let mut patterns = persons_excludes(&git)?.and_then(|file| fs::read(file).ok()).unwrap_or_default();
        let copies = worktree.copies.iter().map(|path| path.to_string_lossy());
        let paths = worktree.set_up_files.keys().map(Into::into).chain(copies);
        patterns.extend(paths.flat_map(|path: Cow<'_, str>| pattern_line(&path).into_bytes()));
        let file = git.path(&["rev-parse", "--absolute-git-dir"])?.join(EXCLUDES);
        replace::unsynced(&file, &patterns)?;
        Ok(Some(file))
    }
}

impl Worktree {
    /// Whether the set-up command changed the file, and nobody has since. A copy of one of the person's
    /// untracked files is still theirs after an edit.
    pub(super) fn is_from_set_up(&self, entry: &Entry, origin: &Git) -> bool {
        let is_copy = entry.is_untracked() && origin.root().join(&entry.path).exists();
        is_copy && self.set_up_files.contains_key(&*entry.path.to_string_lossy())
            || self.is_as_set_up(&entry.path)
    }

    /// Whether it is surely just as the set-up command made it. A digest tells nothing of a folder, such as a
    /// repository that the command cloned.
    pub(super) fn can_be_made_again(&self, file: &Path) -> bool {
        self.is_as_set_up(file)
            && !self.check_files.contains(&*file.to_string_lossy())
            && !self.root.join(file).symlink_metadata().is_ok_and(|entry| entry.is_dir())
    }

    fn is_as_set_up(&self, file: &Path) -> bool {
        self.set_up_files
            .get(&*file.to_string_lossy())
            .is_some_and(|left| *left == digest(&self.root.join(file)))
    }
}

/// The file that `core.excludesFile` stands for without ours. See gitignore(5).
fn persons_excludes(git: &Git) -> Result<Option<PathBuf>, GitError> {
    let named = git.ask(&["config", "--path", "core.excludesFile"])?.map(|file| git.root().join(file));
    let settings = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Ok(named
        .or_else(|| Some(settings.or_else(|| Some(env::home_dir()?.join(".config")))?.join("git/ignore"))))
}

/// A new line with a pattern for just this path.
fn pattern_line(path: &str) -> String {
    let mut line = String::from("\n/");
    for character in path.chars() {
        match character {
            '\n' | '\r' => line.push('?'),
            '\\' | '*' | '?' | '[' | ' ' => line.extend(['\\', character]),
            _ => line.push(character),
        }
    }
    line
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
