//! `daemon.pid`. Its number counts only while the file is locked, and the lock goes with the process.

use std::fs::{File, TryLockError};
use std::io::{self, Write as _};
use std::time::Duration;
use std::{process, thread};

use kingsentry_journal::private;

use crate::files::folder_for;
use crate::{Files, StoreError};

const FILE: &str = "daemon.pid";
/// Whoever asks whether a daemon runs holds the lock for an instant.
const ATTEMPTS: usize = 25;
const PAUSE: Duration = Duration::from_millis(20);

#[derive(Debug, thiserror::Error)]
pub enum TenureError {
    #[error("a trade daemon is already running{}", .0.map(|pid| format!(" as process {pid}")).unwrap_or_default())]
    Taken(Option<u32>),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// While this lives, no other trade daemon starts in the home.
#[derive(Debug)]
pub struct Tenure(File);

impl Tenure {
    pub fn take(files: &Files) -> Result<Self, TenureError> {
        let path = files.state(FILE);
        let take = || {
            folder_for(&path)?;
            let mut file = private::options().write(true).create(true).open(&path)?;
            for _ in 0..ATTEMPTS {
                match file.try_lock() {
                    Ok(()) => {
                        file.set_len(0)?;
                        file.write_all(format!("{}\n", process::id()).as_bytes())?;
                        return Ok(Some(Self(file)));
                    }
                    Err(TryLockError::WouldBlock) => thread::sleep(PAUSE),
                    Err(TryLockError::Error(error)) => return Err(error),
                }
            }
            Ok(None)
        };
        take().map_err(StoreError::at(&path))?.ok_or_else(|| TenureError::Taken(Self::holder(files)))
    }

    pub fn holder(files: &Files) -> Option<u32> {
        let file = File::open(files.state(FILE)).ok().filter(private::is_locked)?;
        io::read_to_string(file).ok()?.trim().parse().ok()
    }
}

/// A script that reads the file without the lock then finds no number to misuse.
impl Drop for Tenure {
    fn drop(&mut self) {
        let _ = self.0.set_len(0);
    }
}
