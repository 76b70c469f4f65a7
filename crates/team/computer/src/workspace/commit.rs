//! Commits what a turn left in the worktree, except for what is not the agents' to commit.

use std::fs;
use std::path::PathBuf;

use kingsentry_git::{Git, GitError};
use kingsentry_pipeline::Home as GuardHome;
use kingsentry_protocol::{LeftOut, LeftOutReason, Obstacle};

use super::message::{self, CommitContext};
use super::secrets::{self, SecretFiles};
use super::status::{self, Entry, LeftOutFiles, paths};
use super::{Workspace, WorkspaceError, Worktree, markers, names, or_obstacle, repository_of, submodules};

/// Git keeps one of these folders while it is in the middle of a series of commits.
const SERIES: [&str; 3] = ["rebase-merge", "rebase-apply", "sequencer"];

/// The commit that would save the worktree as it is now.
pub(super) struct Pending {
    head: String,
    /// The further parents, if an agent has left a resolved merge to be concluded.
    merged: Vec<String>,
    tree: String,
    pub(super) left_out: Vec<LeftOut>,
}

impl Workspace {
    /// Returns the files that had to stay out. The person's own folder is never committed.
    pub(crate) fn commit(
        &mut self,
        guard: &GuardHome,
        turn: Option<&CommitContext>,
    ) -> Result<Vec<LeftOut>, WorkspaceError> {
        let Some(worktree) = self.worktree() else { return Ok(Vec::new()) };
        let origin = repository_of(self.origin())?;
        let worktree = worktree.clone().following_rename(&origin)?;
        let git = worktree.git().ok_or_else(|| WorkspaceError::Gone(worktree.root.clone()))?;
        let pending = Pending::of(&git, &worktree, &origin, &self.secret_files(guard))?;
        let commit = pending.commit(&git, turn)?;
        if commit != pending.head {
            git.text(&["update-ref", "-m", "king-ai: end of turn", "HEAD", &commit, &pending.head])?;
            git.text(&["reset", "--quiet", "--mixed"])?;
        }
        let taken_in = worktree.taken_in_at(&origin, &commit)?;
        if taken_in != worktree.taken_in {
            self.update_worktree(|worktree| worktree.taken_in = taken_in)?;
        }
        Ok(pending.left_out)
    }

    /// The tree that a commit would have now. `None` while something is in the way of one.
    pub(super) fn pending_tree(&self, guard: &GuardHome) -> Result<Option<String>, WorkspaceError> {
        let origin = repository_of(self.origin())?;
        let worktree = self.worktree().ok_or(WorkspaceError::InPlace)?.clone().following_rename(&origin)?;
        let pending = Pending::of(&Git::open(&worktree.root)?, &worktree, &origin, &self.secret_files(guard));
        Ok(or_obstacle(pending)?.ok().map(|pending| pending.tree))
    }

    /// Commits what the person or a failed turn has left. Returns the branch's last commit, if it has one.
    pub(super) fn commit_for_landing(
        &mut self,
        guard: &GuardHome,
        origin: &Git,
    ) -> Result<(Worktree, Option<String>), WorkspaceError> {
        let worktree = self.worktree().ok_or(WorkspaceError::InPlace)?.clone().following_rename(origin)?;
        if worktree.git().is_some() {
            self.commit(guard, None)?;
        }
        let tip = worktree.tip(origin)?;
        Ok((worktree, tip))
    }
}

