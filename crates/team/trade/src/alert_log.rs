//! The record of every alert: JSON lines, in a few files of bounded size.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write as _};
use std::os::unix::fs::FileExt as _;
use std::path::{Path, PathBuf};

use kingsentry_journal::{NewestFirst, private};

use crate::Alert;
use crate::files::folder_for;

/// About 20,000 alerts.
const MAX_FILE_BYTES: u64 = 10 << 20;
const OLDER_FILES: usize = 4;

#[derive(Debug, Clone, Copy)]
pub(crate) struct AlertLog<'a>(pub(crate) &'a Path);

impl AlertLog<'_> {
    /// Reads only as far back as it is asked to.
    pub(crate) fn newest_first(self) -> impl Iterator<Item = io::Result<Alert>> {
        let files = (0..=OLDER_FILES).map(move |age| NewestFirst::<Alert>::open(&self.file(age)));
        let alerts = files.flat_map(|file| {
            let (alerts, fault) = match file {
                Ok(alerts) => (Some(alerts), None),
                Err(error) => (None, (error.kind() != ErrorKind::NotFound).then_some(Err(error))),
            };
            alerts.into_iter().flatten().chain(fault)
        });
        alerts.map(|alert| alert.map(with_id))
    }

    /// Adds those that an interrupted call has not already added. The caller holds the store's lock.
    pub(crate) fn append(self, alerts: &[Alert]) -> io::Result<()> {
        let last = self.newest_first().take(alerts.len()).map(|alert| Ok(alert?.id));
        let logged: BTreeSet<_> = last.collect::<io::Result<_>>()?;
        if fs::metadata(self.0).is_ok_and(|file| file.len() >= MAX_FILE_BYTES) {
            self.rotate()?;
        }
        let mut file = self.open()?;
        let mut lines = if ends_in_mid_line(&file)? { vec![b'\n'] } else { Vec::new() };
        for alert in alerts.iter().filter(|alert| !logged.contains(&alert.id)) {
            serde_json::to_writer(&mut lines, alert)?;
            lines.push(b'\n');
        }
        file.write_all(&lines)?;
        file.sync_data()
    }

    fn open(self) -> io::Result<File> {
        folder_for(self.0)?;
        private::options().read(true).append(true).create(true).open(self.0)
    }

    fn rotate(self) -> io::Result<()> {
        let ages = (0..OLDER_FILES).rev().filter(|age| self.file(*age).exists());
        ages.into_iter().try_for_each(|age| fs::rename(self.file(age), self.file(age + 1)))
    }

    fn file(self, age: usize) -> PathBuf {
        if age == 0 { self.0.to_owned() } else { self.0.with_added_extension(age.to_string()) }
    }
}

/// The original tool's records have no id.
fn with_id(alert: Alert) -> Alert {
    let id = if alert.id == 0 { alert.timestamp.as_millisecond().unsigned_abs() } else { alert.id };
    Alert { id, ..alert }
}

fn ends_in_mid_line(file: &File) -> io::Result<bool> {
    let Some(end) = file.metadata()?.len().checked_sub(1) else { return Ok(false) };
    let mut last = [0];
    file.read_exact_at(&mut last, end)?;
    Ok(last != *b"\n")
}
