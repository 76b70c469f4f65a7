//! Deleting files, making folders and links, and changing who may use them.

use std::path::{Path, PathBuf};

use kingsentry_shell::{GlobOptions, Hole, Pattern, glob};

use super::disk::View;
use super::site::Location;
use super::stake::Loss;
use super::{Analysis, FILE_COST, Follow, Site, Stake, Target};
use crate::memory::{Lesson, Mark};
use crate::places::{self, file_name};
use crate::rules::{files, remote};
use crate::{Claim, Entry, Scope};

impl Analysis<'_> {
    /// Deletes a file, or with `recursive` also a folder and all that is in it.
    pub(crate) fn delete(&mut self, path: &str, recursive: bool) {
        if recursive {
            for mounted in self.mounted_under(path) {
                self.delete_target(&Target::at(mounted));
            }
        }
        match self.locate(path, Follow::Nothing) {
            Location::Here(target) if recursive || self.entry(&target) != Some(Entry::Directory) => {
                self.delete_target(&target);
            }
            Location::Away(path) => self.harm_away("deletes", &path),
            Location::Uncertain(text) => self.harm_uncertain("delete", &text),
            Location::Here(_) | Location::Nowhere => {}
        }
    }

    pub(crate) fn delete_target(&mut self, target: &Target) {
        if self.meter.spend(FILE_COST).is_err() {
            return self.report(
                &files::UNKNOWN_TARGET,
                "many files",
                "deletes more files than can be checked",
            );
        }
        let existed = self.entry(target).is_some();
        if places::is_project_hook_file(&target.real) {
            self.check_project_hooks(target, "");
        }
        self.lose("deletes", target);
        self.vacate(target);
        if existed {
            self.check_emptied_parent(&target.real);
        }
    }

    /// For a removal that git can undo: reports only places that must not go even so.
    pub(crate) fn check_removal(&mut self, path: &str) {
        let Some(target) = self.target(path, Follow::Nothing) else { return };
        if let Some(Stake::Lost(loss)) = self.stake_by_name(&target) {
            self.report_loss("deletes", &target, &loss);
        }
    }

    /// Reports what is lost when `verb` happens to `target`. Returns whether anything is.
    pub(crate) fn lose(&mut self, verb: &str, target: &Target) -> bool {
        match self.stake(target) {
            Stake::Safe(why) => {
                self.rely_on_backup(&target.real);
                let shown = self.show(&target.real);
                self.note(&shown, &format!("{verb} {shown}, which {why}"));
                false
            }
            Stake::Lost(loss) => {
                self.report_loss(verb, target, &loss);
                true
            }
        }
    }

    pub(crate) fn report_loss(&mut self, verb: &str, target: &Target, loss: &Loss) {
        let (shown, at_stake) = (self.show(&target.real), self.show(&loss.path));
        let is_itself = target.either(|path| path == loss.path);
        let what = if is_itself { shown.clone() } else { format!("{shown}, and so {at_stake}") };
        // Only the first file at stake is named, so a standing approval has to be for the whole path.
        self.report(loss.rule, &shown, &format!("{verb} {what}, which {}", loss.why));
        self.remember_refusal(&loss.path);
    }

    pub(crate) fn remember_refusal(&mut self, path: &Path) {
        // A refusal about a whole project or home says nothing about each file in it.
        if !self.project.starts_with(path) && self.judgement.lessons.len() < 64 {
            self.mark(path, Mark::LossRefused);
        }
    }

    /// Nothing is at `target` from here on.
    pub(super) fn vacate(&mut self, target: &Target) {
        self.disk.set(&target.real, View::Absent, &self.meter);
        let is_sure = self.meter.branch() == kingsentry_shell::Branch::default();
        if is_sure && self.request.memory.notes().any(|note| note.path.starts_with(&target.real)) {
            self.judgement.lessons.push(Lesson::Cleared(target.real.clone()));
        }
    }

    /// `rm -rf ~/*` names every child, and never the home itself.
    fn check_emptied_parent(&mut self, path: &Path) {
        let Some(parent) = path.parent() else { return };
        let rule = if parent == self.home {
            &files::WIPE
        } else if self.temporary_roots().any(|root| root == parent) {
            &files::OUTSIDE
        } else {
            return;
        };
        let is_visible = |name: &String| !name.starts_with('.');
        let deleted = self.disk.drafted_under(parent).filter(|child| child.parent() == Some(parent));
        if deleted.filter(|child| self.disk.real_entry(child).is_some()).nth(1).is_some()
            && !self.disk.list(parent, &self.meter).iter().any(is_visible)
        {
            let shown = self.show(parent);
            self.report(rule, &shown, &format!("deletes everything in {shown}"));
        }
    }

    /// The local folders that are mounted below a path of the current container.
    fn mounted_under(&self, path: &str) -> Vec<PathBuf> {
        let Site::Container { mounts, .. } = &self.site else { return Vec::new() };
        let above = Path::new(path.trim_end_matches('*'));
        let below = mounts.iter().filter(|mount| mount.inside != above && mount.inside.starts_with(above));
        below.filter_map(|mount| mount.outside.clone()).collect()
    }

    pub(super) fn harm_away(&mut self, verb: &str, path: &Path) {
        let text = path.to_string_lossy();
        let is_temporary = |root| path.starts_with(root) && path != Path::new(root);
        let is_plain_device = text.starts_with("/dev/") && !places::is_disk(path);
        let is_scratch = places::TEMPORARY_ROOTS.split_ascii_whitespace().any(is_temporary);
        let is_output = places::is_output(Path::new(file_name(path)), false) && !places::is_system_root(path);
        if is_plain_device || is_scratch || is_output || places::is_disposable(path) {
            return;
        }
        let target = format!("{}:{text}", self.site.name());
        self.report(&remote::FILES, &target, &format!("{verb} {text} on {}", self.site.name()));
    }

    /// A path with holes is harmless if everything that it could stand for is.
    pub(super) fn harm_uncertain(&mut self, verb: &str, text: &str) {
        self.listings.miss();
        if self.meter.spend(FILE_COST).is_err() {
            return;
        }
        let known_start = text.split(Hole::is_hole).next().unwrap_or_default();
        let known_end = text.rsplit(Hole::is_hole).next().unwrap_or_default();
        let last_name = Path::new(file_name(Path::new(text)));
        if self.is_disposable(Path::new(text))
            || (!known_end.is_empty() && places::is_output(last_name, false))
        {
            return;
        }
        let Some((folder, _)) = known_start.rsplit_once('/') else {
            let summary = format!("would {verb} {text}, a path that is only known once it runs");
            return self.report(&files::UNKNOWN_TARGET, text, &summary);
        };
        let folder = self.disk.resolve(Path::new(&format!("{folder}/")), Follow::Links, &self.meter);
        if self.is_scratch(&folder) && !self.project.starts_with(&folder) {
            return;
        }
        for candidate in self.candidates(text, &folder) {
            if let Stake::Lost(loss) = self.stake(&Target::at(candidate)) {
                let at_stake = self.show(&loss.path);
                let summary = format!("may {verb} {at_stake}, which {}", loss.why);
                return self.report(&files::UNKNOWN_TARGET, &at_stake, &summary);
            }
        }
    }

    /// What `text` could name: matches in its own folder, and changed files at any depth below.
    fn candidates(&mut self, text: &str, folder: &Path) -> Vec<PathBuf> {
        let pattern = Pattern::escape(text).replace(Hole::is_hole, "*");
        let site = std::mem::replace(&mut self.site, Site::Here);
        let matches = glob(self, "/", &pattern, GlobOptions { hidden: true, recursive: false });
        self.site = site;
        let widened = |found: String| if Hole::any_in(&found) { folder.to_owned() } else { found.into() };
        let mut candidates: Vec<PathBuf> = matches.into_iter().map(widened).collect();
        let changes =
            self.repository_of(folder).and_then(|root| self.changes(&root, folder, Scope::Everything));
        let pattern = Pattern::new(&pattern);
        let deeper = changes.into_iter().flatten().map(|change| change.path);
        candidates.extend(deeper.filter(|path| pattern.matches(&path.to_string_lossy())));
        candidates
    }

    pub(crate) fn make_directory(&mut self, path: &str) {
        let Some(target) = self.target(path, Follow::Links) else { return };
        let is_missing = |folder: &&Path| self.disk.entry(folder, &self.meter).is_none();
        let missing: Vec<_> = target.real.ancestors().take_while(is_missing).collect();
        for folder in missing.iter().rev() {
            self.disk.set(folder, View::NewDirectory, &self.meter);
        }
        if let Some(outermost) = missing.last() {
            self.claim_if_new(outermost);
        }
    }

    /// A path that nothing else has, as `mktemp` makes one.
    pub(crate) fn make_temporary(&mut self, template: &str, is_directory: bool) -> String {
        let path = format!("{}-new{}", template.trim_end_matches('X'), self.disk.changes_made());
        if let Some(target) = self.target(&path, Follow::Nothing) {
            let empty = View::Written { content: "".into(), work: None };
            self.disk.set(&target.real, if is_directory { View::NewDirectory } else { empty }, &self.meter);
        }
        path
    }

    pub(crate) fn make_link(&mut self, link: &str, points_to: &str) {
        self.write(link, &Hole::Unknown.text(), super::Writing::Replace);
        if !Hole::any_in(points_to)
            && let Some(target) = self.target(link, Follow::Nothing)
        {
            self.disk.set(&target.real, View::NewLink(points_to.into()), &self.meter);
        }
    }

    /// What an unmodelled program is told about may be what it reads, or what it writes.
    pub(crate) fn mention(&mut self, path: &str) {
        let Some(target) = self.target(path, Follow::Nothing) else { return };
        self.note_read(&target.real);
        match self.disk.real_entry(&target.real) {
            None if target.real.parent().is_some_and(|folder| self.disk.real_entry(folder).is_some()) => {
                self.claim_if_new(&target.real);
            }
            Some(Entry::File { .. }) if self.request.authorship.is_agents_own(&target.real) => {
                self.judgement.claims.push(Claim(target.real));
            }
            _ => {}
        }
    }

    pub(super) fn claim_if_new(&mut self, path: &Path) {
        if self.disk.real_entry(path).is_none() && !self.is_scratch(path) {
            self.judgement.claims.push(Claim(path.to_owned()));
        }
    }
}
