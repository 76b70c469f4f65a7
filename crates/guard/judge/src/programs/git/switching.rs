//! Which branch is checked out, by the time a command runs.

use std::path::Path;

use kingsentry_shell::Hole;

use super::Git;
use crate::analysis::{Doubt, Resolved, Switch};

impl Git<'_, '_, '_> {
    /// `new` is a branch that is made on the way, and `existing` the revision that is checked out.
    pub(super) fn switch_to(&mut self, new: Option<&str>, existing: Option<&str>) {
        if existing.is_some_and(|name| !matches!(name, "HEAD" | "@")) {
            self.leave_detached_head(None);
        }
        let (Some(root), Some(name)) = (self.root(), new.or(existing)) else { return };
        let branch = match name {
            "HEAD" | "@" => return,
            "-" | "@{-1}" => self.previous_branch(&root).unwrap_or_else(|| Hole::Unknown.text()),
            name => name.to_owned(),
        };
        let doubt = match (new, existing) {
            (Some(_), None) => Doubt::NewReference(root.clone(), branch.clone()),
            (None, _) => Doubt::Switch(root.clone(), branch.clone()),
            (Some(_), Some(_)) => Doubt::Always,
        };
        if new.is_some() && !self.call.args("").has("--orphan") {
            self.keep_branch(existing.unwrap_or("HEAD"), &branch, doubt.clone());
        }
        let (from, proof) = (self.current_branch(), self.proof(doubt));
        self.call.draft().switch(Switch { root, from, branch, proof });
    }

    /// The branch that is surely checked out.
    pub(super) fn current_branch(&self) -> Option<String> {
        let [branch] = self.possible_branches().try_into().ok()?;
        Some(branch).filter(|name| !Hole::any_in(name))
    }

    /// More than one where a switch of this call may have failed.
    pub(super) fn possible_branches(&self) -> Vec<String> {
        let Some(root) = self.root() else { return Vec::new() };
        let (mut branches, is_sure) = self.call.work().switched_to(&root);
        branches.extend(if is_sure { None } else { self.original_branch(&root) });
        branches.dedup();
        branches
    }

    /// Read from `HEAD` where it can be, which spares a run of git.
    pub(super) fn original_branch(&self, root: &Path) -> Option<String> {
        match self.head(root).trim().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid") {
            Some(name) => Some(name.to_owned()),
            None => self.call.files().references(root)?.current.clone(),
        }
    }

    pub(super) fn head(&self, root: &Path) -> String {
        let files = self.call.files();
        files.peek(&Resolved::at(files.git_folder(root).join("HEAD")))
    }

    fn previous_branch(&self, root: &Path) -> Option<String> {
        if let Some(switch) = self.call.work().latest_switch(root) {
            return switch.from.clone();
        }
        let files = self.call.files();
        let log = files.peek_whole(&Resolved::at(files.git_folder(root).join("logs/HEAD")));
        let (_, latest) = log.rsplit_once("\tcheckout: moving from ")?;
        Some(latest.split_once(" to ")?.0.to_owned())
    }
}
