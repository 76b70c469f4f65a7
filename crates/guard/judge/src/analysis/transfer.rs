//! Copying and moving. What a file holds, and what it is worth, goes with it.

use std::path::{Path, PathBuf};

use kingsentry_messages::call as say;
use kingsentry_shell::Hole;

use super::files::View;
use super::work::Backup;
use super::{Analysis, Doubt, FILE_COST, Follow, Location, Proof, Resolved, Writing};
use crate::memory::Mark;
use crate::rules::guard;
use crate::{Entry, Operation, Safety, Stake, Worth, places, target};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Transfer {
    Copy,
    Move,
}

impl Analysis<'_> {
    /// Puts what is at `from` at `to`. Two folders are merged.
    /// Returns whether nothing can be seen to make that fail.
    pub(super) fn transfer(&mut self, from: &str, to: &str, kind: Transfer) -> bool {
        let follow = if kind == Transfer::Copy { Follow::Links } else { Follow::Nothing };
        match (self.files.locate(from, follow), self.files.locate(to, follow)) {
            _ if kind == Transfer::Move && to == "/dev/null" => self.delete(from, true),
            (Location::Here(source), Location::Here(destination))
                if !from.starts_with("/dev/") && !to.starts_with("/dev/") =>
            {
                let is_possible = self.is_possible(&source, &destination);
                self.transfer_file(&source, &destination, kind);
                return is_possible;
            }
            (source, _) => {
                let content = self.read_tree(from);
                let is_new = matches!(source, Location::Uncertain(_)) && !content.is_empty();
                self.write(to, &content, if is_new { Writing::Compose } else { Writing::Replace });
                if let (Location::Here(source), Transfer::Move) = (source, kind) {
                    self.check_departure(&source, None);
                }
            }
        }
        true
    }

    /// It fails without a folder to go into, and a folder cannot take the place of a file or go into itself.
    fn is_possible(&self, source: &Resolved, destination: &Resolved) -> bool {
        let is_folder =
            |path: &Path| self.files.disk.entry(path, &self.files.meter) == Some(Entry::Directory);
        destination.real.parent().is_some_and(is_folder)
            && !destination.real.starts_with(&source.real)
            && (self.files.entry(destination).is_none()
                || is_folder(&source.real) == is_folder(&destination.real))
    }

    pub(super) fn transfer_file(&mut self, source: &Resolved, destination: &Resolved, kind: Transfer) {
        if self.files.meter.spend(FILE_COST).is_err() || source.real == destination.real {
            return;
        }
        match (self.files.entry(source), self.files.entry(destination)) {
            (Some(Entry::Directory), Some(Entry::Directory))
                if !destination.real.starts_with(&source.real) =>
            {
                if self.files.is_disposable(&destination.real) {
                    return;
                }
                for child in self.files.children(source) {
                    self.transfer_file(&child, &destination.join(child.name()), kind);
                }
            }
            // An earlier program may have made it, and then it is new content.
            (None, _) => {
                let is_stray =
                    !self.files.is_in_project(&source.real) && !self.files.is_scratch(&source.real);
                let content = self.read_file(source);
                self.write_file(
                    destination,
                    &content,
                    if is_stray { Writing::Replace } else { Writing::Compose },
                );
                if kind == Transfer::Move {
                    self.check_departure(source, Some(destination));
                }
            }
            (Some(entry), _) => self.place(source, destination, kind, &entry),
        }
    }

    fn place(&mut self, source: &Resolved, destination: &Resolved, kind: Transfer, entry: &Entry) {
        let doubt = if self.is_possible(source, destination) { Doubt::None } else { Doubt::Always };
        if kind == Transfer::Move {
            self.check_departure(source, Some(destination));
        } else if places::is_guard_program(&source.real, self.files.hosts())
            && self.files.guarded_place(source, false).is_some()
        {
            self.report(&guard::DISARM, target::GUARD, say::copies_guard());
        }
        let is_rename_among_secrets =
            self.files.secrecy(source).is_some() && source.real.parent() == destination.real.parent();
        let content = match entry {
            // A folder of the project takes its settings along when it is renamed.
            Entry::Directory if kind == Transfer::Move && self.files.is_in_project(&source.real) => {
                Hole::Unknown.text()
            }
            _ if is_rename_among_secrets && self.files.secrecy(destination).is_some() => Hole::Unknown.text(),
            Entry::Directory => self.read_secrets_in(source, |_| true),
            _ => self.read_file(source),
        };
        let is_new_content = !self.is_stored(source);
        let lessons = self.trace.lessons.len();
        self.redirects.is_stale = false;
        self.write_file(
            destination,
            &content,
            if is_new_content { Writing::Compose } else { Writing::Replace },
        );
        if *entry == Entry::Directory {
            self.trace.lessons.truncate(lessons);
            self.remember_secrets_in(source, destination);
        }
        if kind == Transfer::Move {
            self.carry_worth(source, destination);
        }
        self.redraft(source, destination, kind);
        match (kind, doubt) {
            (Transfer::Copy, doubt) => {
                let (original, copy) = (source.real.clone(), destination.real.clone());
                self.draft.backups.push(Backup { original, copy, proof: Proof::new(&self.files, doubt) });
            }
            (Transfer::Move, Doubt::None) => self.vacate(source),
            // What may have failed to move is still at stake where it was.
            (Transfer::Move, _) => {}
        }
    }

    /// Whether a file holds what was there before, as opposed to something that the agent has made.
    pub(super) fn is_stored(&self, file: &Resolved) -> bool {
        let is_made = matches!(self.files.disk.view(&file.real, &self.files.meter), View::Written { .. })
            || self.files.is_scratch(&file.real)
            || self.files.request.authorship.is_agents_own(&file.real);
        !is_made
            || self.files.request.memory.has(&file.real, Mark::OldVersion)
            || self.trace.is_marked(&file.real, Mark::OldVersion)
    }

    /// Gives `destination` the views that `source` has.
    fn redraft(&mut self, source: &Resolved, destination: &Resolved, kind: Transfer) {
        let inner = self.files.disk.drafted_under(&source.real).cloned();
        let paths: Vec<_> = [source.real.clone()].into_iter().chain(inner).collect();
        self.files.meter.charge(paths.len());
        let views: Vec<_> = paths.iter().map(|path| self.files.disk.view(path, &self.files.meter)).collect();
        for (path, view) in paths.iter().zip(views) {
            let view = match (view, kind) {
                (View::Real { path, .. }, Transfer::Copy) => View::Real { path, is_copy: true },
                // New content over an old file carries that file on.
                (View::Written { work: None, .. }, _) if *path == source.real => continue,
                (View::Written { content, .. }, Transfer::Copy) => View::Written { content, work: None },
                (view, _) => view,
            };
            let rest = path.strip_prefix(&source.real).unwrap_or(path);
            self.files.set(&destination.real.join(rest).components().collect::<PathBuf>(), view);
        }
    }

    /// Moving loses no data, but it takes a file from where it is needed.
    fn check_departure(&mut self, source: &Resolved, destination: Option<&Resolved>) {
        let stays_in_project =
            destination.is_some_and(|destination| self.files.is_in_project(&destination.real));
        let is_ordinary = self.files.is_in_project(&source.real)
            && source.real != self.files.project()
            && !source.real.iter().any(|name| name == ".git")
            && self.files.guarded_place(source, true).is_none()
            && !self
                .files
                .request
                .policy
                .protected_roots()
                .any(|root| root.starts_with(self.files.project()));
        if places::is_project_hook_file(&source.real, self.files.hosts()) {
            self.check_project_hooks(source, "");
        }
        let kept = Stake::Safe(Safety::Kept);
        let stake = if is_ordinary {
            let is_retry =
                !stays_in_project && self.files.request.memory.has(&source.real, Mark::LossRefused);
            if is_retry { Stake::lost(&source.real, Worth::Refused) } else { kept }
        } else {
            // Filing a download into the project is what such folders are for.
            let is_import = stays_in_project && source.real.starts_with(self.files.home().join("Downloads"));
            Some(self.work().stake(source))
                .filter(|stake| !stake.is_only_work() && !is_import)
                .unwrap_or(kept)
        };
        self.note_change(Operation::Move, source, stake);
    }

    /// Unsaved work stays the person's under its new name, and wherever it is put.
    fn carry_worth(&mut self, source: &Resolved, destination: &Resolved) {
        if !self.work().stake(source).is_safe() {
            self.trace.claims.retain(|claim| !destination.real.starts_with(&claim.0));
            let relative = destination.real.strip_prefix(self.files.project()).unwrap_or(&destination.real);
            if self.files.is_scratch(&destination.real) || places::is_output(relative, true) {
                self.trace.mark(&destination.real, Mark::HoldsWork);
            }
        }
    }

    fn remember_secrets_in(&mut self, source: &Resolved, destination: &Resolved) {
        for secret in self.secret_files_under(source) {
            if let Ok(rest) = secret.real.strip_prefix(&source.real) {
                self.trace.mark(&destination.real.join(rest), Mark::HoldsSecret);
            }
        }
    }

    /// The original is about to go, so its copy is now the only one.
    pub(super) fn rely_on_backup(&mut self, path: &Path) {
        if let Some(copy) = self.work().backup_of(path) {
            self.files.set(&copy, View::Real { path: path.to_owned(), is_copy: false });
            self.draft.backups.retain(|backup| backup.original != path);
            self.trace.claims.retain(|claim| !copy.starts_with(&claim.0));
            self.trace.mark(&copy, Mark::HoldsWork);
        }
    }
}
