//! Reads the files that a walk has found, and stores those that git does not have.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use kingsentry_judge::is_compiled;
use rustix::fs::{CWD, FileType};

use super::stat::{self, Stat};
use super::zone::Zone;
use super::{Scanner, parallel};
use crate::content::{Content, ObjectId};
use crate::listing::{Entry, Listing, Node, Skip};

/// How many files that git does not have one checkpoint may hold.
const MAX_FILES: usize = 50_000;
/// A folder with more entries than this holds data, which is saved after what a person wrote.
const CROWDED: usize = 1000;

/// The number of a folder, or `None` for the roots, and of an entry in it.
pub(super) type Place = (Option<usize>, usize);

/// A file that is not known to be in git.
pub(super) struct Unsaved {
    place: Place,
    stat: Stat,
    head: Option<ObjectId>,
    task: Task,
    /// A file that an earlier scan has saved may be a source that a compiler has just overwritten.
    may_be_output: bool,
    /// Empty where there is nothing to do.
    path: PathBuf,
}

#[derive(PartialEq)]
enum Task {
    /// It is in the store already, and only counts towards the limits.
    Count,
    /// Find out whether it is as the last commit has it.
    Compare,
    Store,
    Link,
    Copy,
    Done(Node),
}

impl Entry {
    /// Has the file read again if the last commit now has something else in its place.
    pub(super) fn set_head(&mut self, head: Option<ObjectId>) {
        if self.memo.head != head {
            (self.memo.head, self.memo.stamp) = (head, None);
        }
    }
}

/// Brings `entry` in line with `stat`, as far as that can be done without reading a file.
pub(super) fn update(
    entry: &mut Entry,
    folder: &Path,
    stat: Stat,
    zone: Zone,
    is_saved: bool,
    place: Place,
) -> Option<Unsaved> {
    let is_unchanged = stat.is_as(entry.memo.stamp) && entry.node != Node::Absent;
    // A folder has a stamp of its own.
    entry.memo.stamp = stat.stamp.filter(|_| stat.kind != FileType::Directory);
    let skipped = |reason| Node::Skipped { size: 0, reason };
    entry.node = match (stat.kind, &entry.node) {
        (FileType::Directory, _) => Node::Folder { mode: stat.mode },
        (_, Node::Link { .. } | Node::File { blob: Some(_), .. } | Node::Compiled) if is_unchanged => {
            return None;
        }
        (FileType::RegularFile, node) => {
            let task = match node {
                _ if zone == Zone::Objects => Task::Link,
                Node::File { .. } if is_unchanged && is_saved => Task::Count,
                Node::Skipped { reason: Skip::OverLimit, .. } if is_unchanged => Task::Store,
                _ if entry.memo.head.is_some() => Task::Compare,
                _ => Task::Store,
            };
            let path = if task == Task::Count { PathBuf::new() } else { folder.join(&entry.name) };
            let may_be_output = entry.memo.head.is_none() && matches!(node, Node::Absent | Node::Compiled);
            return Some(Unsaved { place, stat, head: entry.memo.head, task, may_be_output, path });
        }
        (FileType::Symlink, _) => fs::read_link(folder.join(&entry.name))
            .map_or(skipped(Skip::Unreadable), |target| Node::Link { target }),
        (FileType::Unknown, _) => skipped(Skip::Unreadable),
        _ => skipped(Skip::Special),
    };
    None
}

pub(super) fn all(scanner: &Scanner<'_>, listing: &mut Listing, mut files: Vec<Unsaved>) {
    // What git has does not count towards the limits, so that is found out first.
    run(&mut files, |task| matches!(task, Task::Compare | Task::Link), |file| file.find_in_git(scanner));
    apply_limits(scanner, listing, &mut files);
    run(&mut files, |task| matches!(task, Task::Store | Task::Copy), |file| file.store(scanner));
    for Unsaved { place: (folder, position), task, .. } in files {
        let entries = match folder {
            Some(folder) => listing.folders.get_mut(folder).map(|folder| &mut folder.entries),
            None => Some(&mut listing.roots),
        };
        if let (Some(entry), Task::Done(node)) = (entries.and_then(|entries| entries.get_mut(position)), task)
        {
            entry.node = node;
        }
    }
}

