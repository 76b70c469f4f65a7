//! The files that exist nowhere else, among those that git does not have as they are.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Work;
use crate::analysis::files::View;
use crate::places::{self, file_name};
use crate::words::fits_one_of;
use crate::{Change, Entry, FileState, Loss, Scope, Worth};

/// Entries to look through in one folder. Past this, the folder counts as lost whole.
const MAX_FOLDER_ENTRIES: usize = 20_000;

/// A look through a folder that git does not track.
struct Search<'s> {
    /// Where the names that count start.
    root: &'s Path,
    worth: Worth,
    /// What git ignores in an untracked folder, and reports by itself.
    skipped: HashSet<PathBuf>,
    entries_left: usize,
    losses: Vec<Loss>,
}

impl Work<'_, '_> {
    /// What somebody would lose with a change that git reports.
    pub(crate) fn losses_in(&self, repository: &Path, Change { path, state }: &Change) -> Vec<Loss> {
        if self.is_saved(repository, path, *state) {
            return Vec::new();
        }
        let worth = match state {
            FileState::Untracked => return self.search(repository, path, Worth::Untracked),
            FileState::Ignored => return self.search(repository, path, Worth::Ignored),
            FileState::AssumedUnchanged | FileState::SkipWorktree => Worth::HiddenEdits,
            // An install changes it in passing, and does so again.
            FileState::Edited if places::is_lock_file(path) => return Vec::new(),
            FileState::Edited | FileState::Staged | FileState::Conflicted | FileState::Announced => {
                Worth::Edits
            }
        };
        let is_lost = !self.is_dispensable(path) && !self.files.request.authorship.is_agents_own(path);
        is_lost.then(|| Loss { path: path.clone(), worth }).into_iter().collect()
    }

    /// For a project without git, where `.gitignore` or else convention has to say what is built.
    pub(super) fn losses_without_git(&self, path: &Path) -> Vec<Loss> {
        let project = self.files.project();
        let listed = self.files.original_text(&project.join(".gitignore"), 64 << 10);
        let is_built = |name: &str| match &listed {
            Some(listed) => {
                places::is_named_like_output(name)
                    && listed.lines().any(|line| line.trim().trim_matches('/') == name)
            }
            None => places::is_build_folder(name),
        };
        if path.ancestors().take_while(|folder| *folder != project).map(file_name).any(is_built) {
            return Vec::new();
        }
        self.search(project, path, Worth::NotInGit)
    }

    fn search(&self, root: &Path, path: &Path, worth: Worth) -> Vec<Loss> {
        if path.ancestors().skip(1).take_while(|folder| *folder != root).any(|it| self.is_beside_manifest(it))
        {
            return Vec::new();
        }
        let may_hold_ignored = worth == Worth::Untracked && self.files.was_directory(path);
        let changes = may_hold_ignored.then(|| self.files.changes(root, path, Scope::Everything)).flatten();
        let skipped =
            changes.into_iter().flatten().filter(|it| it.state == FileState::Ignored).map(|it| it.path);
        let mut search = Search {
            root,
            worth,
            skipped: skipped.collect(),
            entries_left: MAX_FOLDER_ENTRIES,
            losses: Vec::new(),
        };
        if self.look_through(path, &mut search).is_none() {
            search.losses.push(Loss { path: path.to_owned(), worth: Worth::TooLarge });
        }
        search.losses
    }

    /// `None` if there is too much to look through.
    fn look_through(&self, path: &Path, search: &mut Search<'_>) -> Option<()> {
        let relative = path.strip_prefix(search.root).unwrap_or(path);
        if places::is_output(relative, search.worth == Worth::Ignored)
            || search.skipped.contains(path)
            || self.is_dispensable(path)
            || (search.worth == Worth::Untracked && self.is_saved(search.root, path, FileState::Untracked))
        {
            return Some(());
        }
        search.entries_left = search.entries_left.checked_sub(1)?;
        self.files.meter.spend(4).ok()?;
        match self.files.disk.real_entry(path) {
            Some(Entry::File { size: 1.. })
                if !self.files.request.authorship.is_agents_own(path) && !self.files.is_compiled(path) =>
            {
                search.losses.push(Loss { path: path.to_owned(), worth: search.worth });
            }
            Some(Entry::Directory) if !self.is_beside_manifest(path) => {
                let listing = self.files.request.probe.list(path);
                let is_cached = places::cached_among(listing.iter().map(|entry| &*entry.name));
                let children = listing.iter().filter(|it| !is_cached(&it.name)).map(|it| path.join(&it.name));
                for child in children.filter(|child| !self.has_left(child, path)) {
                    self.look_through(&child, search)?;
                }
            }
            _ => {}
        }
        Some(())
    }

    fn is_beside_manifest(&self, folder: &Path) -> bool {
        places::is_beside_manifest(folder, |folder, names| {
            let listing = self.files.request.probe.list(folder);
            listing.iter().any(|entry| fits_one_of(file_name(entry.name.as_ref()), names))
        })
    }

    fn is_dispensable(&self, path: &Path) -> bool {
        self.files.request.policy.releases(path) || self.backup_of(path).is_some()
    }

    /// Whether this call has already taken `file` out of `folder`.
    pub(super) fn has_left(&self, file: &Path, folder: &Path) -> bool {
        let view = |path| self.files.disk.view(path, &self.files.meter);
        view(file) == View::Absent && view(folder) != View::Absent
    }

    /// Whether this call made `path`, or the agent made all that is in it.
    pub(super) fn is_new_or_own(&self, path: &Path) -> bool {
        if !self.files.existed(path) {
            return self.files.disk.entry(path, &self.files.meter).is_some();
        }
        let mut pending = vec![path.to_owned()];
        for _ in 0..MAX_FOLDER_ENTRIES {
            let Some(path) = pending.pop() else { return true };
            if self.files.meter.spend(4).is_err() {
                break;
            } else if self.files.was_directory(&path) {
                pending
                    .extend(self.files.request.probe.list(&path).iter().map(|entry| path.join(&entry.name)));
            } else if !self.files.request.authorship.is_agents_own(&path) {
                break;
            }
        }
        false
    }
}
