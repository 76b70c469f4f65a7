//! The folder in which checkpoints are kept.
//!
//! ```text
//! undo/v1/
//!   generations/NUMBER-TIME/   a day of checkpoints, or less
//!   running/                   a file for each call whose result has not come yet
//!   locks/                     a lock for each project
//! ```

mod generation;
mod objects;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(crate) use generation::Generations;
pub use generation::Usage;
use kingsentry_files::lock;
pub(crate) use objects::{Blob, object_place};

use crate::content::Digest;
use crate::{Error, Result};

pub(crate) const MEGABYTE: u64 = 1 << 20;
/// The folder of a generation that has git's objects.
const HISTORY: &str = "git";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub file_bytes: u64,
    pub total_bytes: u64,
    pub age: Duration,
    /// How long one checkpoint may wait for the project's lock, and then how long it may take.
    pub time: Duration,
}

#[derive(Debug, Clone)]
pub struct Store {
    folder: PathBuf,
    pub(crate) home: PathBuf,
    /// Folders that no scan enters.
    pub(crate) excluded: Vec<PathBuf>,
    pub(crate) limits: Limits,
    prunes: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 100 * MEGABYTE,
            total_bytes: 2048 * MEGABYTE,
            age: Duration::from_hours(14 * 24),
            time: Duration::from_secs(20),
        }
    }
}

impl Limits {
    /// How much of what git does not have one checkpoint may hold.
    pub(crate) fn checkpoint_bytes(&self) -> u64 {
        self.total_bytes / 4
    }
}

impl Store {
    /// The store in the guard's state folder. Touches no file.
    pub fn new(state: &Path, home: &Path, limits: Limits) -> Self {
        Self {
            folder: state.join("undo/v1"),
            home: home.to_owned(),
            excluded: vec![state.to_owned()],
            limits,
            prunes: true,
        }
    }

    /// Keeps scans out of more folders, unless a project lies inside one.
    #[must_use]
    pub fn excluding(mut self, folders: impl IntoIterator<Item = PathBuf>) -> Self {
        self.excluded.extend(folders);
        self
    }

    /// Gives each checkpoint this much time.
    #[must_use]
    pub fn within(self, time: Duration) -> Self {
        Self { limits: Limits { time, ..self.limits }, ..self }
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    pub(crate) fn without_pruning(&self) -> Self {
        Self { prunes: false, ..self.clone() }
    }

    /// Whether `path`, which has no link in it, is the store, a part of it, or a folder above it.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        self.folder.canonicalize().is_ok_and(|store| path.starts_with(&store) || store.starts_with(path))
    }

    pub(crate) fn deadline(&self) -> Instant {
        Instant::now() + self.limits.time
    }

    /// Held while a project is scanned or restored.
    pub(crate) fn lock(&self, project: &Path) -> Result<File> {
        let file = self.folder.join("locks").join(name_for(project));
        lock::acquire_within(&file, self.limits.time)?.ok_or(Error::Busy)
    }

    pub(crate) fn running_folder(&self) -> PathBuf {
        self.folder.join("running")
    }

    /// A private folder that is removed on drop, or else with its generation.
    pub(crate) fn scratch(&self) -> Result<tempfile::TempDir> {
        Ok(tempfile::tempdir_in(self.generations()?.current())?)
    }
}

/// A file name for any path.
pub(crate) fn name_for(path: &Path) -> String {
    Digest::of(path.as_os_str().as_bytes()).to_string()
}

/// The paths in a folder of the store, which may not have been made yet.
pub(crate) fn paths_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
}
