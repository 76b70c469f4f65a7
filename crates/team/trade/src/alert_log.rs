//! The record of every alert: JSON lines, in a few files of bounded size.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use kingsentry_files::log::{self, Rotating};

use crate::Alert;

/// About 20,000 alerts.
const MAX_FILE_BYTES: u64 = 10 << 20;
const OLDER_FILES: usize = 4;

#[derive(Debug, Clone, Copy)]
pub(crate) struct AlertLog<'a>(pub(crate) &'a Path);

impl AlertLog<'_> {
    /// Reads only as far back as it is asked to.
    pub(crate) fn newest_first(self) -> impl Iterator<Item = io::Result<Alert>> {
        self.files().newest_first().map(|alert| alert.map(with_id))
    }

    /// Adds those that an interrupted call has not already added. The caller holds the store's lock.
    pub(crate) fn append(self, alerts: &[Alert]) -> io::Result<()> {
        let last = self.newest_first().take(alerts.len()).map(|alert| Ok(alert?.id));
        let logged: BTreeSet<_> = last.collect::<io::Result<_>>()?;
        let new = alerts.iter().filter(|alert| !logged.contains(&alert.id));
        let lines: Vec<_> = new.map(log::line).collect::<io::Result<_>>()?;
        self.files().append(&lines.concat())?.sync_data()
    }

    fn files(self) -> Rotating {
        Rotating { path: self.0.to_owned(), max_file_bytes: MAX_FILE_BYTES, older_files: OLDER_FILES }
    }
}

/// The original tool's records have no id.
fn with_id(alert: Alert) -> Alert {
    let id = if alert.id == 0 { alert.timestamp.as_millisecond().unsigned_abs() } else { alert.id };
    Alert { id, ..alert }
}
