//! The daily files, and how a record gets into them.

use std::cmp::Reverse;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use kingsentry_files::{log, private};

use crate::{Approvals, Day, Sealed, Sessions};

/// How many days with records are kept, beside today. Idle sessions are kept as long.
const KEPT_DAYS: usize = 30;

/// An append-only log, with one file of JSON lines for each UTC day.
#[derive(Debug, Clone)]
pub struct Journal {
    state: PathBuf,
}

impl Journal {
    /// The journal in the guard's state folder. Touches no file.
    pub fn new(state: &Path) -> Self {
        Self { state: state.to_owned() }
    }

    pub fn folder(&self) -> PathBuf {
        self.state.join("journal")
    }

    /// Adds a record, safely beside any number of other writers and without waiting for one.
    /// The first record of a day also removes the oldest day, once there are enough.
    pub fn append(&self, record: &Sealed) -> io::Result<()> {
        let line = log::line(&**record)?;
        let path = self.folder().join(format!("{}.jsonl", date_of(record.time)));
        match log::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                private::secure_folder(&self.state)?;
                private::secure_folder(&self.folder())?;
                self.prune(record.time);
                log::append(&log::create(&path)?, &line)
            }
            file => log::append(&file?, &line),
        }
    }

    /// The days that have records, the newest first.
    pub fn days(&self) -> io::Result<Vec<Day>> {
        let entries = match fs::read_dir(self.folder()) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut days = Vec::new();
        for entry in entries {
            days.extend(Day::at(entry?.path()));
        }
        days.sort_by_key(|day| Reverse(day.date()));
        Ok(days)
    }

    /// What cannot be removed today is tried again tomorrow.
    ///
    /// Age is counted in days that have records, not by the clock. A clock that jumps ahead by a year
    /// then costs one day, as any new day does.
    fn prune(&self, now: Timestamp) {
        Approvals::new(&self.state).prune(now);
        let days = self.days().unwrap_or_default();
        let mut earlier = days.iter().filter(|day| day.ends_before(now));
        let Some(oldest_kept) = earlier.nth(KEPT_DAYS - 1) else { return };
        for day in earlier {
            let _ = fs::remove_file(day.path());
        }
        if let Ok(start) = Offset::UTC.to_timestamp(oldest_kept.date().into()) {
            Sessions::new(&self.state).prune(start.into());
        }
    }
}

pub(crate) fn date_of(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}
