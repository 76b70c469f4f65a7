//! What git says of a repository, as it was before the call. Each question is put once.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Files, Follow};
use crate::bytes::{path_of, text_of};
use crate::{Change, Entry, FileState, Kept, References, Scope, Tips};

/// After this many questions about single paths, one about the whole repository answers the rest.
const NARROW_QUESTIONS: usize = 3;

/// What one run of git costs, in steps of the meter.
const GIT_COST: usize = 2_000;

type ByRepository<T> = RefCell<HashMap<PathBuf, Option<Rc<T>>>>;

#[derive(Default)]
pub(super) struct Answers {
    changes: RefCell<Vec<Answer>>,
    references: ByRepository<References>,
    settings: ByRepository<Settings>,
    nested: ByRepository<Vec<PathBuf>>,
    has_compared: Cell<bool>,
}

struct Answer {
    repository: PathBuf,
    under: PathBuf,
    scope: Scope,
    changes: Option<Rc<[Change]>>,
}

/// git's settings, with the one that counts last.
#[derive(Debug, Clone, Default)]
pub(crate) struct Settings(pub(crate) Vec<(String, String)>);

impl Settings {
    pub(crate) fn all<'s>(&'s self, key: &str) -> impl DoubleEndedIterator<Item = &'s str> {
        self.0.iter().filter(move |(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value.as_str())
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.all(key).next_back()
    }

    pub(crate) fn is_on(&self, key: &str) -> bool {
        let is_off =
            |value: &str| ["false", "no", "off", "0"].iter().any(|off| value.eq_ignore_ascii_case(off));
        self.get(key).is_some_and(|value| !is_off(value))
    }
}

