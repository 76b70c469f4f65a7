//! The real machine, as the judge may see it.

mod git;
mod index;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{collections::BTreeMap, env};

use git::Repository;
use kingsentry_judge::{Change, Entry, Kept, Listed, Probe, References, Scope, Tips};

/// How long all of one call's questions to git may take together.
const GIT_PATIENCE: Duration = Duration::from_secs(3);

/// Answers for one call. Its deadline starts when it is made.
#[derive(Debug)]
pub struct SystemProbe {
    started: Instant,
    asks_git: bool,
    /// Stands in for this process's environment.
    environment: Option<BTreeMap<String, String>>,
    knows_every_variable: bool,
}

impl SystemProbe {
    /// For a hook, which has the environment that the command would get.
    pub fn start() -> Self {
        Self { started: Instant::now(), asks_git: true, environment: None, knows_every_variable: true }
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
        Self { asks_git: false, ..self }
    }

    fn git(&self, repository: &Path) -> Option<Repository> {
        let home = self.environment.as_ref().and_then(|variables| variables.get("HOME"));
        self.asks_git.then(|| Repository::open(repository, self.started + GIT_PATIENCE, home))?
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

    fn stored_name(&self, path: &Path) -> Option<OsString> {
        let name = path.file_name()?.to_str()?;
        // Where letter case counts, the same name in the other case is nearly always absent.
        let other =
            Some(name.to_uppercase()).filter(|upper| upper != name).unwrap_or_else(|| name.to_lowercase());
        (other != name && fs::symlink_metadata(path.with_file_name(&other)).is_ok()).then_some(())?;
        let (listing, folded) = (self.list(path.parent()?), name.to_lowercase());
        listing.iter().all(|entry| entry.name != name).then_some(())?;
        listing
            .into_iter()
            .map(|entry| entry.name)
            .find(|stored| stored.to_string_lossy().to_lowercase() == folded)
    }

    fn list(&self, directory: &Path) -> Vec<Listed> {
        let listed = |entry: fs::DirEntry| Listed {
            name: entry.file_name(),
            is_directory: entry.file_type().is_ok_and(|kind| kind.is_dir()),
        };
        let mut listing: Vec<_> =
            fs::read_dir(directory).into_iter().flatten().flatten().map(listed).collect();
        listing.sort_unstable();
        listing
    }

    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        // Opening a pipe or a device could wait for ever, or take input that was meant for another.
        fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let mut bytes = Vec::new();
        File::open(path).ok()?.take(u64::try_from(limit).ok()?).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    fn elapsed(&self) -> Duration {
        self.started.elapsed()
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

    fn settings(&self, repository: &Path) -> Option<Vec<(String, String)>> {
        self.git(repository)?.settings()
    }

    fn nested_repositories(&self, repository: &Path) -> Option<Vec<PathBuf>> {
        self.git(repository)?.nested_repositories()
    }

    fn files_only_in(&self, repository: &Path, revision: &str) -> Option<Vec<PathBuf>> {
        self.git(repository)?.files_only_in(revision)
    }

    fn staged_files(&self, repository: &Path) -> Option<Vec<PathBuf>> {
        self.git(repository)?.staged_files()
    }

    fn resolved_conflicts(&self, repository: &Path) -> Option<Vec<PathBuf>> {
        self.git(repository)?.resolved_conflicts()
    }

    fn committed(&self, repository: &Path, file: &Path) -> Option<Vec<u8>> {
        self.git(repository)?.committed(file)
    }
}
