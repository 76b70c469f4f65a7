//! Reads and writes one path without following a link on the way to it.
//!
//! A restore runs with all of the person's rights, and an agent may have put a link where a folder was.

use std::ffi::OsStr;
use std::fs::{File, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt as _;
use std::os::unix::fs::PermissionsExt as _;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags};
use rustix::io::Errno;

use crate::content::Content;
use crate::listing::{Node, Skip};
use crate::scan::DRAFT;
use crate::scan::stat::{self, Stat};

/// Enough to reach what is in a folder, even in one that we may not list.
#[cfg(target_os = "linux")]
const PASS_THROUGH: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const PASS_THROUGH: OFlags = OFlags::RDONLY;

/// A file's times can be this much earlier than the write that set them.
const CLOCK_LAG: Duration = Duration::from_millis(20);

pub(super) enum Found {
    Node(Node),
    /// This path, which is above the one that was asked for, is not a folder.
    Blocked(PathBuf),
}

/// A name in an open folder.
pub(super) struct Place<'a> {
    folder: OwnedFd,
    name: &'a OsStr,
}

/// What is at `path` now. A file that `is_object` is not read.
pub(super) fn look(path: &Path, is_object: bool, limit: u64) -> Found {
    let skipped = |size, reason| Node::Skipped { size, reason };
    let place = match Place::reach(path, false) {
        Ok(place) => place,
        Err((Errno::NOENT, _)) => return Found::Node(Node::Absent),
        Err((Errno::NOTDIR | Errno::LOOP, blocker)) => return Found::Blocked(blocker),
        Err(_) => return Found::Node(skipped(0, Skip::Unreadable)),
    };
    let Some(Stat { kind, mode, size, .. }) = Stat::at(&place.folder, place.name, Timestamp::now()) else {
        return Found::Node(Node::Absent);
    };
    Found::Node(match kind {
        FileType::Directory => Node::Folder { mode },
        FileType::RegularFile if is_object => Node::Object,
        FileType::RegularFile => match stat::read(&place.folder, place.name.as_ref(), limit) {
            Ok(bytes) => Node::File { mode, content: Content::of(&bytes), blob: None },
            Err(error) => skipped(size, error.into()),
        },
        FileType::Symlink => match rustix::fs::readlinkat(&place.folder, place.name, Vec::new()) {
            Ok(target) => Node::Link { target: OsStr::from_bytes(target.as_bytes()).into() },
            Err(_) => skipped(0, Skip::Unreadable),
        },
        FileType::Unknown => skipped(0, Skip::Unreadable),
        _ => skipped(0, Skip::Special),
    })
}

/// Whether the file was last written before `time`, or else, if its name `is_new`, was made before it.
/// A move keeps both times, or between file systems the first.
pub(super) fn predates(path: &Path, time: Timestamp, is_new: bool) -> bool {
    let Ok(file) = path.symlink_metadata() else { return false };
    let mut times = file.modified().into_iter().chain(file.created().ok().filter(|_| is_new));
    times.any(|then| SystemTime::from(time).duration_since(then).is_ok_and(|age| age > CLOCK_LAG))
}

impl<'a> Place<'a> {
    /// Makes the folders on the way that are missing.
    pub(super) fn make(path: &'a Path) -> io::Result<Self> {
        Self::reach(path, true).map_err(|(error, _)| error.into())
    }

    pub(super) fn existing(path: &'a Path) -> io::Result<Self> {
        Self::reach(path, false).map_err(|(error, _)| error.into())
    }

    fn reach(path: &'a Path, makes: bool) -> Result<Self, (Errno, PathBuf)> {
        let flags = PASS_THROUGH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let (parent, name) = path.parent().zip(path.file_name()).ok_or((Errno::INVAL, PathBuf::new()))?;
        let mut reached = PathBuf::from("/");
        let mut folder =
            rustix::fs::openat(CWD, "/", flags, Mode::empty()).map_err(|error| (error, reached.clone()))?;
        for step in parent.iter().skip(1) {
            reached.push(step);
            let open = || rustix::fs::openat(&folder, step, flags, Mode::empty());
            let opened = match open() {
                Err(Errno::NOENT) if makes => {
                    rustix::fs::mkdirat(&folder, step, mode(0o777)).and_then(|()| open())
                }
                opened => opened,
            };
            folder = opened.map_err(|error| (error, reached.clone()))?;
        }
        Ok(Self { folder, name })
    }

    /// A folder is removed only if it is empty.
    pub(super) fn remove(&self, is_folder: bool) -> io::Result<()> {
        let flags = if is_folder { AtFlags::REMOVEDIR } else { AtFlags::empty() };
        Ok(rustix::fs::unlinkat(&self.folder, self.name, flags)?)
    }

    pub(super) fn make_folder(&self, bits: u32) -> io::Result<()> {
        Ok(rustix::fs::mkdirat(&self.folder, self.name, mode(bits))?)
    }

    pub(super) fn set_folder_mode(&self, bits: u32) -> io::Result<()> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        Ok(match rustix::fs::openat(&self.folder, self.name, flags, Mode::empty()) {
            // A folder that we may not read cannot be opened. The error for a link would be another.
            Err(Errno::ACCESS) => rustix::fs::chmodat(&self.folder, self.name, mode(bits), AtFlags::empty()),
            folder => rustix::fs::fchmod(folder?, mode(bits)),
        }?)
    }

    pub(super) fn write_file(
        &self,
        bits: u32,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        self.replace(|| {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let mut draft = File::from(rustix::fs::openat(&self.folder, DRAFT, flags, mode(0o600))?);
            fill(&mut draft)?;
            draft.set_permissions(Permissions::from_mode(bits))
        })
    }

    pub(super) fn write_link(&self, target: &Path) -> io::Result<()> {
        self.replace(|| Ok(rustix::fs::symlinkat(target, &self.folder, DRAFT)?))
    }

    /// The draft always has the same name, so the next try removes one that a crash has left.
    fn replace(&self, write_draft: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let remove_draft = || rustix::fs::unlinkat(&self.folder, DRAFT, AtFlags::empty()).unwrap_or_default();
        remove_draft();
        write_draft()
            .and_then(|()| Ok(rustix::fs::renameat(&self.folder, DRAFT, &self.folder, self.name)?))
            .inspect_err(|_| remove_draft())
    }
}

pub(super) fn is_not_empty(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists)
}

#[allow(clippy::useless_conversion, clippy::unnecessary_fallible_conversions, reason = "systems differ")]
fn mode(bits: u32) -> Mode {
    Mode::from_raw_mode(bits.try_into().unwrap_or(0o600))
}