impl Files<'_> {
    /// The root of the work tree that holds `path`.
    pub(crate) fn repository_of(&self, path: &Path) -> Option<PathBuf> {
        let is_root = |folder: &&Path| self.disk.entry(&folder.join(".git"), &self.meter).is_some();
        path.ancestors().find(is_root).map(Path::to_owned)
    }

    /// A clone or a linked work tree is somebody's work also in a temporary folder. There, a
    /// repository without a remote is taken for a test's.
    pub(crate) fn is_somebodys_repository(&self, root: &Path) -> bool {
        match self.disk.real_entry(&root.join(".git")) {
            Some(Entry::Directory) if self.is_scratch(root) => self.existed(&root.join(".git/refs/remotes")),
            entry => entry.is_some(),
        }
    }

    /// Where git keeps what belongs to this work tree alone, such as `HEAD` and the index.
    pub(crate) fn git_folder(&self, root: &Path) -> PathBuf {
        let marker = root.join(".git");
        self.pointed_to(&marker, "gitdir: ", root).unwrap_or(marker)
    }

    /// Where git keeps what all work trees share, such as branches and hooks.
    pub(crate) fn common_git_folder(&self, root: &Path) -> PathBuf {
        let own = self.git_folder(root);
        self.pointed_to(&own.join("commondir"), "", &own).unwrap_or(own)
    }

    fn pointed_to(&self, file: &Path, prefix: &str, from: &Path) -> Option<PathBuf> {
        let line = self.original_text(file, 8 << 10)?;
        let path = from.join(path_of(line.strip_prefix(prefix)?.trim_end()));
        Some(self.disk.resolve(&path, Follow::Links, &self.meter))
    }

    pub(crate) fn is_ignored(&self, path: &Path) -> bool {
        self.changes_at(path).is_some_and(|changes| changes.iter().any(|it| it.state == FileState::Ignored))
    }

    pub(in crate::analysis) fn is_unknown_to_git(&self, path: &Path) -> bool {
        let is_loose = |state| matches!(state, FileState::Ignored | FileState::Untracked);
        self.changes_at(path).is_some_and(|changes| changes.iter().any(|it| is_loose(it.state)))
    }

    /// Whether git has this very file.
    pub(crate) fn is_clean(&self, path: &Path) -> bool {
        !self.is_disposable(path) && self.changes_at(path).is_some_and(|changes| changes.is_empty())
    }

    /// Whether it is one of the project's files, and neither edited nor changed by this call.
    pub(crate) fn is_committed(&self, path: &Path) -> bool {
        self.is_in_project(path) && !self.has_changed(path) && self.is_clean(path)
    }

    /// As [`Self::is_clean`], but a file that a filter has changed may be taken for edited. A call's first
    /// file is compared with the commit, since `git status` reads the whole index even for one path.
    pub(in crate::analysis) fn is_surely_clean(&self, path: &Path) -> bool {
        let is_first = !self.answers.has_compared.replace(true) && self.answers.changes.borrow().is_empty();
        let text = is_first.then(|| self.original_text(path, super::MAX_SCRIPT_BYTES)).flatten();
        let Some((text, root)) = text.zip(self.repository_of(path)) else { return self.is_clean(path) };
        self.committed_text(&root, path).is_some_and(|it| it.lines().eq(text.lines()))
    }

    /// Whether a merge left conflicts in this file, and nobody has taken out their markers.
    pub(crate) fn has_open_conflicts(&self, path: &Path) -> bool {
        let is_conflicted = |changes: Vec<Change>| changes.iter().any(|it| it.state == FileState::Conflicted);
        // Where a side is binary or deleted there are no markers, and nothing to resolve by hand.
        self.original_text(path, super::MAX_SCRIPT_BYTES).is_none_or(|text| text.contains("<<<<<<< "))
            && self.changes_at(path).is_some_and(is_conflicted)
    }

    fn changes_at(&self, path: &Path) -> Option<Vec<Change>> {
        self.changes(&self.repository_of(path)?, path, Scope::Everything)
    }

    pub(crate) fn references(&self, repository: &Path) -> Option<Rc<References>> {
        remembered(&self.answers.references, repository, || self.request.probe.references(repository))
    }

    pub(crate) fn settings(&self, repository: &Path) -> Option<Rc<Settings>> {
        remembered(&self.answers.settings, repository, || {
            self.request.probe.settings(repository).map(Settings)
        })
    }

    /// The submodules and other repositories that are checked out inside this one.
    pub(crate) fn nested_repositories(&self, repository: &Path) -> Rc<Vec<PathBuf>> {
        let ask = || {
            let paths = self.request.probe.nested_repositories(repository)?.into_iter();
            Some(
                paths
                    .map(|path| repository.join(path))
                    .filter(|path| self.existed(&path.join(".git")))
                    .collect(),
            )
        };
        remembered(&self.answers.nested, repository, ask).unwrap_or_default()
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

    pub(crate) fn tracked_files(&self, repository: &Path) -> Option<Vec<PathBuf>> {
        self.listing(repository, || self.request.probe.tracked_files(repository, Path::new("")))
    }

    /// The files that checking out `revision` would add.
    pub(crate) fn files_only_in(&self, repository: &Path, revision: &str) -> Option<Vec<PathBuf>> {
        self.listing(repository, || self.request.probe.files_only_in(repository, revision))
    }

    pub(crate) fn staged_files(&self, repository: &Path) -> Option<Vec<PathBuf>> {
        self.listing(repository, || self.request.probe.staged_files(repository))
    }

    pub(crate) fn resolved_conflicts(&self, repository: &Path) -> Option<Vec<PathBuf>> {
        self.listing(repository, || self.request.probe.resolved_conflicts(repository))
    }

    fn listing(&self, repository: &Path, ask: impl FnOnce() -> Option<Vec<PathBuf>>) -> Option<Vec<PathBuf>> {
        self.meter.spend(GIT_COST).ok()?;
        let paths = ask()?;
        self.meter.charge(paths.len() / 8);
        Some(paths.iter().map(|path| repository.join(path)).collect())
    }

    /// What `HEAD` has for the file at `path`.
    pub(crate) fn committed_text(&self, repository: &Path, path: &Path) -> Option<String> {
        self.meter.spend(GIT_COST).ok()?;
        let bytes = self.request.probe.committed(repository, path.strip_prefix(repository).ok()?)?;
        Some(text_of(&bytes).into_owned())
    }

    /// What differs from `HEAD` at or under `path`, by absolute paths. `None` if git gave no answer.
    pub(crate) fn changes(&self, repository: &Path, path: &Path, scope: Scope) -> Option<Vec<Change>> {
        let relative = path.strip_prefix(repository).ok()?;
        let all = self.ask(repository, relative, scope)?;
        self.meter.charge(all.len() / 64);
        let narrowed = |change: &Change| {
            let path = if change.path.starts_with(relative) {
                repository.join(&change.path)
            } else {
                relative.starts_with(&change.path).then(|| path.to_owned())?
            };
            Some(Change { path, state: change.state })
        };
        let mut changes: Vec<_> = all.iter().filter_map(narrowed).collect();
        // An ignored file in an untracked folder is listed as both.
        if changes.iter().any(|change| change.path == path && change.state == FileState::Ignored) {
            changes.retain(|change| change.state != FileState::Untracked);
        }
        changes.retain(|change| scope.finds(change.state));
        Some(changes)
    }

    fn ask(&self, repository: &Path, under: &Path, scope: Scope) -> Option<Rc<[Change]>> {
        let mut answers = self.answers.changes.borrow_mut();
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

fn remembered<T>(
    known: &ByRepository<T>,
    repository: &Path,
    ask: impl FnOnce() -> Option<T>,
) -> Option<Rc<T>> {
    known.borrow_mut().entry(repository.to_owned()).or_insert_with(|| ask().map(Rc::new)).clone()
}
