//! What git says of a repository, less what the call itself has saved so far.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kingsentry_shell::{Branch, Meter};

use super::Analysis;
use super::disk::View;
use crate::places::is_output;
use crate::{Change, Entry, FileState, Kept, References, Scope, Tips};

/// After this many questions about single paths, one about the whole repository answers the rest.
const NARROW_QUESTIONS: usize = 3;

/// Further saves in one call are forgotten, which only makes the judge stricter.
const MAX_SAVINGS: usize = 256;

/// What one run of git costs, in steps of the meter.
pub(crate) const GIT_COST: usize = 2_000;

/// Entries to look through for a file that is neither the agent's nor rebuildable.
const MAX_FOLDER_ENTRIES: usize = 20_000;

/// Counts the entries of one such look.
#[derive(Default)]
pub(super) struct Allowance(usize);

impl Allowance {
    pub(super) fn is_spent(&mut self, meter: &Meter) -> bool {
        meter.charge(4);
        self.0 += 1;
        self.0 > MAX_FOLDER_ENTRIES || meter.is_spent()
    }
}

#[derive(Default)]
pub(crate) struct Repositories {
    answers: Vec<Answer>,
    references: HashMap<PathBuf, Option<Rc<References>>>,
    savings: Vec<(Saving, Branch)>,
    /// What `git add` has been given and no commit has taken yet.
    staged: Vec<(Saving, Branch)>,
    /// A stash was popped here, so tracked files have edits that git does not show yet.
    pub(crate) popped: Vec<PathBuf>,
    /// A stash was applied here, so dropping it loses nothing.
    pub(crate) applied: Vec<(PathBuf, Option<String>)>,
    /// The branch that the call has switched each repository to.
    pub(crate) switched: HashMap<PathBuf, String>,
    /// Branches that the call has made, merged or pushed.
    pub(crate) kept_branches: Vec<String>,
    /// Branches on which the call has made a commit.
    pub(crate) committed_to: BTreeSet<String>,
}

struct Answer {
    repository: PathBuf,
    under: PathBuf,
    scope: Scope,
    changes: Option<Rc<[Change]>>,
}

/// Work that a commit or a stash puts out of harm's way.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Saving {
    pub(crate) under: PathBuf,
    pub(crate) states: Vec<FileState>,
    pub(crate) is_stash: bool,
}

/// Finishes "which …".
pub(crate) fn describe(state: FileState) -> &'static str {
    match state {
        FileState::Edited | FileState::Staged | FileState::Conflicted => "has uncommitted edits",
        FileState::Untracked => "was never committed",
        FileState::Ignored => "git ignores and nothing can rebuild",
    }
}

impl Saving {
    fn takes(&self, change: &Change) -> bool {
        change.path.starts_with(&self.under) && self.states.contains(&change.state)
    }
}

impl Repositories {
    /// Whether a commit of this call is on `branch` and nowhere else.
    pub(crate) fn is_only_in(&self, branch: &str) -> bool {
        self.committed_to.contains(branch) && !self.kept_branches.iter().any(|kept| kept == branch)
    }

    /// Forgets what this call has added to the index.
    pub(crate) fn unstage(&mut self) {
        self.staged.clear();
    }

    fn has_stashed(&self, repository: &Path) -> bool {
        self.savings.iter().any(|(saving, _)| saving.is_stash && saving.under.starts_with(repository))
    }

    /// Takes back the call's own stashes. False if it made none.
    pub(crate) fn unstash(&mut self, repository: &Path) -> bool {
        let had_stashed = self.has_stashed(repository);
        self.savings.retain(|(saving, _)| !(saving.is_stash && saving.under.starts_with(repository)));
        had_stashed
    }

    /// Takes back the call's own commits, as a reset to an earlier one may.
    pub(crate) fn uncommit(&mut self, repository: &Path) {
        self.savings.retain(|(saving, _)| saving.is_stash || !saving.under.starts_with(repository));
    }
}

