//! Whether a command that saves work has surely done so by the time a later one relies on it.

use std::path::{Path, PathBuf};

use kingsentry_shell::{Branch, Moment};

use crate::analysis::{Files, Resolved};
use crate::{FileState, Scope};

/// The hooks that can refuse a commit.
const COMMIT_HOOKS: [&str; 3] = ["pre-commit", "prepare-commit-msg", "commit-msg"];

/// Where in the call a save stands, and what could make it fail.
#[derive(Debug, Clone)]
pub(crate) struct Proof {
    branch: Branch,
    moment: Moment,
    doubt: Doubt,
}

/// Why a command may fail. Git is only asked about this when something relies on the command.
#[derive(Debug, Clone)]
pub(crate) enum Doubt {
    None,
    /// Nobody can say beforehand, as for a push or a merge.
    Always,
    /// It takes only some of what it is given, even where it succeeds.
    Partial,
    /// The index of this repository may be locked.
    Add(PathBuf),
    Stash(PathBuf),
    Commit(PathBuf),
    /// A branch or tag of this name may exist already.
    NewReference(PathBuf, String),
    /// There may be no such branch, or edits may be in its way.
    Switch(PathBuf, String),
}

impl Proof {
    pub(crate) fn new(files: &Files<'_>, doubt: Doubt) -> Self {
        Self { branch: files.meter.branch(), moment: files.meter.now(), doubt }
    }

    /// True if the current command only runs after the save has succeeded, as after `&&`, or if the
    /// save has surely run and nothing stands in its way.
    pub(crate) fn holds(&self, files: &Files<'_>) -> bool {
        let has_succeeded =
            files.meter.follows_success_at(self.moment) && !matches!(self.doubt, Doubt::Partial);
        files.meter.is_within(self.branch) && (has_succeeded || !self.may_fail(files))
    }

    fn may_fail(&self, files: &Files<'_>) -> bool {
        match &self.doubt {
            Doubt::None => false,
            Doubt::Always | Doubt::Partial => true,
            Doubt::Add(root) => is_locked(files, root),
            Doubt::NewReference(root, name) => files
                .references(root)
                .is_none_or(|known| known.branches.contains(name) || known.tags.contains(name)),
            Doubt::Switch(root, name) => {
                is_locked(files, root)
                    || files.references(root).is_none_or(|known| !known.branches.contains(name))
                    || files.changes(root, root, Scope::Tracked).is_none_or(|edits| !edits.is_empty())
            }
            Doubt::Stash(root) => {
                is_locked(files, root)
                    || has_any(files, root, &[FileState::Conflicted, FileState::Announced])
                    || files.references(root).is_none_or(|references| references.branches.is_empty())
            }
            Doubt::Commit(root) => {
                is_locked(files, root)
                    || has_any(files, root, &[FileState::Conflicted])
                    || may_refuse_commit(files, root)
            }
        }
    }
}

fn is_locked(files: &Files<'_>, root: &Path) -> bool {
    files.entry(&Resolved::at(files.git_folder(root).join("index.lock"))).is_some()
}

fn has_any(files: &Files<'_>, root: &Path, states: &[FileState]) -> bool {
    let changes = files.changes(root, root, Scope::Tracked);
    changes.is_none_or(|changes| changes.iter().any(|change| states.contains(&change.state)))
}

/// By a hook, for want of a key to sign with, or for want of an author.
fn may_refuse_commit(files: &Files<'_>, root: &Path) -> bool {
    let Some(settings) = files.settings(root) else { return true };
    let hooks = match settings.get("core.hookspath") {
        Some(folder) => {
            folder.strip_prefix("~/").map_or_else(|| root.join(folder), |rest| files.home().join(rest))
        }
        None => files.common_git_folder(root).join("hooks"),
    };
    COMMIT_HOOKS.iter().any(|hook| files.entry(&Resolved::at(hooks.join(hook))).is_some())
        || settings.0.iter().any(|(key, _)| key.starts_with("hook."))
        || settings.is_on("commit.gpgsign")
        || (settings.get("user.email").is_none()
            && files.request.probe.variable("GIT_AUTHOR_EMAIL").is_none())
}
