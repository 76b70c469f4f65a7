//! Finds the copies that an agent's `git rebase` has made of commits which the person has dropped.
//!
//! A copy has another id, but keeps its author, time and subject, also through a conflict.

use std::collections::HashSet;

use kingsentry_git::{Git, GitError};

use super::Worktree;
use super::taken_in::earlier_states;

impl Worktree {
    /// Those on the way to `tip`, the newest first. `head` is the last commit of the person's branch `into`.
    pub(super) fn replayed(
        &self,
        origin: &Git,
        into: Option<&str>,
        head: &str,
        tip: &str,
    ) -> Result<Vec<String>, GitError> {
        let once_on = |branch: Option<&str>| {
            let mut states = branch.map(|name| earlier_states(origin, name)).transpose()?.unwrap_or_default();
            states.push(self.base.clone());
            // A rebase replaces what it copies, so a commit that is still on the branch has only look-alikes.
            commits(origin, &states, &[head, tip])
        };
        let mut dropped = once_on(into)?;
        if dropped.is_empty() {
            return Ok(Vec::new());
        }
        // A commit that the branch never had is one that an agent has picked on purpose.
        let had: HashSet<_> = once_on(Some(&self.branch))?.into_iter().collect();
        dropped.retain(|commit| had.contains(commit));
        let marks: HashSet<_> = dropped.into_iter().map(|(_, mark)| mark).collect();
        let own = commits(origin, &[tip.to_owned()], &[head, &self.base])?.into_iter();
        Ok(own.filter(|(_, mark)| marks.contains(mark)).map(|(id, _)| id).collect())
    }
}

/// The id of each commit that `tips` have and `others` lack, and what a copy of it keeps.
fn commits(git: &Git, tips: &[String], others: &[&str]) -> Result<Vec<(String, String)>, GitError> {
    let mut question = vec!["rev-list", "--topo-order", "--no-merges", "--no-commit-header"];
    question.extend(["--format=%H %at %ae %s"].into_iter().chain(tips.iter().map(String::as_str)));
    question.extend([&["--not"], others, &["--"]].concat());
    let listing = git.text(&question)?;
    Ok(listing
        .lines()
        .filter_map(|line| line.split_once(' '))
        .map(|(id, mark)| (id.into(), mark.into()))
        .collect())
}
