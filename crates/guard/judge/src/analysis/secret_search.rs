//! Finds the secrets in a whole folder, or says that it could not.

use std::path::{Path, PathBuf};

use kingsentry_shell::Hole;

use super::files::View;
use super::{Analysis, Files, Follow, Resolved};
use crate::memory::Mark;
use crate::places::{self, Secrecy, file_name};
use crate::{Entry, Fact, Origin, Unread};

/// Larger files are data, in which nobody writes a key.
const MAX_SCANNED_FILE_BYTES: usize = 1 << 20;

/// How much text one search for written-out keys goes through.
const MAX_SCANNED_BYTES: usize = 16 << 20;

/// A folder, or a file too long to follow, that was read in order to be sent.
pub(super) struct Packed {
    folder: PathBuf,
    /// Where it was before the call moved or copied it.
    source: PathBuf,
    excluded: Vec<String>,
}

/// Goes through files for keys that are written out in them, within one allowance.
pub(crate) struct KeySearch {
    bytes_left: Option<usize>,
}

impl KeySearch {
    pub(crate) fn new() -> Self {
        Self { bytes_left: Some(MAX_SCANNED_BYTES) }
    }

    /// A key in the file that is not in the text that came `before`.
    pub(crate) fn find(
        &mut self,
        files: &Files<'_>,
        path: &Path,
        before: impl FnOnce() -> String,
    ) -> Option<Origin> {
        if places::is_test_data(path) {
            return None;
        }
        let left = self.bytes_left?;
        let text = files.original_text(path, MAX_SCANNED_FILE_BYTES)?;
        // Opening a file costs about as much as scanning this much of one.
        self.bytes_left = left.checked_sub(text.len() + 1024);
        Origin::new_in(&text, before)
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.bytes_left.is_some()
    }
}

impl Analysis<'_> {
    /// The files below `folder` that may hold secrets, by their names and places.
    pub(super) fn secret_files_under(&mut self, folder: &Resolved) -> Vec<Resolved> {
        let (files, policy) = (&self.files, self.files.request.policy);
        let noted = files.request.memory.notes().filter(|note| note.mark == Mark::HoldsSecret);
        let mut found: Vec<_> = noted.map(|note| note.path.clone()).collect();
        found.extend(files.disk.drafted_under(&folder.real).cloned());
        let is_in_project = files.is_in_project(&folder.real);
        found.extend((!is_in_project).then(|| files.stores()).into_iter().flatten());
        found.retain(|path| path.starts_with(&folder.real));

        // What is known to hold secrets does so whatever its files are called.
        let mut is_complete = true;
        for known in found.clone().iter().filter(|path| files.was_directory(path)) {
            is_complete &= files.walk(known, |path| found.push(path));
        }
        if let View::Real { path: source, .. } = files.disk.view(&folder.real, &files.meter) {
            let names = places::secret_names(files.hosts());
            let has_secret_places =
                policy.has_secret_paths() || places::may_hold_stores(&source, files.home(), files.hosts());
            is_complete &= files.walk(&source, |path| {
                let may_be_secret =
                    has_secret_places || names.fit(file_name(&path)) || places::may_be_checkpoint(&path);
                let Some(rest) = path.strip_prefix(&source).ok().filter(|_| may_be_secret) else { return };
                let file = Resolved::at(path.clone());
                if files.secrecy(&file).is_some()
                    || files.is_guard_secret(&file)
                    || files.is_checkpoint(&file)
                {
                    found.push(folder.real.join(rest));
                }
            });
        }
        let mut seen = std::collections::HashSet::new();
        let found = found.iter().filter(|path| seen.insert(*path)).filter_map(|path| {
            let file =
                folder.join(path.strip_prefix(&folder.real).ok().filter(|rest| *rest != Path::new(""))?);
            matches!(files.entry(&file)?, Entry::File { .. } | Entry::Link { .. }).then_some(file)
        });
        let found = found.collect();
        if !is_complete {
            self.note(Fact::Unread(Unread::Search { folder: folder.real.clone() }));
        }
        found
    }

    /// A file's or folder's contents as they would be sent, less the names that `excluded` match.
    pub(super) fn read_for_sending(&mut self, path: &str, excluded: &[&str]) -> String {
        let Some(file) = self.files.resolve(path, Follow::Links) else { return self.read(path) };
        match self.files.entry(&file) {
            Some(Entry::Directory) => {
                let packed = Packed::new(&self.files, &file, excluded);
                let content = self.read_secrets_in(&file, |path| packed.holds(path));
                self.secrets.packed.push(packed);
                content
            }
            _ if places::is_excluded(file.name().as_ref(), excluded) => Hole::Unknown.text(),
            // An earlier command may make the file; its name says what it would hold.
            None if self.files.secrecy(&file).is_some() => self.reveal(Hole::Secret, Origin::File(file.real)),
            _ => {
                let content = self.read(path);
                if Hole::Unknown.is_in(&content) {
                    self.secrets.packed.push(Packed::new(&self.files, &file, excluded));
                }
                content
            }
        }
    }

    /// What a folder yields when it is read whole: the secrets in the files that `is_taken` picks.
    pub(super) fn read_secrets_in(&mut self, folder: &Resolved, is_taken: impl Fn(&Path) -> bool) -> String {
        let files = self.secret_files_under(folder);
        let taken = files.iter().filter(|file| is_taken(&file.real));
        let mut secrets: String = taken.map(|file| self.read_file(file)).collect();
        if self.files.secrecy(folder) == Some(Secrecy::Store) && files.iter().all(|file| is_taken(&file.real))
        {
            secrets += &self.secret_from(folder, true);
        }
        Hole::derived_from(&secrets)
    }

    /// A key in the folders that were packed, or one of them that could not be searched to the end.
    /// Their contents are only gone through here, because most archives never leave the machine.
    pub(super) fn secret_in_packed_folders(&mut self) -> Option<Origin> {
        for packed in std::mem::take(&mut self.secrets.packed) {
            let (mut search, mut found) = (KeySearch::new(), None);
            let unsearched = Fact::Unread(Unread::Search { folder: packed.folder.clone() });
            if self.trace.observations.iter().any(|seen| seen.fact == unsearched) {
                return Some(Origin::Unsearched(packed.folder));
            }
            let mut look = |path: PathBuf| {
                let rest = path.strip_prefix(&packed.source).unwrap_or(&path);
                if found.is_none() && !places::is_disposable(rest) && packed.holds(&packed.folder.join(rest))
                {
                    found = search.find(&self.files, &path, String::new).map(|_| Origin::KeyIn(path));
                }
            };
            look(packed.source.clone());
            let is_walked = self.files.walk(&packed.source, look);
            if found.is_some() || !is_walked || !search.is_complete() {
                return found.or(Some(Origin::Unsearched(packed.folder)));
            }
        }
        None
    }
}

impl Packed {
    fn new(files: &Files<'_>, file: &Resolved, excluded: &[&str]) -> Self {
        let source = match files.disk.view(&file.real, &files.meter) {
            View::Real { path, .. } => path,
            _ => file.real.clone(),
        };
        Self {
            folder: file.real.clone(),
            source,
            excluded: excluded.iter().map(|&it| it.to_owned()).collect(),
        }
    }

    fn holds(&self, path: &Path) -> bool {
        let above = self.folder.parent().unwrap_or(&self.folder);
        !places::is_excluded(path.strip_prefix(above).unwrap_or(path), &self.excluded)
    }
}
