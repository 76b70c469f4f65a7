//! The store is kept within its limits by deleting its oldest generations, each as a whole.
//!
//! A generation holds all that its own checkpoints need, and shares with older ones through hard
//! links. So pruning never has to find out what is still in use, and cannot be caught half done.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write as _};
use std::os::unix::fs::MetadataExt as _;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use kingsentry_files::{lock, private};
use serde::Serialize;

use super::{HISTORY, MEGABYTE, Store, paths_in};
use crate::Result;

const LIFE: Duration = Duration::from_hours(24);
/// For this long, history that takes space only because git has dropped it does not count.
const GRACE: Duration = Duration::from_hours(72);
const BLOCK_BYTES: u64 = 4096;
/// It grows by a byte for each block that is written, so any number of processes can count at once.
const METER: &str = "meter";
/// The store leaves this much of a disk free, or a twentieth of a small one.
const RESERVE_BYTES: u64 = 256 * MEGABYTE;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    /// Disk space that deleting the store would free. Links to files that git still has take none.
    pub bytes: u64,
    /// When the oldest generation began.
    pub since: Option<Timestamp>,
}

#[derive(Debug, Clone)]
struct Generation {
    number: u64,
    start: Timestamp,
    folder: PathBuf,
}

#[derive(Debug, Clone, Copy, Default)]
struct Size {
    files: u64,
    /// Of git's objects.
    history: u64,
}

/// The generations at one moment, the newest first.
#[derive(Debug)]
pub(crate) struct Generations {
    folders: Vec<PathBuf>,
    /// Only where they were opened to be written.
    meter: Option<File>,
    room: AtomicU64,
}

impl Store {
    pub(crate) fn generations(&self) -> Result<Generations> {
        let folders = self.list()?.into_iter().map(|generation| generation.folder).collect();
        Ok(Generations { folders, meter: None, room: AtomicU64::new(0) })
    }

    /// Begins a new generation first, if the current one is old or full.
    pub(crate) fn generations_to_write(&self) -> Result<Generations> {
        let all = self.list()?;
        if (self.prunes || all.is_empty()) && self.is_due(all.first()) {
            self.turn_over()?;
        }
        self.generations_to_extend()
    }

    /// For what belongs with a checkpoint that has just been written, which pruning must not reach first.
    pub(crate) fn generations_to_extend(&self) -> Result<Generations> {
        let generations = self.generations()?;
        let meter = private::options().append(true).create(true).open(generations.current().join(METER))?;
        let disk = rustix::fs::fstatvfs(&meter)?;
        let reserve = RESERVE_BYTES.min(disk.f_blocks.saturating_mul(disk.f_frsize) / 20);
        // A file system that does not know its size says that it has no blocks at all.
        let free = if disk.f_blocks == 0 { u64::MAX } else { disk.f_bavail.saturating_mul(disk.f_frsize) };
        Ok(Generations { meter: Some(meter), room: free.saturating_sub(reserve).into(), ..generations })
    }

    pub fn usage(&self) -> Result<Usage> {
        let generations = self.list()?;
        Ok(Usage {
            bytes: sizes(&generations).iter().map(|size| size.files + size.history).sum(),
            since: generations.last().map(|it| it.start),
        })
    }

    /// Deletes what is past the limits now, without waiting for the next generation to begin.
    pub fn prune(&self) -> Result<()> {
        let _lock = self.lock_generations()?;
        self.keep_within(&self.list()?, self.limits.total_bytes, 0)
    }

    /// Deletes every checkpoint.
    pub fn clear(&self) -> Result<()> {
        let _lock = self.lock_generations()?;
        self.delete(&self.list()?)?;
        Ok(paths_in(&self.running_folder())?.iter().try_for_each(fs::remove_file)?)
    }

    fn list(&self) -> io::Result<Vec<Generation>> {
        let parse = |folder: PathBuf| {
            let (number, start) = folder.file_name()?.to_str()?.split_once('-')?;
            let (number, start) = (number.parse().ok()?, Timestamp::from_second(start.parse().ok()?).ok()?);
            Some(Generation { number, start, folder })
        };
        let mut all: Vec<_> =
            paths_in(&self.folder.join("generations"))?.into_iter().filter_map(parse).collect();
        all.sort_by_key(|generation| Reverse(generation.number));
        Ok(all)
    }

    fn is_due(&self, current: Option<&Generation>) -> bool {
        current.is_none_or(|current| {
            current.start.duration_until(Timestamp::now()).unsigned_abs() >= LIFE
                || current.written() >= self.limits.total_bytes / 8
        })
    }

    fn turn_over(&self) -> Result<()> {
        let lock = self.lock_generations()?;
        let older = self.list()?;
        if !self.is_due(older.first()) {
            return Ok(());
        }
        let number = older.first().map_or(1, |newest| newest.number + 1);
        let name = format!("{number}-{}", Timestamp::now().as_second());
        private::create_folder(&self.folder.join("generations").join(name))?;
        drop(lock);
        // The new generation takes up to an eighth of the total, and then one last checkpoint.
        let room = self.limits.total_bytes / 8 * 7 - self.limits.checkpoint_bytes();
        // The newest is never too old here, so one hook with a wrong clock cannot delete everything.
        self.keep_within(&older, room, 1)
    }

