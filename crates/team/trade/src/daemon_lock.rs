//! `daemon.pid`. Its number counts only while the file is locked, and the lock goes with the process.

use std::fs::File;
use std::io::{self, Write as _};
use std::process;

use kingsentry_files::lock;

use crate::{Files, StoreError};

const FILE: &str = "daemon.pid";

#[derive(Debug, thiserror::Error)]
pub enum DaemonLockError {
    #[error("a trade daemon is already running{}", .0.map(|pid| format!(" as process {pid}")).unwrap_or_default())]
    Taken(Option<u32>),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// While this lives, no other trade daemon starts in the home.
#[derive(Debug)]
pub struct DaemonLock(File);

impl DaemonLock {
    pub fn take(files: &Files) -> Result<Self, DaemonLockError> {
        let path = files.state(FILE);
        let take = || {
            let Some(mut file) = lock::claim(&path)? else { return Ok(None) };
            file.set_len(0)?;
            file.write_all(format!("{}\n", process::id()).as_bytes())?;
            Ok(Some(Self(file)))
        };
        take().map_err(StoreError::at(&path))?.ok_or_else(|| DaemonLockError::Taken(Self::holder(files)))
    }

    pub fn holder(files: &Files) -> Option<u32> {
        let file = File::open(files.state(FILE)).ok().filter(lock::is_held)?;
        io::read_to_string(file).ok()?.trim().parse().ok()
    }
}

/// A script that reads the file without the lock then finds no number to misuse.
impl Drop for DaemonLock {
    fn drop(&mut self) {
        let _ = self.0.set_len(0);
    }
}
