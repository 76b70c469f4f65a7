//! Reads one day's file, from either end. Lines that are not records of this version are passed over.

use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;
use kingsentry_files::log::{NewestFirst, Tail};

use crate::Record;
use crate::journal::date_of;

/// The file that holds one UTC day's records. It only ever grows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Day {
    date: Date,
    path: PathBuf,
}

impl Day {
    pub(crate) fn at(path: PathBuf) -> Option<Self> {
        let date = path.file_name()?.to_str()?.strip_suffix(".jsonl")?.parse().ok()?;
        Some(Self { date, path })
    }

    pub fn date(&self) -> Date {
        self.date
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether all of the day's records are older than `time`.
    pub fn ends_before(&self, time: Timestamp) -> bool {
        self.date < date_of(time)
    }

    /// The records from byte `offset` on, in the order of writing.
    ///
    /// A follower keeps an offset for each day, because a slow hook can still add to yesterday.
    pub fn tail(&self, offset: u64) -> io::Result<Tail<Record>> {
        Tail::open(&self.path, offset)
    }

    /// The records from the last to the first. Only as much of the file is read as is asked for.
    pub fn newest_first(&self) -> io::Result<NewestFirst<Record>> {
        NewestFirst::open(&self.path)
    }
}
