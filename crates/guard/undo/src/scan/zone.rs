//! The kinds of folder that a scan passes through, and what it leaves out of each.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt as _;
use std::path::Path;

use kingsentry_judge::is_output;

use crate::listing::{Folder, find};

/// The name under which a file that is being restored is written.
pub(crate) const DRAFT: &str = ".clawsentry-restoring";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Zone {
    /// Among the person's files. The number is that of the tree that they belong to.
    Work(usize),
    /// In a git folder.
    Git,
    /// In the object database of git or of its large-file extension.
    Objects,
}

impl Zone {
    /// The zone of the folder `name` in `parent`.
    pub(super) fn inside(self, parent: &Folder, name: &OsStr) -> Self {
        let holds_database =
            || find(&parent.entries, "HEAD".as_ref()).is_some() || parent.path.ends_with("lfs");
        match self {
            Self::Work(_) if name == ".git" => Self::Git,
            Self::Git if name == "objects" && holds_database() => Self::Objects,
            Self::Objects if name == "info" => Self::Git,
            _ => self,
        }
    }
}

/// Whether `name`, in the git folder `parent`, is a lock, a draft, or an index of the objects.
pub(super) fn is_passing(zone: Zone, parent: &Path, name: &OsStr) -> bool {
    let bytes = name.as_bytes();
    match zone {
        Zone::Objects => {
            [b"tmp_".as_slice(), b".tmp", b"multi-pack-index"].iter().any(|it| bytes.starts_with(it))
        }
        _ if parent.ends_with("objects/info") => name != "alternates",
        _ => bytes.ends_with(b".lock") || name == "gc.pid" || name == "fsmonitor--daemon",
    }
}

/// Whether a tool makes `relative`, or for a folder all that is in it.
pub(super) fn is_made_by_tool(relative: &Path, is_folder: bool, is_ignored: bool) -> bool {
    // A folder of sources may have a name, such as `core`, that means output only for a file.
    if is_folder { is_output(&relative.join("any"), is_ignored) } else { is_output(relative, is_ignored) }
}
