//! Files and folders that only their owner can read.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, Write as _};
use std::os::unix::fs::{DirBuilderExt as _, OpenOptionsExt as _, PermissionsExt as _};
use std::path::Path;
use std::process;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) fn options() -> OpenOptions {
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
