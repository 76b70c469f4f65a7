//! Which of the person's commits a branch has taken in, so that Merge brings none back that they drop.

use kingsentry_git::{Git, GitError};
use serde::{Deserialize, Serialize};

use super::{Worktree, is_ancestor, tip_of};

/// Far more than a branch has in one turn.
const MAX_EARLIER_STATES: &str = "--max-count=200";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TakenIn {
    /// The oldest first. Each stands for its ancestors too.
    pub(super) commits: Vec<String>,
    /// The branch's last commit when this was worked out.
    as_of: Option<String>,
}

impl Worktree {
    /// Brings the record up to `tip`, which stands for the worktree's branch.
    pub(super) fn taken_in_at(&self, origin: &Git, tip: &str) -> Result<TakenIn, GitError> {
        let known = self.taken_in.as_of.as_ref().unwrap_or(&self.base);
        let mut commits = self.taken_in.commits.clone();
        if known != tip {
            for shared in self.shared_with_target(origin, tip)? {
                // The agents' own commits are shared too once they are merged, but they were known by then.
                if !is_ancestor(origin, &shared, known)? {
                    commits = filter_by_ancestry(origin, commits, &shared, false)?;
                    commits.push(shared);
                }
            }
            commits = filter_by_ancestry(origin, commits, tip, true)?;
        }
        Ok(TakenIn { commits, as_of: Some(tip.to_owned()) })
    }

    /// The last commits that `tip` shares with the person's branch, the oldest first. The reflog counts too,
    /// because the person may amend a commit before the turn that took it in has ended.
    fn shared_with_target(&self, origin: &Git, tip: &str) -> Result<Vec<String>, GitError> {
        let Some(target) = self.target_in(origin)? else { return Ok(Vec::new()) };
        let (earlier, target) = (earlier_states(origin, &target)?, format!("refs/heads/{target}"));
        let mut question = vec!["merge-base", "--all", tip, &target];
        question.extend(earlier.iter().map(String::as_str));
        Ok(origin.ask(&question)?.unwrap_or_default().lines().rev().map(str::to_owned).collect())
    }

    /// The branch that the conversation began on, or else the one that the person is on.
    pub(super) fn target_in(&self, origin: &Git) -> Result<Option<String>, GitError> {
        match &self.target {
            Some(target) if tip_of(origin, target)?.is_some() => Ok(Some(target.clone())),
            _ => origin.branch(),
        }
    }
}

/// The commits that `branch` has been at, as far as its reflog tells.
pub(super) fn earlier_states(git: &Git, branch: &str) -> Result<Vec<String>, GitError> {
    let states =
        git.ask(&["rev-list", "--walk-reflogs", MAX_EARLIER_STATES, &format!("refs/heads/{branch}"), "--"])?;
    Ok(states.unwrap_or_default().lines().map(str::to_owned).collect())
}

/// Those of `commits` that are in the history of `tip`, or those that are not.
pub(super) fn filter_by_ancestry(
    git: &Git,
    commits: Vec<String>,
    tip: &str,
    is_in_history: bool,
) -> Result<Vec<String>, GitError> {
    let mut kept = Vec::new();
    for commit in commits {
        if is_ancestor(git, &commit, tip)? == is_in_history {
            kept.push(commit);
        }
    }
    Ok(kept)
}
