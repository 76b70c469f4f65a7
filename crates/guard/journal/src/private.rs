//! Files and folders that only their owner can read.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions, TryLockError};
use std::io::{self, ErrorKind, Write as _};
use std::os::unix::fs::{DirBuilderExt as _, OpenOptionsExt as _, PermissionsExt as _};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{process, thread};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A hook that is stopped while it holds a lock must not make the others miss their deadline.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

pub fn options() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

pub(crate) fn create_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Makes `folder`, or closes the one that is there to everyone else.
pub fn secure_folder(folder: &Path) -> io::Result<()> {
    create_folder(folder)?;
    fs::set_permissions(folder, Permissions::from_mode(0o700))
}

/// The value in `file`. `None` if it is absent, damaged or of another version.
pub fn load<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// Replaces `file` in one step, so that a reader needs no lock and a crash leaves the old value.
pub fn store(file: &Path, value: &impl Serialize) -> io::Result<()> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    let bytes = serde_json::to_vec(value)?;
    let draft = file.with_extension(format!("{}-{}", process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed)));
    let mut writer = options().write(true).create(true).truncate(true).open(&draft)?;
    writer.write_all(&bytes).and_then(|()| fs::rename(&draft, file)).inspect_err(|_| {
        let _ = fs::remove_file(&draft);
    })
}

/// Cheaper than [`store`], for a value that may as well be absent while it is being written.
pub(crate) fn jot(file: &Path, value: &impl Serialize) -> io::Result<()> {
    // Renaming onto a file, or emptying one, makes ext4 write its data out at once.
    let _ = fs::remove_file(file);
    options().write(true).create_new(true).open(file)?.write_all(&serde_json::to_vec(value)?)
}

/// Locks `file`, making it if need be. The kernel lets go when it is closed or its holder dies.
pub fn lock(file: &Path) -> io::Result<File> {
    let lock = options().write(true).create(true).open(file)?;
    let deadline = Instant::now() + LOCK_PATIENCE;
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if Instant::now() > deadline => {
                return Err(io::Error::new(ErrorKind::TimedOut, "another process holds the lock"));
            }
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(1)),
        }
    }
}

/// Whether a living process has locked `file`. Those who only ask do not see each other.
pub fn is_locked(file: &File) -> bool {
    let attempt = file.try_lock_shared();
    let _ = file.unlock();
    matches!(attempt, Err(TryLockError::WouldBlock))
}

/// Bytes that nobody can guess.
pub fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(bytes)
}
