//! Secrets in what is about to be staged or committed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use kingsentry_shell::Hole;

use super::Git;
use super::clean::ignored_by;
use super::pathspec::Pathspecs;
use crate::FileState::{self, Ignored, Untracked};
use crate::analysis::{Files, KeySearch, Resolved};
use crate::{Exposure, Fact, Origin, Scope, Unread};

impl Git<'_, '_, '_> {
    /// Looks into every file in `states` that `specs` pick.
    pub(super) fn check_staged_secrets(&mut self, root: &Path, specs: &Pathspecs, states: &[FileState]) {
        let mut search = KeySearch::new();
        for base in specs.bases().filter(|base| base.starts_with(root)) {
            let (mut taken, is_listed) = taken_files(self.call.files(), root, base, states);
            if states.contains(&Untracked) {
                taken.extend(self.newly_visible(root, base, states));
            }
            for path in taken.into_iter().filter(|path| specs.pick(path)) {
                if let Some(origin) = self.secret_in(root, &path, &mut search)
                    && (states.contains(&Untracked) || self.is_in_index(root, &path))
                {
                    self.call.note_fact(Fact::Secret { origin, exposure: Exposure::Staged { path } });
                }
            }
            if !is_listed || !search.is_complete() {
                self.call.note_fact(Fact::Unread(Unread::Search { folder: base.to_owned() }));
            }
        }
    }

    /// A file that `git rm --cached` has taken out counts as staged too.
    fn is_in_index(&self, root: &Path, path: &Path) -> bool {
        let is_loose = self.call.files().changes(root, path, Scope::Others).is_some_and(|it| !it.is_empty());
        !is_loose && !self.call.work().is_unstaged(path)
    }

    /// What git does not list yet: secrets that this call has made, or has stopped ignoring.
    fn newly_visible(&mut self, root: &Path, base: &Path, states: &[FileState]) -> Vec<PathBuf> {
        let lost = self.lost_ignore_rules();
        let files = self.call.files();
        let mut found: Vec<_> = files.changed_under(base).filter(|path| !files.existed(path)).collect();
        // Whether git would ignore a new file is not known, so it counts where it is named or forced.
        found.retain(|path| states.contains(&Ignored) || path == base);
        if !lost.is_empty() {
            let secret = self
                .call
                .secret_files_under(&Resolved::at(base.to_owned()))
                .into_iter()
                .map(|file| file.real);
            found.extend(
                secret
                    .chain([base.to_owned()])
                    .filter(|path| ignored_by(&lost, path.strip_prefix(root).unwrap_or(path)) == Some(true)),
            );
        }
        found
    }

    fn secret_in(&mut self, root: &Path, path: &Path, search: &mut KeySearch) -> Option<Origin> {
        let (files, file) = (self.call.files(), Resolved::at(path.to_owned()));
        if files.secrecy(&file).is_none() && !files.has_changed(path) && !files.is_noted_as_secret(path) {
            // A key that the last commit has too is in git already.
            return search.find(files, path, || files.committed_text(root, path).unwrap_or_default());
        }
        let content = self.call.read_file(&file);
        if Hole::any_secret_in(&content) {
            return Some(Origin::File(file.real));
        }
        Origin::new_in(&content, || self.call.files().committed_text(root, path).unwrap_or_default())
    }
}

/// The files under `base` that are in `states`, and whether that is all of them.
fn taken_files(files: &Files<'_>, root: &Path, base: &Path, states: &[FileState]) -> (Vec<PathBuf>, bool) {
    let scope = if states.contains(&Untracked) { Scope::Everything } else { Scope::Tracked };
    let Some(changes) = files.changes(root, base, scope) else { return (Vec::new(), false) };
    let ignored = changes.iter().filter(|it| it.state == Ignored && !states.contains(&Ignored));
    let ignored: HashSet<_> = ignored.map(|it| it.path.as_path()).collect();
    let is_left_out = |path: &Path| path.ancestors().any(|it| ignored.contains(it) || it.ends_with(".git"));
    let (mut taken, mut is_complete) = (Vec::new(), true);
    for change in changes.iter().filter(|change| states.contains(&change.state)) {
        if files.was_directory(&change.path) {
            // Of a submodule, only the commit that it is at is taken.
            is_complete &= !matches!(change.state, Untracked | Ignored)
                || files.walk(&change.path, |path| taken.extend((!is_left_out(&path)).then_some(path)));
        } else {
            taken.push(change.path.clone());
        }
    }
    (taken, is_complete)
}
