//! Brings a worktree's work into the person's checkout, whole or not at all.
//!
//! The checkout only ever sees a fast-forward, to a commit that was made beforehand.

use kingsentry_pipeline::Home as GuardHome;
use kingsentry_protocol::Merge;

use super::preview::Preview;
use super::{Workspace, WorkspaceError, is_ancestor, message, repository_of, submodules, tip_of};

const FAST_FORWARD: [&str; 5] =
    ["merge", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-stat"];

impl Workspace {
    pub(crate) fn merge(&mut self, guard: &GuardHome) -> Result<Merge, WorkspaceError> {
        let origin = repository_of(self.origin())?;
        let worktree = self.worktree().ok_or(WorkspaceError::InPlace)?.clone().following_rename(&origin)?;
        let own = worktree.git();
        if own.is_some() {
            self.commit(guard, None)?;
        }
        let Some(tip) = tip_of(&origin, &worktree.branch)? else { return Ok(Merge::NothingToMerge) };
        let preview = Preview::of(&origin, &worktree, &tip)?;
        let target = preview.check(&origin, own.as_ref().unwrap_or(&origin), &worktree, &tip)?;
        let Some(summary) = preview.summary(&origin)? else { return Ok(Merge::NothingToMerge) };

        let (head, is_squash) = (preview.head.as_deref(), !preview.dropped.is_empty());
        let describe = |subject: &str, others: &[&str]| message::of_merge(&origin, subject, &tip, others);
        let commit = match head.filter(|_| !is_squash) {
            Some(head) if is_ancestor(&origin, head, &tip)? => tip.clone(),
            Some(head) => origin.commit(
                &preview.tree,
                &[head, &tip],
                &describe(&format!("Merge: {summary}"), &[head])?,
            )?,
            None => {
                let others: Vec<_> =
                    head.into_iter().chain(preview.dropped.iter().map(String::as_str)).collect();
                origin.commit(&preview.tree, head.as_slice(), &describe(&summary, &others)?)?
            }
        };
        if let Some(own) = &own {
            submodules::hand_over(own, origin.root(), &worktree.branch)?;
        }
        // The branch's own merge options could ask for a squash, a stash or a strategy's program.
        let origin = origin.setting(format!("branch.{target}.mergeOptions"), "");
        origin.text(&[&FAST_FORWARD[..], &[&commit]].concat())?;
        if is_squash {
            // Git cannot tell from the history that this work has arrived.
            self.update_worktree(|worktree| worktree.base = tip)?;
        }
        Ok(Merge::Merged { target, commit })
    }
}