fn run(
    files: &mut [Unsaved],
    is_due: fn(&Task) -> bool,
    work: impl Fn(&Unsaved) -> Result<Task, Skip> + Sync,
) {
    let mut due: Vec<_> = files.iter_mut().filter(|file| is_due(&file.task)).collect();
    // Reading a file costs as much as a look at ten.
    let weight = due.len() * 10;
    parallel::for_each(&mut due, weight, |file| {
        file.task = work(file).unwrap_or_else(|why| file.skipped(why));
    });
}

/// Where not all fits, the person's small files come before data, large files and copies of history.
fn apply_limits(scanner: &Scanner<'_>, listing: &Listing, files: &mut [Unsaved]) {
    let limits = scanner.store.limits;
    let mut files: Vec<_> = files.iter_mut().filter(|file| !matches!(file.task, Task::Done(_))).collect();
    let (mut bytes, mut count) = (limits.checkpoint_bytes(), MAX_FILES);
    files.sort_by_key(|file| {
        let folder = file.place.0.and_then(|folder| listing.folders.get(folder));
        let is_data = file.head.is_none() && folder.is_some_and(|folder| folder.entries.len() > CROWDED);
        (file.task == Task::Copy, is_data, file.stat.size)
    });
    for file in files {
        if file.stat.size > limits.file_bytes && file.task != Task::Copy {
            file.task = file.skipped(Skip::TooLarge);
        } else if let Some(left) = bytes.checked_sub(file.stat.size).zip(count.checked_sub(1)) {
            (bytes, count) = left;
        } else {
            file.task = file.skipped(Skip::OverLimit);
        }
    }
}

impl Unsaved {
    fn find_in_git(&self, scanner: &Scanner<'_>) -> Result<Task, Skip> {
        if self.task == Task::Link {
            let linked = scanner.generations.link_object(&self.path);
            return Ok(linked.map_or(Task::Copy, |()| Task::Done(Node::Object)));
        }
        let bytes = self.read(scanner)?;
        Ok(match self.head.filter(|head| head.names(&bytes)) {
            Some(blob) => self.saved(Content::of(&bytes), Some(blob)),
            None => Task::Store,
        })
    }

    fn store(&self, scanner: &Scanner<'_>) -> Result<Task, Skip> {
        if self.task == Task::Store {
            let bytes = self.read(scanner)?;
            // A compiler makes it anew at each build, under a name that says nothing of that.
            if self.may_be_output && scanner.leaves_out_compiled && is_compiled(&bytes) {
                return Ok(Task::Done(Node::Compiled));
            }
            return Ok(self.saved(scanner.generations.put(&bytes)?, None));
        }
        if scanner.is_late() {
            return Err(Skip::OutOfTime);
        }
        scanner.generations.copy_object(&self.path, stat::open(CWD, &self.path)?)?;
        Ok(Task::Done(Node::Object))
    }

    fn read(&self, scanner: &Scanner<'_>) -> Result<Vec<u8>, Skip> {
        if scanner.is_late() {
            return Err(Skip::OutOfTime);
        }
        Ok(stat::read(CWD, &self.path, scanner.store.limits.file_bytes)?)
    }

    fn saved(&self, content: Content, blob: Option<ObjectId>) -> Task {
        Task::Done(Node::File { mode: self.stat.mode, content, blob })
    }

    fn skipped(&self, reason: Skip) -> Task {
        Task::Done(Node::Skipped { size: self.stat.size, reason })
    }
}

impl From<io::Error> for Skip {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::FileTooLarge => Self::TooLarge,
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::DiskFull,
            _ => Self::Unreadable,
        }
    }
}