    fn keep_within(&self, generations: &[Generation], bytes: u64, ageless: usize) -> Result<()> {
        let (now, mut total) = (Timestamp::now(), 0);
        let sizes = sizes(generations);
        let kept = generations.iter().zip(sizes).enumerate().take_while(|(position, (generation, size))| {
            let age = Duration::try_from(generation.start.duration_until(now)).unwrap_or_default();
            // The links to a `.git` that was just deleted may be over any limit, and are its only copy.
            let counted = if age < GRACE { size.history.min(generation.written()) } else { size.history };
            total += size.files + counted;
            total <= bytes && (*position < ageless || age < self.limits.age + LIFE)
        });
        self.delete(generations.get(kept.count()..).unwrap_or_default())?;
        for call in paths_in(&self.running_folder())? {
            let age = fs::metadata(&call).and_then(|file| file.modified()).map(|time| time.elapsed());
            if age.is_ok_and(|age| age.is_ok_and(|age| age > self.limits.age)) {
                let _ = fs::remove_file(call);
            }
        }
        Ok(())
    }

    /// The oldest goes first, and each leaves in one step. The next call deletes what a crash left.
    fn delete(&self, generations: &[Generation]) -> Result<()> {
        let trash = self.folder.join("trash");
        for Generation { folder, number, .. } in generations.iter().rev() {
            private::create_folder(&trash)?;
            let unique = u64::from_le_bytes(private::random()?);
            or_gone(fs::rename(folder, trash.join(format!("{number}-{unique:x}"))))?;
        }
        Ok(paths_in(&trash)?.iter().try_for_each(|folder| or_gone(fs::remove_dir_all(folder)))?)
    }

    fn lock_generations(&self) -> io::Result<File> {
        lock::acquire(&self.folder.join("locks/generations"))
    }
}

impl Generation {
    fn written(&self) -> u64 {
        fs::metadata(self.folder.join(METER)).map_or(0, |meter| meter.len() * BLOCK_BYTES)
    }
}

impl Generations {
    pub(crate) fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }

    pub(crate) fn current(&self) -> &Path {
        self.folders.first().map_or(Path::new("/dev/null"), PathBuf::as_path)
    }

    /// Where each generation would have `name`, the newest first.
    pub(crate) fn places(&self, name: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
        self.folders.iter().map(move |folder| folder.join(&name))
    }

    /// Counts a file that is about to be written. Fails if it would take the disk's reserve.
    pub(crate) fn make_room(&self, bytes: u64) -> io::Result<()> {
        let blocks = bytes.div_ceil(BLOCK_BYTES);
        let take = |room: u64| room.checked_sub(blocks * BLOCK_BYTES);
        self.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).or(Err(ErrorKind::StorageFull))?;
        self.count_blocks(blocks)
    }

    /// Counts the blocks that a file has gained by growing.
    pub(crate) fn count_growth(&self, from: u64, to: u64) -> io::Result<()> {
        self.count_blocks(to.div_ceil(BLOCK_BYTES).saturating_sub(from.div_ceil(BLOCK_BYTES)))
    }

    fn count_blocks(&self, blocks: u64) -> io::Result<()> {
        let mut meter = self.meter.as_ref().ok_or(ErrorKind::ReadOnlyFilesystem)?;
        meter.write_all(&vec![0; blocks.try_into().map_err(io::Error::other)?])
    }
}

/// Another process may be pruning too.
fn or_gone(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// The space of each generation. A file counts for the newest that has it, and not at all if it also
/// has a link outside the store.
fn sizes(generations: &[Generation]) -> Vec<Size> {
    let mut inodes = HashMap::new();
    for (position, generation) in generations.iter().enumerate() {
        let (mut paths, history) = (vec![generation.folder.clone()], generation.folder.join(HISTORY));
        while let Some(path) = paths.pop() {
            let Ok(file) = fs::symlink_metadata(&path) else { continue };
            if file.is_dir() {
                paths.extend(paths_in(&path).unwrap_or_default());
            }
            let links = if file.is_dir() { 1 } else { file.nlink() };
            let first_seen = (position, path.starts_with(&history), file.blocks() * 512, links);
            let (.., unseen_links) = inodes.entry(file.ino()).or_insert(first_seen);
            *unseen_links = unseen_links.saturating_sub(1);
        }
    }
    let mut sizes = vec![Size::default(); generations.len()];
    for (position, is_history, bytes, unseen_links) in inodes.into_values() {
        if let Some(size) = sizes.get_mut(position).filter(|_| unseen_links == 0) {
            *(if is_history { &mut size.history } else { &mut size.files }) += bytes;
        }
    }
    sizes
}
