//! Looks at files without following a link or opening a pipe.

use std::ffi::OsStr;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher as _};
use std::io::{self, ErrorKind, Read as _};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt as _;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use crate::listing::{Entry, Folder};

/// Files get their times from a clock that can lag by this much.
const CLOCK_TICK: SignedDuration = SignedDuration::from_millis(20);
/// Some file systems keep only whole or even seconds.
const COARSE_TICK: SignedDuration = SignedDuration::from_secs(2);
/// How often a file that changes while it is read is read again.
const MAX_READS: usize = 3;

/// A hash of all that `stat` says, which changes with every write.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Stamp([u8; 8]);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Stat {
    pub(crate) kind: FileType,
    pub(crate) mode: u32,
    pub(crate) size: u64,
    /// `None` if it changed so lately that another write might get the same time.
    pub(crate) stamp: Option<Stamp>,
}

impl Stamp {
    pub(crate) fn of(value: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        Self(hasher.finish().to_le_bytes())
    }
}

impl Stat {
    /// Of something that is there, and that we may not look at.
    const HIDDEN: Self = Self { kind: FileType::Unknown, mode: 0, size: 0, stamp: None };

    /// `None` if there is nothing.
    pub(crate) fn at(folder: impl AsFd, name: impl AsRef<OsStr>, now: Timestamp) -> Option<Self> {
        match rustix::fs::statat(folder, name.as_ref(), AtFlags::SYMLINK_NOFOLLOW) {
            Ok(stat) => Some(Self::new(&stat, now)),
            Err(Errno::NOENT | Errno::NOTDIR) => None,
            Err(_) => Some(Self::HIDDEN),
        }
    }

    #[allow(clippy::useless_conversion, clippy::unnecessary_fallible_conversions, reason = "systems differ")]
    fn new(stat: &rustix::fs::Stat, now: Timestamp) -> Self {
        let changed = SignedDuration::new(stat.st_ctime.into(), stat.st_ctime_nsec.try_into().unwrap_or(0));
        let tick = if stat.st_ctime_nsec == 0 { COARSE_TICK } else { CLOCK_TICK };
        let is_settled = changed.saturating_add(tick) < now.as_duration();
        Self {
            kind: FileType::from_raw_mode(stat.st_mode),
            mode: u32::from(stat.st_mode) & 0o7777,
            size: stat.st_size.try_into().unwrap_or(0),
            stamp: is_settled.then(|| stamp_of(stat)),
        }
    }

    /// Whether nothing was written since `earlier` was taken.
    pub(crate) fn is_as(&self, earlier: Option<Stamp>) -> bool {
        earlier.is_some() && earlier == self.stamp
    }
}

fn stamp_of(stat: &rustix::fs::Stat) -> Stamp {
    let times = (stat.st_mtime, stat.st_mtime_nsec, stat.st_ctime, stat.st_ctime_nsec);
    Stamp::of((stat.st_ino, stat.st_size, stat.st_mode, times))
}

/// Brings the names in `folder` up to date, and returns what is under each of them now.
/// With `is_immutable`, names that were there before are not looked at again and get `None`.
pub(super) fn look(folder: &mut Folder, is_immutable: bool, now: Timestamp) -> io::Result<Vec<Option<Stat>>> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let handle = rustix::fs::open(&folder.path, flags, Mode::empty())?;
    let own = Stat::new(&rustix::fs::fstat(&handle)?, now);
    if !own.is_as(folder.memo.stamp) {
        let mut names = Vec::new();
        for entry in Dir::read_from(&handle)? {
            names.push(OsStr::from_bytes(entry?.file_name().to_bytes()).to_owned());
        }
        names.retain(|name| name != "." && name != "..");
        names.sort_unstable();
        let mut known = std::mem::take(&mut folder.entries).into_iter().peekable();
        for name in names {
            while known.next_if(|entry| entry.name < name).is_some() {}
            folder
                .entries
                .push(known.next_if(|entry| entry.name == name).unwrap_or_else(|| Entry::new(name)));
        }
    }
    folder.memo.stamp = own.stamp;
    let mut stats = Vec::with_capacity(folder.entries.len());
    folder.entries.retain(|entry| {
        let is_kept = is_immutable && entry.node == crate::Node::Object;
        let stat = if is_kept { None } else { Stat::at(&handle, &entry.name, now) };
        stats.extend((is_kept || stat.is_some()).then_some(stat));
        is_kept || stat.is_some()
    });
    Ok(stats)
}

/// Opens a regular file.
pub(crate) fn open(folder: impl AsFd, name: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::openat(folder, name, flags, Mode::empty())?);
    if file.metadata()?.is_file() { Ok(file) } else { Err(ErrorKind::InvalidInput.into()) }
}

/// The bytes of a regular file. The error is `FileTooLarge` if there are more than `limit`.
pub(crate) fn read(folder: impl AsFd, name: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for _ in 0..MAX_READS {
        let file = open(&folder, name)?;
        let before = rustix::fs::fstat(&file)?;
        let size = u64::try_from(before.st_size).ok().filter(|size| *size <= limit);
        bytes.clear();
        bytes.reserve(size.ok_or(ErrorKind::FileTooLarge)?.try_into().unwrap_or(0));
        if (&file).take(limit.saturating_add(1)).read_to_end(&mut bytes)? as u64 > limit {
            return Err(ErrorKind::FileTooLarge.into());
        }
        if stamp_of(&rustix::fs::fstat(&file)?) == stamp_of(&before) {
            break;
        }
    }
    Ok(bytes)
}
