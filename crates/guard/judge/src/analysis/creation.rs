//! Making folders, links and temporary files, and what of that becomes the agent's own.

use std::path::Path;

use kingsentry_shell::Hole;

use super::files::View;
use super::{Analysis, Follow, Resolved, Writing};
use crate::bytes::path_of;
use crate::{Claim, Entry, Operation, Safety, Stake};

impl Analysis<'_> {
    pub(super) fn make_directory(&mut self, path: &str) {
        let Some(folder) = self.files.resolve(path, Follow::Links) else { return };
        let is_missing = |folder: &&Path| self.files.disk.entry(folder, &self.files.meter).is_none();
        let missing: Vec<_> = folder.real.ancestors().take_while(is_missing).collect();
        for folder in missing.iter().rev() {
            self.files.set(folder, View::NewDirectory);
        }
        if let Some(&outermost) = missing.last() {
            self.claim_if_new(outermost);
            self.note_change(
                Operation::MakeFolder,
                &Resolved::at(outermost.into()),
                Stake::Safe(Safety::Absent),
            );
        }
    }

    pub(super) fn make_temporary(&mut self, template: &str, is_directory: bool) -> String {
        let path = format!("{}-new{}", template.trim_end_matches('X'), self.files.disk.changes_made());
        if let Some(file) = self.files.resolve(&path, Follow::Nothing) {
            let empty = View::Written { content: "".into(), work: None };
            self.files.set(&file.real, if is_directory { View::NewDirectory } else { empty });
        }
        path
    }

    pub(super) fn make_link(&mut self, link: &str, points_to: &str) {
        self.write(link, &Hole::Unknown.text(), Writing::Replace);
        if !Hole::any_in(points_to)
            && let Some(link) = self.files.resolve(link, Follow::Nothing)
        {
            self.files.set(&link.real, View::NewLink(path_of(points_to).into()));
        }
    }

    pub(super) fn mention(&mut self, path: &str) {
        let Some(file) = self.files.resolve(path, Follow::Nothing) else { return };
        self.note_read(&file.real);
        match self.files.disk.real_entry(&file.real) {
            None if file.real.parent().is_some_and(|folder| self.files.existed(folder)) => {
                self.claim_if_new(&file.real);
            }
            Some(Entry::File { .. }) if self.files.request.authorship.is_agents_own(&file.real) => {
                self.trace.claims.push(Claim(file.real));
            }
            _ => {}
        }
    }

    pub(super) fn claim_if_new(&mut self, path: &Path) {
        if !self.files.existed(path) && !self.files.is_scratch(path) {
            self.trace.claims.push(Claim(path.to_owned()));
        }
    }
}
