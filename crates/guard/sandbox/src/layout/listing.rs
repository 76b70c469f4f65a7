//! What is in the home and in its folders for tools. It spares a look at most places in the tables.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use crate::machine::real;

/// `.cache` is left out, since it can be very large.
const LISTED: [&str; 4] = ["", ".config/", ".local/", ".local/share/"];

pub(super) struct Listing {
    folders: [Folder; LISTED.len()],
}

struct Folder {
    place: &'static str,
    /// Without links.
    path: PathBuf,
    /// `None` if it is there but cannot be listed.
    entries: Option<BTreeMap<OsString, FileType>>,
}

impl Listing {
    pub(super) fn of(home: &Path) -> Self {
        let read = |place| {
            let path = real(&home.join(place));
            let entries = match fs::read_dir(&path) {
                Ok(entries) => entries
                    .map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))).ok())
                    .collect(),
                Err(_) => (!path.exists()).then(BTreeMap::new),
            };
            Folder { place, path, entries }
        };
        Self { folders: LISTED.map(read) }
    }

    /// What is directly in the home.
    pub(super) fn entries(&self) -> impl Iterator<Item = (PathBuf, FileType)> {
        let [home, ..] = &self.folders;
        home.entries.iter().flatten().map(|(name, kind)| (home.path.join(name), *kind))
    }

    /// False if `place`, which is relative to the home, is surely absent.
    pub(super) fn may_hold(&self, place: &str) -> bool {
        self.folders.iter().all(|folder| {
            let first = place.strip_prefix(folder.place).and_then(|rest| rest.split('/').next());
            first.zip(folder.entries.as_ref()).is_none_or(|(name, all)| all.contains_key(OsStr::new(name)))
        })
    }

    /// The path of `place` with no link before its last name, if that is known and is no link itself.
    pub(super) fn plain_path(&self, place: &str) -> Option<PathBuf> {
        self.folders.iter().find_map(|folder| {
            let name = place.strip_prefix(folder.place).filter(|rest| !rest.contains('/'))?;
            let is_link = folder.entries.as_ref()?.get(OsStr::new(name)).is_some_and(FileType::is_symlink);
            (!is_link).then(|| folder.path.join(name))
        })
    }
}
