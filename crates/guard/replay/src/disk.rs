//! The disk as the judge sees it in a replay.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use kingsentry_judge::{Change, Entry, FileState, Kept, Listed, Probe, References, Scope, Tips};
use kingsentry_probe::SystemProbe;

/// The judge only compares scripts and settings with their commits.
const MAX_COMMITTED_BYTES: usize = 1 << 20;

/// Nobody knows how the disk was at the time of a call. Judging it on several shows what that matters.
#[derive(Clone, Copy)]
pub(crate) enum View<'a> {
    Today,
    /// No file is there, so a verdict rests on the call alone.
    Empty,
    /// As today, but with these paths back in place and nothing known to be saved in git.
    Unsaved(&'a HashMap<PathBuf, Entry>),
}

/// Answers for one call.
pub(crate) struct Disk<'a> {
    view: View<'a>,
    system: SystemProbe,
    git: &'a GitAnswers,
}

/// What git has said so far. Each question is put once, since a replay changes no repository.
#[derive(Default)]
pub(crate) struct GitAnswers {
    changes: Answers<Vec<Change>>,
    tracked_files: Answers<Vec<PathBuf>>,
    commits_only_in: Answers<usize>,
    references: Answers<References>,
    settings: Answers<Vec<(String, String)>>,
    nested_repositories: Answers<Vec<PathBuf>>,
    files_only_in: Answers<Vec<PathBuf>>,
    resolved_conflicts: Answers<Vec<PathBuf>>,
    committed: Answers<Vec<u8>>,
}

/// By repository, and by the question's arguments.
#[derive(Default)]
struct Answers<T>(Mutex<HashMap<(PathBuf, String), Answer<T>>>);

type Answer<T> = Arc<OnceLock<Option<Arc<T>>>>;

impl<'a> Disk<'a> {
    pub(crate) fn new(view: View<'a>, git: &'a GitAnswers) -> Self {
        Self { view, system: SystemProbe::start(), git }
    }

    fn files(&self) -> Option<&SystemProbe> {
        (!matches!(self.view, View::Empty)).then_some(&self.system)
    }

    fn ask<T>(
        &self,
        answers: &Answers<T>,
        (repository, arguments): (&Path, &str),
        question: impl FnOnce(SystemProbe) -> Option<T>,
    ) -> Option<Arc<T>> {
        matches!(self.view, View::Today).then_some(())?;
        let key = (repository.to_owned(), arguments.to_owned());
        let answer =
            Arc::clone(answers.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
        // With a deadline of its own, or a call that is short of time would spoil the answer for all.
        answer.get_or_init(|| question(SystemProbe::start()).map(Arc::new)).clone()
    }
}

impl Probe for Disk<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        self.system.variable(name)
    }

    fn variable_names(&self) -> Vec<String> {
        self.system.variable_names()
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        match self.view {
            View::Unsaved(restored) if let Some(entry) = restored.get(path) => Some(entry.clone()),
            _ => self.files()?.entry(path),
        }
    }

    fn stored_name(&self, path: &Path) -> Option<OsString> {
        self.files()?.stored_name(path)
    }

    fn list(&self, directory: &Path) -> Vec<Listed> {
        self.files().map(|files| files.list(directory)).unwrap_or_default()
    }

    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        self.files()?.read(path, limit)
    }

    fn elapsed(&self) -> Duration {
        self.system.elapsed()
    }

    /// One look at the whole repository serves every path and scope.
    fn changes(&self, repository: &Path, paths: &[PathBuf], scope: Scope) -> Option<Vec<Change>> {
        let all = self.ask(&self.git.changes, (repository, ""), |git| {
            git.changes(repository, &[], Scope::Everything)
        })?;
        Some(
            all.iter()
                .filter(|change| scope.finds(change.state) && change.concerns(paths))
                .cloned()
                .collect(),
        )
    }

    fn tracked_files(&self, repository: &Path, under: &Path) -> Option<Vec<PathBuf>> {
        let all = self.ask(&self.git.tracked_files, (repository, ""), |git| {
            git.tracked_files(repository, "".as_ref())
        })?;
        Some(all.iter().filter(|file| file.starts_with(under)).cloned().collect())
    }

    fn commits_only_in(&self, repository: &Path, tips: &Tips<'_>, kept: Kept<'_>) -> Option<usize> {
        self.ask(&self.git.commits_only_in, (repository, &format!("{tips:?} {kept:?}")), |git| {
            git.commits_only_in(repository, tips, kept)
        })
        .map(Arc::unwrap_or_clone)
    }

    fn references(&self, repository: &Path) -> Option<References> {
        self.ask(&self.git.references, (repository, ""), |git| git.references(repository))
            .map(Arc::unwrap_or_clone)
    }

    fn settings(&self, repository: &Path) -> Option<Vec<(String, String)>> {
        self.ask(&self.git.settings, (repository, ""), |git| git.settings(repository))
            .map(Arc::unwrap_or_clone)
    }

    fn nested_repositories(&self, repository: &Path) -> Option<Vec<PathBuf>> {
        self.ask(&self.git.nested_repositories, (repository, ""), |git| git.nested_repositories(repository))
            .map(Arc::unwrap_or_clone)
    }

    fn files_only_in(&self, repository: &Path, revision: &str) -> Option<Vec<PathBuf>> {
        self.ask(&self.git.files_only_in, (repository, revision), |git| {
            git.files_only_in(repository, revision)
        })
        .map(Arc::unwrap_or_clone)
    }

    fn resolved_conflicts(&self, repository: &Path) -> Option<Vec<PathBuf>> {
        self.ask(&self.git.resolved_conflicts, (repository, ""), |git| git.resolved_conflicts(repository))
            .map(Arc::unwrap_or_clone)
    }

    /// Only an edited file needs git: an unchanged one is its own commit.
    fn committed(&self, repository: &Path, file: &Path) -> Option<Vec<u8>> {
        match self
            .changes(repository, &[file.to_owned()], Scope::Everything)?
            .first()
            .map(|change| change.state)
        {
            None => self.read(&repository.join(file), MAX_COMMITTED_BYTES),
            Some(FileState::Untracked | FileState::Ignored) => None,
            Some(_) => self
                .ask(&self.git.committed, (repository, &file.to_string_lossy()), |git| {
                    git.committed(repository, file)
                })
                .map(Arc::unwrap_or_clone),
        }
    }
}
