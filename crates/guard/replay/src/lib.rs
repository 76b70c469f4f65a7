//! Reads the coding CLIs' transcripts, and reports what the guard would have done.
//!
//! A reader in `formats` knows only where a host's transcript has its prompts, calls and results.
//! The host's own decoder and the judge do the rest, as for a hook. Nothing is run or written.

mod disk;
mod formats;
mod ledger;
mod outcome;
mod report;
mod rows;
mod session;
mod transcripts;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::{io, thread};

use disk::GitAnswers;
use jiff::Timestamp;
use kingsentry_pipeline::{Guard, ProjectSecrets, STACK_BYTES, catching};
use ledger::Ledger;
pub use report::{Basis, Change, Counts, Place, Report, Secret, SkippedFile, Stop};
use session::Session;
pub use transcripts::Transcripts;

/// One pass over transcripts.
pub struct Replay {
    guard: Guard,
    since: Option<Timestamp>,
    /// A file to try in place of the person's own policy.
    trial_policy: Option<PathBuf>,
    git: GitAnswers,
    /// By project.
    secrets: Mutex<HashMap<PathBuf, Arc<ProjectSecrets>>>,
    ledger: Ledger,
    bytes_read: AtomicU64,
}

impl Replay {
    pub fn new(guard: Guard, since: Option<Timestamp>, trial_policy: Option<PathBuf>) -> Self {
        let (git, secrets, ledger, bytes_read) = Default::default();
        Self { guard, since, trial_policy, git, secrets, ledger, bytes_read }
    }

    /// How far [`Self::run`] has come, of [`Transcripts::bytes`].
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Ordering::Relaxed)
    }

    /// Reads one transcript on each core at a time.
    pub fn run(&self, transcripts: Transcripts) -> io::Result<Report> {
        let Transcripts { mut found, skipped } = transcripts;
        for (path, cause) in skipped {
            self.ledger.skip_file(&path, &cause);
        }
        // No core should be left alone with a large file at the end.
        found.sort_by_key(|transcript| Reverse(transcript.bytes));
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(transcript) = found.get(next.fetch_add(1, Ordering::Relaxed)) {
                let read = catching(|| transcript.read(&mut Session::new(self, transcript)));
                if let Err(error) = read.map_err(io::Error::other).flatten() {
                    self.ledger.skip_file(&transcript.path, &error);
                }
            }
        };
        thread::scope(|scope| {
            (0..thread::available_parallelism().map_or(1, NonZero::get)).try_for_each(|_| {
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map(drop)
            })
        })?;
        Ok(self.ledger.report(self.trial_policy.is_some()))
    }

    /// Those of the project that `directory` is in, as its files are today.
    fn secrets_in(&self, directory: &Path) -> Arc<ProjectSecrets> {
        let (home, mut known) =
            (self.guard.home(), self.secrets.lock().unwrap_or_else(PoisonError::into_inner));
        let read = |project: &PathBuf| ProjectSecrets::read(home, project).into();
        Arc::clone(known.entry(home.project(directory)).or_insert_with_key(read))
    }
}
