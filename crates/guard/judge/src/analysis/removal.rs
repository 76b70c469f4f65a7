//! Deleting files.

use std::path::{Path, PathBuf};

use kingsentry_messages::files as say;
use kingsentry_shell::{GlobOptions, Hole, Pattern, glob};

use super::files::View;
use super::{Analysis, FILE_COST, Follow, Location, Resolved, Site};
use crate::bytes::{path_of, text_of_path};
use crate::memory::Lesson;
use crate::places::{self, file_name};
use crate::rules::{files, remote};
use crate::{Entry, Fact, Loss, Operation, Safety, Scope, Stake, Worth, sentence, target};

impl Analysis<'_> {
    /// Deletes a file, or with `recursive` also a folder and all that is in it.
    pub(super) fn delete(&mut self, path: &str, recursive: bool) {
        if recursive {
            for mounted in self.mounted_under(path) {
                self.delete_file(&Resolved::at(mounted));
            }
        }
        match self.files.locate(path, Follow::Nothing) {
            Location::Here(file) if recursive || self.files.entry(&file) != Some(Entry::Directory) => {
                self.delete_file(&file);
            }
            Location::Away(path) => self.harm_away(Operation::Delete, &path),
            Location::Uncertain(text) => self.harm_uncertain(Operation::Delete, &text),
            Location::Here(_) | Location::Nowhere => {}
        }
    }

    pub(super) fn delete_file(&mut self, file: &Resolved) {
        if self.files.meter.spend(FILE_COST).is_err() {
            return self.report(&files::UNKNOWN_TARGET, target::MANY_FILES, say::deletes_too_many());
        }
        let existed = self.files.entry(file).is_some();
        if places::is_project_hook_file(&file.real, self.files.hosts()) {
            self.check_project_hooks(file, "");
        }
        let mut stake = self.work().stake(file);
        // A generator clears away what it wrote the last time.
        let is_output = |loss: &Loss| loss.worth.is_work() && self.files.is_generated(&loss.path);
        if stake.is_safe() {
            self.rely_on_backup(&file.real);
        } else if self.is_in_script() && stake.losses().iter().all(is_output) {
            stake = Stake::Safe(Safety::Rebuildable);
        }
        self.note_change(Operation::Delete, file, stake);
        self.vacate(file);
        if existed {
            self.check_emptied_parent(&file.real);
        }
    }

    /// Nothing is at `file` from here on.
    pub(super) fn vacate(&mut self, file: &Resolved) {
        self.files.set(&file.real, View::Absent);
        let is_noted = self.files.request.memory.notes().any(|note| note.path.starts_with(&file.real));
        if is_noted && self.files.is_surely_reached() {
            self.trace.lessons.push(Lesson::Cleared(file.real.clone()));
        }
    }

    /// `rm -rf ~/*` names every child, and never the home itself.
    fn check_emptied_parent(&mut self, path: &Path) {
        let files = &self.files;
        let (parent, worth) = match path.parent() {
            Some(parent) if parent == files.home() => (parent, Worth::Home),
            Some(parent) if files.is_temporary_root(parent) => (parent, Worth::Shared),
            _ => return,
        };
        let deleted = files.disk.drafted_under(parent).filter(|child| child.parent() == Some(parent));
        if deleted.filter(|child| files.existed(child)).nth(1).is_some()
            && files
                .disk
                .list(parent, &files.meter)
                .iter()
                .all(|name| name.as_encoded_bytes().starts_with(b"."))
        {
            self.note_change(
                Operation::DeleteContents,
                &Resolved::at(parent.into()),
                Stake::lost(parent, worth),
            );
        }
    }

    /// The local folders that are mounted below a path of the current container.
    fn mounted_under(&self, path: &str) -> Vec<PathBuf> {
        let Site::Container { mounts, .. } = &self.files.site else { return Vec::new() };
        let above = Path::new(path.trim_end_matches('*'));
        let below = mounts.iter().filter(|mount| mount.inside != above && mount.inside.starts_with(above));
        below.filter_map(|mount| mount.outside.clone()).collect()
    }

    pub(super) fn harm_away(&mut self, operation: Operation, path: &Path) {
        let text = path.to_string_lossy();
        let is_temporary = |root| path.starts_with(root) && path != Path::new(root);
        let is_plain_device = text.starts_with("/dev/") && !places::is_disk(path);
        let is_scratch = places::TEMPORARY_ROOTS.split_ascii_whitespace().any(is_temporary);
        let is_output = places::is_named_like_output(file_name(path)) && !places::is_system_root(path);
        if is_plain_device || is_scratch || is_output || places::is_disposable(path) {
            return;
        }
        let site = self.files.site.name();
        let effect = say::elsewhere(sentence::act(operation, &text), site);
        self.report(&remote::FILES, format!("{site}:{text}"), effect);
    }

    /// A path with holes is harmless if everything that it could stand for is.
    pub(super) fn harm_uncertain(&mut self, operation: Operation, text: &str) {
        self.listings.miss();
        if self.files.meter.spend(FILE_COST).is_err() || self.files.is_disposable(Path::new(text)) {
            return;
        }
        let known_start = text.split(Hole::is_hole).next().unwrap_or_default();
        let losses = match known_start.rsplit_once('/') {
            Some((folder, _)) => match self.losses_among(text, folder) {
                losses if losses.is_empty() => return,
                losses => losses,
            },
            // With no folder to look in, the name is all that there is to go by.
            None if !text.ends_with(Hole::is_hole)
                && places::is_named_like_output(file_name(text.as_ref())) =>
            {
                return;
            }
            None => Vec::new(),
        };
        self.note(Fact::UncertainChange { operation, pattern: text.to_owned(), losses });
    }

    /// What is lost with all that `text` could name: matches in its own folder, and changed files at
    /// any depth below.
    fn losses_among(&mut self, text: &str, folder: &str) -> Vec<Loss> {
        let folder =
            self.files.disk.resolve(&path_of(&format!("{folder}/")), Follow::Links, &self.files.meter);
        if self.files.is_scratch(&folder) && !self.files.project().starts_with(&folder) {
            return Vec::new();
        }
        let pattern = Pattern::escape(text).replace(Hole::is_hole, "*");
        let site = std::mem::replace(&mut self.files.site, Site::Here);
        let matches = glob(self, "/", &pattern, GlobOptions { hidden: true, recursive: false });
        self.files.site = site;
        let widened =
            |found: String| if Hole::any_in(&found) { folder.clone() } else { path_of(&found).into() };
        let mut candidates: Vec<PathBuf> = matches.into_iter().map(widened).collect();

        let (files, work, pattern) = (&self.files, self.work(), Pattern::new(&pattern));
        let fits = |path: &Path| path.ancestors().any(|path| pattern.matches(&text_of_path(path)));
        let mut losses = Vec::new();
        if let Some(root) = files.repository_of(&folder) {
            for change in files.changes(&root, &folder, Scope::Everything).into_iter().flatten() {
                losses.extend(work.losses_in(&root, &change).into_iter().filter(|loss| fits(&loss.path)));
            }
        }
        candidates.retain(|candidate| losses.iter().all(|loss| loss.path != *candidate));
        losses.extend(
            candidates.into_iter().flat_map(|path| work.stake(&Resolved::at(path)).losses().to_vec()),
        );
        losses.sort_by(|left, right| left.path.cmp(&right.path));
        losses.dedup();
        losses
    }
}
