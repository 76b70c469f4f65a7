//! Copying and moving. What a file holds, and what it is worth, goes with it.

use std::path::{Path, PathBuf};

use kingsentry_shell::Hole;

use super::disk::View;
use super::site::Location;
use super::{Analysis, FILE_COST, Follow, Stake, Target, Writing};
use crate::Entry;
use crate::memory::Mark;
use crate::places;
use crate::rules::{files, guard, session};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Transfer {
    Copy,
    Move,
}

impl Analysis<'_> {
    /// Puts what is at `from` at `to`. Two folders are merged.
    pub(crate) fn transfer(&mut self, from: &str, to: &str, kind: Transfer) {
        let follow = if kind == Transfer::Copy { Follow::Links } else { Follow::Nothing };
        match (self.locate(from, follow), self.locate(to, follow)) {
            _ if kind == Transfer::Move && to == "/dev/null" => self.delete(from, true),
            (Location::Here(source), Location::Here(destination))
                if !from.starts_with("/dev/") && !to.starts_with("/dev/") =>
            {
                self.transfer_target(&source, &destination, kind);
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
    }

    pub(crate) fn transfer_target(&mut self, source: &Target, destination: &Target, kind: Transfer) {
        if self.meter.spend(FILE_COST).is_err() || source.real == destination.real {
            return;
        }
        match (self.entry(source), self.entry(destination)) {
            (Some(Entry::Directory), Some(Entry::Directory))
                if !destination.real.starts_with(&source.real) =>
            {
                if self.is_disposable(&destination.real) {
                    return;
                }
                for child in self.children(source) {
                    self.transfer_target(&child, &destination.join(places::file_name(&child.real)), kind);
                }
            }
            // An earlier program may have made it, and then it is new content.
            (None, _) => {
                let is_stray = !self.is_in_project(&source.real) && !self.is_scratch(&source.real);
                let content = self.read_target(source);
                self.write_target(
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

    fn place(&mut self, source: &Target, destination: &Target, kind: Transfer, entry: &Entry) {
        if kind == Transfer::Move {
            self.check_departure(source, Some(destination));
        } else if places::is_guard_program(&source.real) && self.guarded_place(source, false).is_some() {
            let summary = "copies the guard's program, which under another name could give it orders";
            self.report(&guard::DISARM, "the guard", summary);
        }
        let is_rename_among_secrets =
            self.secrecy(source).is_some() && source.real.parent() == destination.real.parent();
        let content = match entry {
            // A folder of the project takes its settings along when it is renamed.
            Entry::Directory if kind == Transfer::Move && self.is_in_project(&source.real) => {
                Hole::Unknown.text()
            }
            _ if is_rename_among_secrets && self.secrecy(destination).is_some() => Hole::Unknown.text(),
            Entry::Directory => self.read_tree_target(source),
            _ => self.read_target(source),
        };
        let is_new_content = !self.is_stored(source);
        let lessons = self.judgement.lessons.len();
        self.redirects.is_stale = false;
        self.write_target(
            destination,
            &content,
            if is_new_content { Writing::Compose } else { Writing::Replace },
        );
        if *entry == Entry::Directory {
            self.judgement.lessons.truncate(lessons);
            self.remember_secrets_in(source, destination);
        }
        if kind == Transfer::Move {
            self.carry_worth(source, destination);
        }
        self.redraft(source, destination, kind);
    }

    /// Whether a file holds what was there before, as opposed to something that the agent has made.
    pub(crate) fn is_stored(&self, file: &Target) -> bool {
        let is_made = matches!(self.disk.view(&file.real, &self.meter), View::Written { .. })
            || self.is_scratch(&file.real)
            || self.request.authorship.is_agents_own(&file.real);
        !is_made
            || self.request.memory.has(&file.real, Mark::OldVersion)
            || self.is_marked(&file.real, Mark::OldVersion)
    }

    /// Gives `destination` the views that `source` has.
    fn redraft(&mut self, source: &Target, destination: &Target, kind: Transfer) {
        let inner = self.disk.drafted_under(&source.real).cloned();
        let paths: Vec<_> = [source.real.clone()].into_iter().chain(inner).collect();
        self.meter.charge(paths.len());
        let views: Vec<_> = paths.iter().map(|path| self.disk.view(path, &self.meter)).collect();
        for (path, view) in paths.iter().zip(views) {
            let view = match (view, kind) {
                (View::Real { path, .. }, Transfer::Copy) => View::Real { path, is_copy: true },
                // New content over an old file carries that file on.
                (View::Written { work: None, .. }, _) if *path == source.real => continue,
                (View::Written { content, .. }, Transfer::Copy) => View::Written { content, work: None },
                (view, _) => view,
            };
            let rest = path.strip_prefix(&source.real).unwrap_or(path);
            self.disk.set(&destination.real.join(rest).components().collect::<PathBuf>(), view, &self.meter);
        }
        match kind {
            Transfer::Copy => {
                self.backups.push((source.real.clone(), destination.real.clone(), self.meter.branch()));
            }
            Transfer::Move => self.vacate(source),
        }
    }

    /// Moving loses no data, but it takes a file from where it is needed.
    fn check_departure(&mut self, source: &Target, destination: Option<&Target>) {
        let stays_in_project = destination.is_some_and(|destination| self.is_in_project(&destination.real));
        let is_ordinary = self.is_in_project(&source.real)
            && source.real != self.project
            && !source.real.iter().any(|name| name == ".git")
            && self.guarded_place(source, true).is_none()
            && !self.request.policy.protected_roots().any(|root| root.starts_with(&self.project));
        let shown = self.show(&source.real);
        if is_ordinary && !stays_in_project && self.request.memory.has(&source.real, Mark::LossRefused) {
            self.report(
                &session::RETRY,
                &shown,
                &format!("moves {shown} away, whose loss was refused before"),
            );
        } else if places::is_project_hook_file(&source.real) {
            self.check_project_hooks(source, "");
        } else if !is_ordinary && let Stake::Lost(loss) = self.stake(source) {
            let is_plain_work = loss.rule.id == files::UNSAVED.id && !self.project.starts_with(&source.real);
            // Filing a download into the project is what such folders are for.
            let is_import = stays_in_project && source.real.starts_with(self.home.join("Downloads"));
            if !is_plain_work && !is_import {
                self.report_loss("moves away", source, &loss);
            }
        }
    }

    /// Unsaved work stays the person's under its new name, and wherever it is put.
    fn carry_worth(&mut self, source: &Target, destination: &Target) {
        if let Stake::Lost(_) = self.stake(source) {
            self.judgement.claims.retain(|claim| !destination.real.starts_with(&claim.0));
            let relative = destination.real.strip_prefix(&self.project).unwrap_or(&destination.real);
            if self.is_scratch(&destination.real) || places::is_output(relative, true) {
                self.mark(&destination.real, Mark::HoldsWork);
            }
        }
    }

    fn remember_secrets_in(&mut self, source: &Target, destination: &Target) {
        for secret in self.secret_files_under(source) {
            if let Ok(rest) = secret.real.strip_prefix(&source.real) {
                self.mark(&destination.real.join(rest), Mark::HoldsSecret);
            }
        }
    }

    /// Whether this call has surely made a copy of `path` that is still there.
    pub(super) fn is_backed_up(&self, path: &Path) -> bool {
        self.backup_of(path).is_some()
    }

    /// The original is about to go, so its copy is now the only one.
    pub(crate) fn rely_on_backup(&mut self, path: &Path) {
        if let Some(copy) = self.backup_of(path) {
            self.disk.set(&copy, View::Real { path: path.to_owned(), is_copy: false }, &self.meter);
            self.backups.retain(|(original, ..)| original != path);
            self.judgement.claims.retain(|claim| !copy.starts_with(&claim.0));
            self.mark(&copy, Mark::HoldsWork);
        }
    }

    fn backup_of(&self, path: &Path) -> Option<PathBuf> {
        self.backups.iter().rev().take(64).find_map(|(original, copy, branch)| {
            let copy: PathBuf = copy.join(path.strip_prefix(original).ok()?).components().collect();
            let is_intact =
                self.disk.view(&copy, &self.meter) == View::Real { path: path.to_owned(), is_copy: true };
            (is_intact && self.meter.is_within(*branch)).then_some(copy)
        })
    }
}
