//! Goes through folders, one depth at a time, and finds out what has to be read.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use kingsentry_judge::cached_among;
use rustix::fs::{CWD, FileType};

use super::save::{self, Unsaved};
use super::stat::{self, Stat};
use super::zone::{self, DRAFT, Zone};
use super::{Scanner, parallel};
use crate::git::{Checkout, Repository};
use crate::listing::{Entry, Folder, Listing, Node, Skip, find};

/// Past this many paths, the deepest folders are skipped.
const MAX_ENTRIES: usize = 1_000_000;

pub(super) struct Walk<'a> {
    scanner: &'a Scanner<'a>,
    earlier: HashMap<OsString, Folder>,
    /// Whether what the earlier scan saved is in the current generation.
    is_saved: bool,
    excluded: Vec<PathBuf>,
    trees: Vec<Tree>,
    listing: Listing,
    next: Vec<Visit>,
    unsaved: Vec<Unsaved>,
    entries: usize,
}

/// A repository's checkout, or a root of the scan that is in none.
struct Tree {
    top: PathBuf,
    checkout: Option<Checkout>,
}

struct Visit {
    folder: Folder,
    zone: Zone,
    /// Whether the last commit or the ignore rules may differ from those of the earlier scan.
    is_stale: bool,
    /// One for each entry. `None` for an object that is saved already.
    stats: Vec<Option<Stat>>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(scanner: &'a Scanner<'a>, earlier: Listing, is_saved: bool) -> Self {
        Self {
            scanner,
            earlier: earlier.folders.into_iter().map(|folder| (folder.path.clone().into(), folder)).collect(),
            is_saved,
            excluded: Vec::new(),
            trees: Vec::new(),
            listing: Listing::default(),
            next: Vec::new(),
            unsaved: Vec::new(),
            entries: 0,
        }
    }

    /// No root may lie under another.
    pub(super) fn run(mut self, roots: &[PathBuf]) -> Listing {
        for root in roots {
            self.add_root(root, None);
        }
        if !self.next.is_empty() {
            self.excluded = self.scanner.store.excluded.iter().flat_map(fs::canonicalize).collect();
        }
        while !self.next.is_empty() {
            let mut visits = std::mem::take(&mut self.next);
            self.look(&mut visits);
            for visit in &mut visits {
                self.enter_repository(visit);
            }
            self.leave_out(&mut visits);
            for visit in visits {
                self.take_in(visit);
            }
        }
        save::all(self.scanner, &mut self.listing, self.unsaved);
        self.listing.roots.sort_unstable_by(|one, other| one.name.cmp(&other.name));
        self.listing.folders.sort_unstable_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
        self.listing
    }

    fn add_root(&mut self, path: &Path, zone: Option<Zone>) {
        let mut entry = Entry::new(path);
        if let Some(stat) = Stat::at(CWD, path, self.scanner.start) {
            if stat.kind == FileType::Directory {
                let own = if path.ends_with(".git") { Zone::Git } else { self.add_tree(path, None) };
                self.descend(path.to_owned(), zone.unwrap_or(own), false);
            }
            let place = (None, self.listing.roots.len());
            self.unsaved.extend(save::update(&mut entry, Path::new(""), stat, Zone::Git, false, place));
        }
        self.listing.roots.push(entry);
    }

    fn add_tree(&mut self, top: &Path, checkout: Option<Checkout>) -> Zone {
        self.trees.push(Tree { top: top.to_owned(), checkout });
        Zone::Work(self.trees.len() - 1)
    }

    fn descend(&mut self, path: PathBuf, zone: Zone, is_stale: bool) {
        let earlier = self.earlier.remove(path.as_os_str());
        // A folder that was skipped may be full of committed files.
        let is_stale = is_stale || earlier.as_ref().is_some_and(|folder| folder.skipped.is_some());
        let folder = earlier.unwrap_or(Folder { path, ..Folder::default() });
        self.next.push(Visit { folder, zone, is_stale, stats: Vec::new() });
    }

    fn look(&mut self, visits: &mut [Visit]) {
        let (scanner, is_full) = (self.scanner, self.entries > MAX_ENTRIES);
        // Opening a folder costs as much as a few files do.
        let files = visits.iter().map(|visit| visit.folder.entries.len() + 3).sum();
        parallel::for_each(visits, files, |Visit { folder, zone, stats, .. }| {
            let looked = match (is_full, scanner.is_late()) {
                (true, _) => Err(Skip::OverLimit),
                (_, true) => Err(Skip::OutOfTime),
                _ => stat::look(folder, *zone == Zone::Objects && self.is_saved, scanner.start)
                    .or(Err(Skip::Unreadable)),
            };
            match looked {
                Ok(found) => (*stats, folder.skipped) = (found, None),
                Err(reason) => {
                    let path = std::mem::take(&mut folder.path);
                    *folder = Folder { path, skipped: Some(reason), ..Folder::default() };
                }
            }
        });
        self.entries += visits.iter().map(|visit| visit.stats.len()).sum::<usize>();
    }