impl Analysis<'_> {
    /// The root of the work tree that holds `path`.
    pub(crate) fn repository_of(&self, path: &Path) -> Option<PathBuf> {
        let is_root = |folder: &&Path| self.disk.entry(&folder.join(".git"), &self.meter).is_some();
        path.ancestors().find(is_root).map(Path::to_owned)
    }

    /// A clone or a linked work tree is somebody's work also in a temporary folder. There, a
    /// repository without a remote is taken for a test's.
    pub(crate) fn is_somebodys_repository(&self, root: &Path) -> bool {
        match self.disk.real_entry(&root.join(".git")) {
            Some(Entry::Directory) if self.is_scratch(root) => {
                self.disk.real_entry(&root.join(".git/refs/remotes")).is_some()
            }
            entry => entry.is_some(),
        }
    }

    pub(crate) fn save(&mut self, saving: Saving) {
        let entry = (saving, self.meter.branch());
        if self.repositories.savings.len() < MAX_SAVINGS {
            self.repositories.savings.push(entry);
        }
    }

    pub(crate) fn stage(&mut self, saving: Saving) {
        if self.repositories.staged.len() < MAX_SAVINGS {
            self.repositories.staged.push((saving, self.meter.branch()));
        }
    }

    /// Whether this call has surely added the change to the index.
    pub(crate) fn is_staged(&self, change: &Change) -> bool {
        self.repositories
            .staged
            .iter()
            .any(|(saving, branch)| saving.takes(change) && self.meter.is_within(*branch))
    }

    pub(crate) fn has_staged(&self) -> bool {
        !self.repositories.staged.is_empty()
    }

    /// What a commit takes, of all that this call has added.
    pub(crate) fn take_staged(&mut self) -> Vec<Saving> {
        let staged = std::mem::take(&mut self.repositories.staged).into_iter();
        staged.filter(|(_, branch)| self.meter.is_within(*branch)).map(|(saving, _)| saving).collect()
    }

    pub(crate) fn is_ignored(&mut self, path: &Path) -> bool {
        let changes = self.repository_of(path).and_then(|root| self.changes(&root, path, Scope::Everything));
        changes.is_some_and(|changes| changes.iter().any(|change| change.state == FileState::Ignored))
    }

    pub(crate) fn references(&mut self, repository: &Path) -> Option<Rc<References>> {
        let probe = self.request.probe;
        let known = self.repositories.references.entry(repository.to_owned());
        known.or_insert_with(|| probe.references(repository).map(Rc::new)).clone()
    }

    pub(crate) fn commits_only_in(
        &self,
        repository: &Path,
        tips: &Tips<'_>,
        kept: Kept<'_>,
    ) -> Option<usize> {
        self.meter.spend(GIT_COST).ok()?;
        self.request.probe.commits_only_in(repository, tips, kept)
    }

    /// What differs from `HEAD` at or under `path`, by absolute paths. `None` if git gave no answer.
    pub(crate) fn changes(&mut self, repository: &Path, path: &Path, scope: Scope) -> Option<Vec<Change>> {
        let relative = path.strip_prefix(repository).ok()?;
        let all = self.ask(repository, relative, scope)?;
        self.meter.charge(all.len() / 64);
        let narrowed = |change: &Change| {
            if change.path.starts_with(relative) {
                Some(repository.join(&change.path))
            } else {
                relative.starts_with(&change.path).then(|| path.to_owned())
            }
        };
        let changes = all.iter().filter(|change| scope.finds(change.state));
        Some(
            changes
                .filter_map(|change| Some(Change { path: narrowed(change)?, state: change.state }))
                .collect(),
        )
    }

    /// Whether a change would be somebody's loss.
    pub(crate) fn is_unsaved(&mut self, repository: &Path, change: &Change) -> bool {
        let Change { path, state } = change;
        // A commit or a stash takes nothing from the repositories inside its own.
        let mut savings =
            self.repositories.savings.iter().filter(|(saving, _)| saving.under.starts_with(repository));
        let is_saved = savings.any(|(saving, branch)| saving.takes(change) && self.meter.is_within(*branch));
        if is_saved || self.request.policy.releases(path) || self.is_backed_up(path) {
            return false;
        }
        match state {
            FileState::Untracked | FileState::Ignored => {
                self.holds_work(repository, path, *state == FileState::Ignored, &mut Allowance::default())
            }
            _ => !self.request.authorship.is_agents_own(path),
        }
    }

    /// Whether anything at `path`, which git does not have, is neither the agent's nor rebuildable.
    pub(super) fn holds_work(
        &self,
        root: &Path,
        path: &Path,
        is_ignored: bool,
        allowance: &mut Allowance,
    ) -> bool {
        if is_output(path.strip_prefix(root).unwrap_or(path), is_ignored) {
            return false;
        }
        match self.disk.real_entry(path) {
            _ if allowance.is_spent(&self.meter) => true,
            Some(Entry::File { size: 1.. }) => !self.request.authorship.is_agents_own(path),
            Some(Entry::Directory) => {
                let names = self.request.probe.list(path);
                // Tools mark their caches and virtual environments, whatever these are called.
                !names.iter().any(|name| name == "CACHEDIR.TAG" || name == "pyvenv.cfg")
                    && names.iter().map(|name| path.join(name)).any(|child| {
                        !self.has_left(&child, path) && self.holds_work(root, &child, is_ignored, allowance)
                    })
            }
            _ => false,
        }
    }

    /// Whether this call has already taken `file` out of `folder`.
    pub(super) fn has_left(&self, file: &Path, folder: &Path) -> bool {
        self.disk.view(file, &self.meter) == View::Absent
            && self.disk.view(folder, &self.meter) != View::Absent
    }

    fn ask(&mut self, repository: &Path, under: &Path, scope: Scope) -> Option<Rc<[Change]>> {
        let answers = &mut self.repositories.answers;
        let earlier = || answers.iter().filter(|answer| answer.repository == repository);
        let covers = |answer: &&Answer| {
            under.starts_with(&answer.under) && (answer.scope == scope || answer.scope == Scope::Everything)
        };
        if let Some(answer) = earlier().find(covers) {
            return answer.changes.clone();
        }
        let (under, scope) = if earlier().count() < NARROW_QUESTIONS {
            (under, scope)
        } else {
            (Path::new(""), Scope::Everything)
        };
        let changes = self.request.probe.changes(repository, &[under.to_owned()], scope).map(Rc::from);
        answers.push(Answer { repository: repository.to_owned(), under: under.to_owned(), scope, changes });
        answers.last()?.changes.clone()
    }
}
