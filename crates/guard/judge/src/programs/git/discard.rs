//! Which unsaved files a command throws away.

use std::path::{Path, PathBuf};

use kingsentry_messages::git as say;

use super::pathspec::Pathspecs;
use super::{Git, Repository};
use crate::FileState::{self, Announced, AssumedUnchanged, Conflicted, Edited, Ignored, Staged, Untracked};
use crate::analysis::Resolved;
use crate::rules::{files, git};
use crate::{Change, Loss, Operation, Safety, Scope, Stake, target};

/// What goes when the work tree is made to match the index.
pub(super) const UNSTAGED: &[FileState] = &[Edited, Announced, AssumedUnchanged];

/// What goes when it is made to match a commit.
pub(super) const TRACKED: &[FileState] = &[Edited, Announced, AssumedUnchanged, Staged, Conflicted];

impl Git<'_, '_, '_> {
    /// Notes the files in `states` that are lost: those that `paths` picks, or all.
    pub(super) fn discard(&mut self, paths: Option<&[&str]>, states: &[FileState]) {
        self.discard_where(paths, states, |_, _| true);
    }

    /// `is_taken` is given each file by its path within the repository, and the state that git reports.
    pub(super) fn discard_where(
        &mut self,
        paths: Option<&[&str]>,
        states: &[FileState],
        is_taken: impl Fn(&Path, FileState) -> bool,
    ) {
        let root = match &self.repository {
            Repository::At(root) => root.clone(),
            Repository::Disposable => return,
            Repository::Unseen => {
                self.call.listings().miss();
                let place = kingsentry_messages::files::elsewhere(
                    &*self.call.command.directory,
                    self.call.site().name(),
                );
                let name = format!("{} on {}", self.call.command.directory, self.call.site().name());
                return self.call.report(&files::UNKNOWN_TARGET, name, say::discards_everything_in(place));
            }
        };
        let specs = self.whole_or(&root, paths);
        let Some(changes) = self.changes_picked(&root, &specs, states) else {
            return self.call.report(&git::DISCARD, target::WORK_TREE, say::discards_unanswered());
        };
        let is_taken = |path: &Path, state| {
            specs.pick(path) && is_taken(path.strip_prefix(&root).unwrap_or(path), state)
        };
        if states.contains(&Edited) && specs.pick(&root.join(".gitignore")) {
            self.call.draft().reverted.insert(root.clone());
        }
        let mut loses_any = false;
        let staged = if self.call.draft().has_patches() {
            self.call.files().staged_files(&root)
        } else {
            Some(Vec::new())
        };
        for mut change in changes {
            // A file with edits of both kinds is listed as edited, and a plain diff lacks the staged ones.
            let loses_index = states.contains(&Staged) || self.call.work().is_unstaged(&change.path);
            if change.state == Edited
                && loses_index
                && staged.as_ref().is_none_or(|it| it.contains(&change.path))
            {
                change.state = Staged;
            }
            let mut losses = self.call.work().losses_in(&root, &change);
            losses.retain(|loss| is_taken(&loss.path, change.state));
            loses_any |= !losses.is_empty();
            if !losses.is_empty() || is_taken(&change.path, change.state) {
                self.note_discard(change.path, losses);
            }
        }
        loses_any |= self.discard_moved(&specs, states);
        if states != [Ignored] {
            self.discard_rewound(&root);
        }
        if !loses_any && states != [Ignored] && self.call.draft().popped.contains(&root) {
            self.call.report(&git::DISCARD, target::POPPED_STASH, say::discards_popped());
        } else if !loses_any {
            self.call.note(target::WORK_TREE, say::discards_nothing());
        }
    }

    fn note_discard(&mut self, path: PathBuf, losses: Vec<Loss>) {
        self.call.change(Operation::Discard, &Resolved::at(path), Stake::of(losses, Safety::NothingUnsaved));
    }

    /// `None` if git gave no answer.
    fn changes_picked(
        &mut self,
        root: &Path,
        specs: &Pathspecs,
        states: &[FileState],
    ) -> Option<Vec<Change>> {
        let scope =
            if self.call.draft().has_touched_index() { Scope::Everything } else { Scope::finding(states) };
        let (files, work) = (self.call.files(), self.call.work());
        let mut picked = Vec::new();
        for base in specs.bases().filter(|base| base.starts_with(root) && files.existed(base)) {
            let changes = files.changes(root, base, scope)?;
            self.call.meter().spend(changes.len() * (1 + specs.bases().count() / 16)).ok()?;
            picked.extend(changes.into_iter().filter(|change| work.may_be_in(change, states)));
        }
        Some(picked)
    }

    /// Git knows nothing yet of work that this call has moved. Returns whether any is lost.
    fn discard_moved(&mut self, specs: &Pathspecs, states: &[FileState]) -> bool {
        let moved: Vec<_> = specs.bases().flat_map(|base| self.call.files().moved_under(base)).collect();
        let mut loses_any = false;
        for path in moved.into_iter().filter(|path| specs.pick(path)) {
            let (work, file) = (self.call.work(), Resolved::at(path.clone()));
            // `git mv` takes the index entry along, and marks that by unstaging the path.
            let is_tracked = self.call.files().existed(&path) || work.is_unstaged(&path);
            if work.may_be_in(&Change { path, state: if is_tracked { Edited } else { Untracked } }, states) {
                let stake = work.stake(&file);
                loses_any |= !stake.is_safe();
                self.call.change(Operation::Discard, &file, stake);
            }
        }
        loses_any
    }

    /// Notes the files in `states` that lie where `revision` has one, which git then simply replaces.
    pub(super) fn discard_in_the_way(
        &mut self,
        revision: &str,
        paths: Option<&[&str]>,
        states: &[FileState],
    ) {
        let Some(root) = self.root().filter(|_| !kingsentry_shell::Hole::any_in(revision)) else { return };
        let specs = self.whole_or(&root, paths);
        let files = self.call.files();
        // A name that only a remote has makes a branch of that name.
        let arriving = match revision {
            "-" => files.files_only_in(&root, "@{-1}"),
            _ => files
                .files_only_in(&root, revision)
                .or_else(|| files.files_only_in(&root, &format!("origin/{revision}"))),
        };
        let in_the_way = |path: &PathBuf| {
            let nearest = path.ancestors().find(|path| files.existed(path))?;
            (nearest == path || !files.was_directory(nearest)).then(|| nearest.to_owned())
        };
        let blockers: Vec<_> =
            arriving.iter().flatten().filter(|path| specs.pick(path)).filter_map(in_the_way).collect();
        for path in blockers {
            let changes = self.call.files().changes(&root, &path, Scope::Everything).unwrap_or_default();
            let changes = changes.iter().filter(|change| states.contains(&change.state));
            let losses = changes.flat_map(|change| self.call.work().losses_in(&root, change)).collect();
            self.note_discard(path, losses);
        }
    }

    pub(super) fn whole_or(&mut self, root: &Path, paths: Option<&[&str]>) -> Pathspecs {
        paths.map_or_else(|| Pathspecs::everything_in(root), |paths| Pathspecs::parse(self.call, root, paths))
    }
}