    /// Notices a repository that begins in a folder, or has gone from it, and new ignore rules.
    fn enter_repository(&mut self, visit: &mut Visit) {
        if !matches!(visit.zone, Zone::Work(_)) {
            return;
        }
        let Visit { folder, stats, .. } = visit;
        let repository = find(&folder.entries, ".git".as_ref()).and_then(|_| Repository::at(&folder.path));
        let stamp = repository.as_ref().and_then(|repository| repository.stamp(self.scanner.start));
        let is_new_rule = |(entry, stat): (&Entry, &Option<Stat>)| {
            entry.name == ".gitignore" && stat.is_some_and(|stat| !stat.is_as(entry.memo.stamp))
        };
        visit.is_stale |= stamp != folder.memo.repository
            || (repository.is_some() && stamp.is_none())
            || folder.entries.iter().zip(stats.iter()).any(is_new_rule);
        // Where the stamp is not to be trusted yet, the next scan still has to see that it differs.
        folder.memo.repository = repository.as_ref().map(|_| stamp.unwrap_or(super::Stamp::of(())));
        let Some(repository) = repository else { return };
        let is_covered = |root: &Entry| repository.common.starts_with(&root.name);
        if !self.listing.roots.iter().any(is_covered) && !folder.path.starts_with(&repository.common) {
            self.add_root(&repository.common, Some(Zone::Git));
        }
        visit.zone = self.add_tree(&folder.path, Some(Checkout::new(&folder.path, self.scanner.deadline)));
        self.listing.repositories.push(repository);
    }

    /// Marks output as such, and tells each file what the last commit has in its place.
    fn leave_out(&mut self, visits: &mut [Visit]) {
        let mut doubtful = HashMap::<usize, Vec<(PathBuf, &mut Node)>>::new();
        for Visit { folder: Folder { path, entries, .. }, zone, is_stale, stats } in visits {
            let is_cached = cached_among(entries.iter().map(|entry| &*entry.name));
            for (entry, stat) in entries.iter_mut().zip(stats.iter()) {
                let Some(stat) = stat.filter(|_| *is_stale || entry.node == Node::Absent) else { continue };
                if entry.name == DRAFT || is_among(&self.excluded, path, &entry.name) {
                    entry.node = Node::Output;
                } else if let Zone::Work(number) = *zone {
                    let Some(tree) = self.trees.get(number) else { continue };
                    if let Some(relative) = tree.sort_out(
                        path,
                        entry,
                        stat,
                        *is_stale,
                        is_cached(&entry.name) && *path != tree.top,
                    ) {
                        doubtful.entry(number).or_default().push((relative, &mut entry.node));
                    }
                } else if zone::is_passing(*zone, path, &entry.name) {
                    entry.node = Node::Output;
                }
            }
        }
        for (number, entries) in doubtful {
            let Some(Tree { checkout: Some(checkout), .. }) = self.trees.get(number) else { continue };
            let ignored = checkout.ignored(entries.iter().map(|(relative, _)| relative.as_path()));
            for (_, node) in entries.into_iter().filter(|(relative, _)| ignored.contains(relative)) {
                *node = Node::Output;
            }
        }
    }

    fn take_in(&mut self, Visit { mut folder, zone, is_stale, stats }: Visit) {
        let mut inner = Vec::new();
        for (position, (entry, stat)) in folder.entries.iter_mut().zip(stats).enumerate() {
            let Some(stat) = stat.filter(|_| entry.node != Node::Output) else { continue };
            let place = (Some(self.listing.folders.len()), position);
            self.unsaved.extend(save::update(entry, &folder.path, stat, zone, self.is_saved, place));
            if stat.kind == FileType::Directory {
                inner.push(entry.name.clone());
            }
        }
        for name in inner {
            let inner_zone = zone.inside(&folder, &name);
            self.descend(folder.path.join(name), inner_zone, is_stale && inner_zone == zone);
        }
        self.listing.folders.push(folder);
    }
}

impl Tree {
    /// Decides whether an entry of `folder` is output. Returns its path from the top if it is output
    /// only in case git ignores it.
    fn sort_out(
        &self,
        folder: &Path,
        entry: &mut Entry,
        stat: Stat,
        is_stale: bool,
        is_in_cache: bool,
    ) -> Option<PathBuf> {
        if entry.name == ".git" {
            return None;
        }
        let relative = folder.strip_prefix(&self.top).ok()?.join(&entry.name);
        let is_folder = stat.kind == FileType::Directory;
        let is_output = |is_ignored| is_in_cache || zone::is_made_by_tool(&relative, is_folder, is_ignored);
        let Some(checkout) = &self.checkout else {
            // Without git to ask, what was in a checkpoint stays in, and what was out stays out.
            entry.set_head(None);
            if entry.node == Node::Absent && is_output(false) {
                entry.node = Node::Output;
            }
            return None;
        };
        // A new name is seldom in the last commit, so it alone is no reason to run git.
        if !is_stale && !checkout.is_read() && !is_output(true) {
            return None;
        }
        if entry.node == Node::Output {
            entry.node = Node::Absent;
        }
        let committed = checkout.committed(&relative);
        entry.set_head(committed.flatten());
        if committed.is_some() || !is_output(true) {
            None
        } else if is_output(false) {
            entry.node = Node::Output;
            None
        } else {
            Some(relative)
        }
    }
}

fn is_among(paths: &[PathBuf], folder: &Path, name: &OsStr) -> bool {
    paths.iter().any(|path| path.file_name() == Some(name) && path.parent() == Some(folder))
}