impl Pending {
    /// Leaves the worktree's index and branch as they are.
    pub(super) fn of(
        git: &Git,
        worktree: &Worktree,
        origin: &Git,
        secret_files: &SecretFiles,
    ) -> Result<Self, WorkspaceError> {
        let (_index, git) = git.with_copied_index()?;
        let (entries, own_folder) = (status::entries(&git)?, git.path(&["rev-parse", "--absolute-git-dir"])?);
        let unresolved = unresolved(&git, &entries)?;
        if !unresolved.is_empty() || SERIES.iter().any(|folder| own_folder.join(folder).exists()) {
            return Err(Obstacle::Unfinished { files: names(&unresolved) }.into());
        }
        if git.branch()?.as_ref() != Some(&worktree.branch) {
            return Err(Obstacle::OffBranch { branch: worktree.branch.clone() }.into());
        }
        let head = git.text(&["rev-parse", "HEAD"])?;
        let merged = fs::read_to_string(own_folder.join("MERGE_HEAD")).unwrap_or_default();
        let merged: Vec<_> = merged.lines().map(str::to_owned).collect();
        let parents: Vec<_> = [&head].into_iter().chain(&merged).map(String::as_str).collect();

        let mut left_out = not_the_agents(&git, worktree, origin, &entries)?;
        let taken = paths(&entries, |entry| !entry.is_removed() && !left_out.contains_key(&entry.path));
        let secret = secrets::added(&git, secret_files, &parents, &taken)?;
        left_out.extend(secret.into_iter().map(|path| (path, LeftOutReason::Secret)));

        let staged = paths(&entries, |entry| entry.is_staged() && left_out.contains_key(&entry.path));
        if !merged.is_empty() && !staged.is_empty() {
            // Without these files the commit would undo what the other side did in them.
            return Err(Obstacle::Unfinished { files: names(&staged) }.into());
        }
        status::reset(&git, &head, &staged)?;
        let tree = status::write_tree(&git, &entries, &left_out)?;
        markers::check(&git, &parents, &tree)?;

        left_out.extend(submodules::changed(&git)?.into_iter().map(|path| (path, LeftOutReason::Submodule)));
        let shown = |(path, reason): (PathBuf, _)| LeftOut { path: secrets::mask_name(path), reason };
        Ok(Self { head, merged, tree, left_out: left_out.into_iter().map(shown).collect() })
    }

    /// Moves no branch. With nothing to save, this is the worktree's last commit.
    pub(super) fn commit(&self, git: &Git, turn: Option<&CommitContext>) -> Result<String, GitError> {
        let subject = if self.merged.is_empty() {
            message::summary(git, &self.head, &self.tree)?
        } else {
            Some(message::of_unconcluded_merge(git)?)
        };
        let Some(subject) = subject else { return Ok(self.head.clone()) };
        let parents: Vec<_> = [&self.head].into_iter().chain(&self.merged).map(String::as_str).collect();
        git.commit(&self.tree, &parents, &message::of_turn(&subject, turn))
    }
}

/// An agent may resolve a conflict by editing the file, without `git add`. Where git could not mark
/// the conflict, as in a binary or deleted file, only `git add` or `git rm` shows a decision.
fn unresolved(git: &Git, entries: &[Entry]) -> Result<Vec<PathBuf>, GitError> {
    let mut unresolved = paths(entries, |entry| entry.is_unmerged() && !entry.is_on_both_sides());
    for (path, size) in markers::sizes(git, &paths(entries, Entry::is_on_both_sides))? {
        let text = secrets::text_of(&git.root().join(&path));
        let ours = status::text_in(git, ":2", path.as_os_str())?;
        let is_edited = |text: &str| Some(text.trim_end_matches('\n')) != ours.as_deref();
        if !text.is_some_and(|text| is_edited(&text) && markers::count(&text, size) == 0) {
            unresolved.push(path);
        }
    }
    Ok(unresolved)
}

/// The files that stay out whatever is in them.
fn not_the_agents(
    git: &Git,
    worktree: &Worktree,
    origin: &Git,
    entries: &[Entry],
) -> Result<LeftOutFiles, GitError> {
    let mut left_out = status::unstorable(git, entries)?;
    // The worktree may have lost its ignore rules.
    let ignored = status::ignored(origin, &paths(entries, Entry::is_untracked))?;
    left_out.extend(ignored.into_iter().map(|path| (path, LeftOutReason::Ignored)));
    let from_set_up = paths(entries, |entry| !entry.is_staged() && worktree.is_from_set_up(entry, origin));
    left_out.extend(from_set_up.into_iter().map(|path| (path, LeftOutReason::SetUp)));
    Ok(left_out)
}
