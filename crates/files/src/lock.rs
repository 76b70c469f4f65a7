//! Locks between processes. The kernel releases one when its file is closed or its holder dies.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use crate::private;

/// A hook that is stopped while it holds a lock must not make the others miss their deadline.
const WRITER_PATIENCE: Duration = Duration::from_secs(5);
/// Long enough to outlast [`is_held`], which takes the lock for an instant.
const DAEMON_PATIENCE: Duration = Duration::from_millis(500);

/// Opens a lock's file without locking it, and makes it and its folder if need be.
pub fn open(path: &Path) -> io::Result<File> {
    private::with_folder(path, || private::options().read(true).write(true).create(true).open(path))
}

/// For a lock that is held briefly. Waits a few seconds for it, and then fails.
pub fn acquire(path: &Path) -> io::Result<File> {
    acquire_within(path, WRITER_PATIENCE)?
        .ok_or_else(|| io::Error::new(ErrorKind::TimedOut, "another process holds the lock"))
}

/// For a lock that a daemon holds while it runs. `None` if another has it.
pub fn claim(path: &Path) -> io::Result<Option<File>> {
    acquire_within(path, DAEMON_PATIENCE)
}

/// `None` if another holds the lock now.
pub fn try_acquire(path: &Path) -> io::Result<Option<File>> {
    acquire_within(path, Duration::ZERO)
}

/// Whether a living process has locked `file`. Those who only ask do not see each other.
pub fn is_held(file: &File) -> bool {
    let attempt = file.try_lock_shared();
    let _ = file.unlock();
    matches!(attempt, Err(TryLockError::WouldBlock))
}

/// `None` if another holds the lock for longer than `patience`.
pub fn acquire_within(path: &Path, patience: Duration) -> io::Result<Option<File>> {
    let (file, start) = (open(path)?, Instant::now());
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if start.elapsed() >= patience => return Ok(None),
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(1)),
        }
    }
}
