//! Files and folders that only their owner can read.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt as _, OpenOptionsExt as _, PermissionsExt as _};
use std::path::Path;

/// Options under which a new file is private.
pub fn options() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

/// Makes `file`, and its folder if need be. Fails if the file exists.
pub fn create_new(file: &Path) -> io::Result<File> {
    with_folder(file, || options().write(true).create_new(true).open(file))
}

/// Makes `folder` and those above it. One that exists keeps its permissions.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Makes `folder`, or closes the one that is there to everyone else.
pub fn secure_folder(folder: &Path) -> io::Result<()> {
    create_folder(folder)?;
    fs::set_permissions(folder, Permissions::from_mode(0o700))
}

/// Bytes that nobody can guess, for a key or a token.
pub fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(bytes)
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Calls `create`, and once more after making the folder of `file` if that was missing.
pub fn with_folder<T>(file: &Path, create: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match create() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            create_folder(folder_of(file))?;
            create()
        }
        created => created,
    }
}
