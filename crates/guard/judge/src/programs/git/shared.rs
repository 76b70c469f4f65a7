//! What an agent's worktree shares with the person's checkout: branches, settings and the stash.

use std::path::Path;

use super::Git;
use crate::analysis::Resolved;
use crate::{Fact, Scope};

impl<'a> Git<'_, '_, 'a> {
    /// The command changes something that all work trees of the repository have in common.
    pub(super) fn change_shared(&mut self) {
        if let Some(checkout) = self.persons_checkout() {
            self.call.note_fact(Fact::ChangeRepository { root: checkout.to_owned() });
        }
    }

    pub(super) fn change_branch(&mut self, name: &str) {
        let Some(root) = self.persons_checkout().and(self.root()) else { return };
        if self.has_branch(name) && self.original_branch(&root).as_deref() != Some(name) {
            self.change_shared();
        }
    }

    /// `git stash` in a clean worktree stashes nothing, so the `pop` after it takes the person's entry.
    pub(super) fn take_stash(&mut self, root: &Path, name: Option<&str>) {
        if self.persons_checkout().is_some() && !self.is_own_stash(root, name) {
            self.change_shared();
        }
    }

    fn is_own_stash(&self, root: &Path, name: Option<&str>) -> bool {
        let files = self.call.files();
        let has_edits = || files.changes(root, root, Scope::Tracked).is_some_and(|edits| !edits.is_empty());
        if name.is_none() && self.call.work().has_stashed(root) && has_edits() {
            return true;
        }
        let number = name.unwrap_or("0").trim_start_matches("stash@{").trim_end_matches('}');
        let (Ok(number), Some(branch)) = (number.parse(), self.original_branch(root)) else { return false };
        let log = files.peek_whole(&Resolved::at(files.common_git_folder(root).join("logs/refs/stash")));
        let is_made_here = |entry: &str| {
            ["WIP on", "On"].iter().any(|start| entry.contains(&format!("\t{start} {branch}: ")))
        };
        log.lines().nth_back(number).is_some_and(is_made_here)
            || files.references(root).is_some_and(|references| !references.has_stash)
    }

    /// The person's checkout, if the command runs in another work tree of its repository.
    fn persons_checkout(&self) -> Option<&'a Path> {
        let files = self.call.files();
        let checkout = files.persons_checkout()?;
        (files.common_git_folder(&self.root()?) == files.common_git_folder(checkout)).then_some(checkout)
    }
}
