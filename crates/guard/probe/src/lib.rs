//! The real machine, as the judge may see it.

mod git;

use std::fs::{self, File};
use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{collections::BTreeMap, env};

use git::Repository;
use kingsentry_judge::{Change, Entry, Kept, Probe, References, Scope, Tips};

/// How long all of one call's questions to git may take together.
const GIT_PATIENCE: Duration = Duration::from_secs(3);

/// Answers for one call. Its deadline starts when it is made.
#[derive(Debug)]
pub struct SystemProbe {
    deadline: Option<Instant>,
    /// Stands in for this process's environment.
    environment: Option<BTreeMap<String, String>>,
    knows_every_variable: bool,
}

impl SystemProbe {
    /// For a hook, which has the environment that the command would get.
    pub fn start() -> Self {
        Self { deadline: Some(Instant::now() + GIT_PATIENCE), environment: None, knows_every_variable: true }
    }

    /// For a command that would run in another environment than ours.
    pub fn with_environment(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        Self { environment: Some(variables.into_iter().collect()), ..Self::start() }
    }

    /// For a command whose environment we cannot see.
    pub fn without_environment() -> Self {
        Self { knows_every_variable: false, ..Self::with_environment([]) }
    }

    /// For a question that is not worth a run of git, which then gives no answer.
    #[must_use]
    pub fn without_git(self) -> Self {
        Self { deadline: None, ..self }
    }

    fn git(&self, repository: &Path) -> Option<Repository> {
        Repository::open(repository, self.deadline?)
    }
}

impl Probe for SystemProbe {
    fn variable(&self, name: &str) -> Option<String> {
        match &self.environment {
            Some(variables) => variables.get(name).cloned(),
            None => env::var_os(name).map(|value| value.to_string_lossy().into_owned()),
        }
    }

    fn variable_names(&self) -> Vec<String> {
        match &self.environment {
            Some(variables) => variables.keys().cloned().collect(),
            None => env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned()).collect(),
        }
    }

    fn knows_every_variable(&self) -> bool {
        self.knows_every_variable
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        let metadata = fs::symlink_metadata(path).ok()?;
        Some(match metadata.file_type() {
            kind if kind.is_file() => Entry::File { size: metadata.len() },
            kind if kind.is_dir() => Entry::Directory,
            kind if kind.is_symlink() => Entry::Link { target: fs::read_link(path).ok()? },
            _ => Entry::Special,
        })
    }

    fn list(&self, directory: &Path) -> Vec<String> {
        let entries = fs::read_dir(directory).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        names.sort_unstable();
        names
    }

    fn read(&self, path: &Path, limit: usize) -> Option<String> {
        // Opening a pipe or a device could wait for ever, or take input that was meant for another.
        fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let mut bytes = Vec::new();
        File::open(path).ok()?.take(u64::try_from(limit).ok()?).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn changes(&self, repository: &Path, paths: &[PathBuf], scope: Scope) -> Option<Vec<Change>> {
        self.git(repository)?.changes(paths, scope)
    }

    fn tracked_files(&self, repository: &Path, under: &Path) -> Option<Vec<PathBuf>> {
        self.git(repository)?.tracked_files(under)
    }

    fn commits_only_in(&self, repository: &Path, tips: &Tips<'_>, kept: Kept<'_>) -> Option<usize> {
        self.git(repository)?.commits_only_in(tips, kept)
    }

    fn references(&self, repository: &Path) -> Option<References> {
        self.git(repository)?.references()
    }
}
