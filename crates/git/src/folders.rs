//! Where a checkout's git folders are, read from its files without starting git.
//!
//! See gitrepository-layout(5). A path that comes from one of those files has its links resolved.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};

const MAX_FILE_BYTES: u64 = 1 << 20;

/// The top of the innermost checkout that `path` is in.
pub fn checkout_around(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The folder with the `HEAD` and the index of the checkout at `root`.
pub fn own(root: &Path) -> Option<PathBuf> {
    let marker = root.join(".git");
    if marker.is_file() { pointed_to(&marker, "gitdir: ") } else { Some(marker) }
}

/// The folder with what all worktrees share, given the [`own`] folder of one of them.
pub fn common(own: &Path) -> Option<PathBuf> {
    let pointer = own.join("commondir");
    if pointer.exists() { pointed_to(&pointer, "") } else { Some(own.to_owned()) }
}

/// The common folder of the repository that lists `root` as one of its linked worktrees.
///
/// Whoever can write in `root` can make [`own`] and [`common`] lead to any repository. This goes by
/// the repository's own word, so it can decide what the checkout is allowed.
pub fn of_linked_worktree(root: &Path) -> Option<PathBuf> {
    let marker = root.join(".git");
    marker.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    let own = own(root)?;
    let common = own.parent().filter(|folder| folder.ends_with("worktrees"))?.parent()?;
    let is_listed = pointed_to(&own.join("gitdir"), "")? == marker.canonicalize().ok()?;
    (is_listed && common.join("objects").is_dir()).then(|| common.to_owned())
}

/// One of git's small files, such as `config`. `None` if it is large, or is no regular file.
pub fn read(file: &Path) -> Option<Vec<u8>> {
    // Opening a pipe could wait for ever.
    fs::metadata(file).ok().filter(|it| it.is_file() && it.len() <= MAX_FILE_BYTES)?;
    fs::read(file).ok()
}

/// As [`read`]. Bytes that are not UTF-8, as in an author's name, hide nothing else.
pub fn read_text(file: &Path) -> Option<String> {
    read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// `None` also for a file that git might read in another way than we do.
fn pointed_to(file: &Path, prefix: &str) -> Option<PathBuf> {
    let line = read(file)?;
    let mut path = line.strip_prefix(prefix.as_bytes())?;
    while let [rest @ .., b'\n' | b'\r'] = path {
        path = rest;
    }
    (!path.iter().any(u8::is_ascii_control)).then_some(())?;
    file.parent()?.join(OsStr::from_bytes(path)).canonicalize().ok()
}
