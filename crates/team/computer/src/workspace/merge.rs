//! Brings a worktree's work into the person's checkout, whole or not at all.
//!
//! The checkout only ever sees a fast-forward, to a commit that was made beforehand.

use kingsentry_messages::review as say;
use kingsentry_pipeline::Home as GuardHome;
use kingsentry_protocol::{DiffSize, Merge};

use super::preview::Preview;
use super::{Workspace, WorkspaceError, diff, is_ancestor, message, repository_of, submodules};

const FAST_FORWARD: [&str; 5] =
    ["merge", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-stat"];

impl Workspace {
    pub(crate) fn merge(&mut self, guard: &GuardHome) -> Result<Merge, WorkspaceError> {
        let origin = repository_of(self.origin())?;
        let (worktree, tip) = self.commit_for_landing(guard, &origin)?;
        let (own, Some(tip)) = (worktree.git(), tip) else { return Ok(Merge::NothingToMerge) };
        let preview = Preview::of(&origin, &worktree, &tip)?;
        // Only this job's changes would arrive, without those that they need and were checked with.
        if let Some(earlier) = worktree.after.as_ref().filter(|_| preview.dropped.contains(&worktree.base))
            && is_ancestor(&origin, &worktree.base, &format!("refs/heads/{earlier}"))?
        {
            return Err(WorkspaceError::Refused(say::earlier_job_first(earlier)));
        }
        let target = preview.check(&origin, own.as_ref().unwrap_or(&origin), &worktree, &tip)?;
        let Some(summary) = preview.summary(&origin)? else { return Ok(Merge::NothingToMerge) };

        let is_checked = worktree.is_checked_at(&origin, &tip)?;
        let size = DiffSize::of(&diff::listing(&origin, &preview.from, &preview.tree)?);
        let (head, is_squash) = (preview.head.as_deref(), preview.unwanted().next().is_some());
        let describe = |subject: &str, others: &[&str]| message::of_merge(&origin, subject, &tip, others);
        let commit = match head.filter(|_| !is_squash) {
            Some(head) if is_ancestor(&origin, head, &tip)? => tip.clone(),
            Some(head) => origin.commit(
                &preview.tree,
                &[head, &tip],
                &describe(&format!("Merge: {summary}"), &[head])?,
            )?,
            None => {
                let others: Vec<_> = head.into_iter().chain(preview.unwanted()).collect();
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
        Ok(Merge::Merged { target, commit, size: Some(size), clean_up: None, is_checked })
    }
}
