//! What differs between two snapshots, and whether that lost anything.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::checkpoint::{Scope, Snapshot, is_under, outermost};
use crate::content::Content;
use crate::encoding;
use crate::listing::{Listing, Node};
use crate::store::{Generations, MEGABYTE};

/// SQLite keeps a part of a database in files with its name and these endings.
pub(crate) const DATABASE_LOGS: [&str; 2] = ["-wal", "-journal"];
const DATABASE_MEMORY: &str = "-shm";
/// Larger files are compared by their size alone.
const MAX_COMPARED_BYTES: u64 = MEGABYTE;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    #[serde(with = "encoding::path")]
    pub path: PathBuf,
    pub before: Node,
    pub after: Node,
    /// Set if it lost work that git does not have, and that was not the agent's own.
    pub harm: Option<Harm>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Created,
    Modified,
    Emptied,
    Deleted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Harm {
    /// The call was known to do this, and the person could be asked beforehand.
    Foreseen,
    /// Code that was not read deleted or emptied it.
    Destroyed,
    /// Code that was not read put something else in its place.
    Overwritten,
}

/// Each path that differs, with what was there before and after.
pub(crate) type Differences = BTreeMap<PathBuf, (Node, Node)>;

/// The changes of one call, apart from those inside git folders.
#[derive(Debug, Default)]
pub(crate) struct Assessment {
    pub(crate) changes: Vec<Change>,
    pub(crate) summary: Summary,
    /// The files that are the agent's own now.
    pub(crate) authored: Vec<(PathBuf, Content)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Summary {
    pub(crate) changes_files: bool,
    pub(crate) changes_git: bool,
    /// It removed a file or a ref, though perhaps nothing that git could not give back.
    pub(crate) removes: bool,
    pub(crate) loses_work: bool,
}

impl Change {
    pub fn kind(&self) -> Kind {
        match (&self.before, &self.after) {
            (Node::Absent, _) => Kind::Created,
            (_, Node::Absent) => Kind::Deleted,
            (before, after) if after.size() == Some(0) && before.size() > Some(0) => Kind::Emptied,
            _ => Kind::Modified,
        }
    }

    fn destroys_contents(&self) -> bool {
        self.before.size() > Some(0) && self.after.size().unwrap_or(0) == 0
    }
}

/// Only paths that both snapshots know can differ.
pub(crate) fn differences(before: &Snapshot, after: &Snapshot) -> Differences {
    let mut found = Differences::new();
    for (old, new) in before.listings().flat_map(|old| after.listings().map(move |new| (old, new))) {
        let mut note = |path: PathBuf, old: Option<&Node>, new: Option<&Node>| {
            if let Some((old, new)) = old.zip(new).filter(|(old, new)| !old.is_like(new)) {
                found.entry(path).or_insert_with(|| (old.clone(), new.clone()));
            }
        };
        for (path, node) in unlike(old, new) {
            let now = new.get(&path);
            note(path, node, now);
        }
        for (path, node) in unlike(new, old) {
            let then = old.get(&path);
            note(path, then, node);
        }
    }
    found
}

/// The roots of `one`, and the entries of its folders that `other` has too, or knows to be absent,
/// and does not have exactly alike.
fn unlike<'a>(one: &'a Listing, other: &'a Listing) -> impl Iterator<Item = (PathBuf, Option<&'a Node>)> {
    let folders = one.folders.iter().filter(|folder| match other.folder(&folder.path) {
        Some(same) => same.entries != folder.entries,
        None => other.get(&folder.path).is_some(),
    });
    let inner =
        folders.flat_map(|it| it.entries.iter().map(|entry| (it.path.join(&entry.name), entry.known())));
    one.roots.iter().map(|root| (PathBuf::from(&root.name), root.known())).chain(inner)
}

/// `is_own` says whether the agent had written these contents at this path.
pub(crate) fn assess(
    generations: &Generations,
    scope: &Scope,
    (before, after): (&Snapshot, &Snapshot),
    is_own: impl Fn(&Path, Content) -> bool,
) -> Assessment {
    let git_folders =
        outermost(before.repositories().chain(after.repositories()).map(|it| it.common.clone()).collect());
    let (mut changes, mut summary) = (Vec::new(), Summary::default());
    for (path, (before, after)) in differences(before, after) {
        let is_in_git = is_under(&path, &git_folders);
        summary.changes_git |= is_in_git;
        summary.removes |= if is_in_git {
            path.ends_with("packed-refs") || path.ends_with("logs/refs/stash") || after == Node::Absent
        } else {
            after == Node::Absent && !before.is_folder()
        };
        if !is_in_git || git_folders.contains(&path) {
            changes.push(Change { path, before, after, harm: None });
        }
    }

    let is_persons = |change: &Change| {
        !change.before.is_committed() && !change.before.content().is_some_and(|it| is_own(&change.path, it))
    };
    let persons: Vec<_> = changes.iter().map(|it| it.before != Node::Absent && is_persons(it)).collect();
    // A file that was only moved is not lost, and is no more the agent's own than it was.
    let arrived: HashSet<_> = changes.iter().filter_map(|change| change.after.content()).collect();
    let of_persons = changes.iter().zip(&persons).filter(|(_, is_persons)| **is_persons);
    let left: HashSet<_> = of_persons.filter_map(|(change, _)| change.before.content()).collect();

    let mut authored = Vec::new();
    for (change, is_persons) in changes.iter_mut().zip(persons) {
        let is_foreseen = is_under(&change.path, &scope.changed) || is_under(&change.path, &scope.at_risk);
        let is_unforeseen = scope.is_unread && !is_foreseen;
        let is_kept = change.before.content().is_some_and(|content| arrived.contains(&content));
        if is_under(&change.path, &scope.at_risk) && change.before != Node::Absent {
            change.harm = Some(Harm::Foreseen);
        } else if is_unforeseen && git_folders.contains(&change.path) {
            change.harm = (change.after == Node::Absent).then_some(Harm::Destroyed);
        } else if is_unforeseen && is_persons && !is_kept && !is_spent_log(&change.path, after) {
            change.harm = harm_of(generations, change);
        }
        let is_new_work = is_under(&change.path, &scope.claimed) || (is_unforeseen && !is_persons);
        let own = change.after.content().filter(|content| is_new_work && !left.contains(content));
        authored.extend(own.filter(|_| !change.after.is_committed()).map(|own| (change.path.clone(), own)));
    }

    summary.changes_files = !changes.is_empty();
    summary.removes |= changes.iter().any(Change::destroys_contents);
    summary.loses_work = changes.iter().any(|change| change.harm.is_some())
        || (summary.changes_git && (scope.loses_history || !scope.at_risk.is_empty()));
    Assessment { changes, summary, authored }
}

fn harm_of(generations: &Generations, change: &Change) -> Option<Harm> {
    if change.destroys_contents() {
        return Some(Harm::Destroyed);
    }
    let (old, new) = change.before.content().zip(change.after.content())?;
    let is_overwritten = if change.after.is_committed() {
        true
    } else if old.size.max(new.size) > MAX_COMPARED_BYTES {
        new.size < old.size / 2
    } else {
        !keeps_most_words(&generations.get(old).ok()?, &generations.get(new).ok()?)
    };
    is_overwritten.then_some(Harm::Overwritten)
}

/// An edit or a formatter leaves most of a file's words in it.
fn keeps_most_words(old: &[u8], new: &[u8]) -> bool {
    fn words(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
        bytes.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
    }
    let mut counts = HashMap::<_, usize>::new();
    words(new).for_each(|word| *counts.entry(word).or_default() += 1);
    let take =
        |word: &&[u8]| counts.get_mut(*word).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
    words(old).filter(take).count() * 2 >= words(old).count()
}

/// SQLite moves what its logs hold into the database, and deletes them, whenever it is closed.
fn is_spent_log(path: &Path, after: &Snapshot) -> bool {
    let database = database_of(path);
    database != path && after.get(&database).is_some_and(|database| database.size() > Some(0))
}

/// The database that `path` belongs to if it is one of SQLite's other files, and else `path` itself.
pub(crate) fn database_of(path: &Path) -> PathBuf {
    let bytes = path.as_os_str().as_bytes();
    let mut endings = DATABASE_LOGS.iter().chain([&DATABASE_MEMORY]);
    let name = endings.find_map(|ending| bytes.strip_suffix(ending.as_bytes())).unwrap_or(bytes);
    OsStr::from_bytes(name).into()
}
