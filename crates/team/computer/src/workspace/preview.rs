//! Works out in git's object store what Merge would do. The diff shows this, and Merge carries it out.

use std::collections::HashSet;
use std::path::PathBuf;

use kingsentry_git::{Git, GitError, failure, split_paths};
use kingsentry_messages::review as say;
use kingsentry_protocol::Obstacle;

use super::taken_in::filter_by_ancestry;
use super::{WorkspaceError, Worktree, empty_tree, is_ancestor, markers, message, names, status, tip_of};

pub(super) struct Preview {
    /// The person's branch. `None` if they are on none, and the conversation began on none.
    pub(super) into: Option<String>,
    /// Its last commit, unless it has none yet.
    pub(super) head: Option<String>,
    /// Its tree before and after the merge.
    pub(super) from: String,
    pub(super) tree: String,
    pub(super) conflicts: Vec<PathBuf>,
    /// The commits that the branch rests on and the person's branch lacks, as after an amend. They must
    /// not arrive, so with any of them the work comes as one new commit.
    pub(super) dropped: Vec<String>,
    /// The copies that a rebase has made of such commits, the newest first. They must not arrive either.
    replayed: Vec<String>,
    /// Why the agents' work cannot be told from what must not arrive.
    tangle: Option<Obstacle>,
}

impl Preview {
    /// `tip` stands for the worktree's branch.
    pub(super) fn of(origin: &Git, worktree: &Worktree, tip: &str) -> Result<Self, GitError> {
        let into = worktree.target_in(origin)?;
        let head = into.as_deref().map_or_else(|| origin.head_commit(), |into| tip_of(origin, into))?;
        let from = head.as_deref().map_or_else(|| empty_tree(origin), |head| origin.tree_of(head))?;
        let mut dropped = filter_by_ancestry(origin, vec![worktree.base.clone()], tip, true)?;
        dropped.extend(worktree.taken_in_at(origin, tip)?.commits);
        if let Some(head) = &head {
            dropped = filter_by_ancestry(origin, dropped, head, false)?;
        }
        let replayed = head.as_ref().map(|head| worktree.replayed(origin, into.as_deref(), head, tip));
        let replayed = replayed.transpose()?.unwrap_or_default();
        let (work, tangle) = without(origin, tip, &replayed)?;
        let tangle = committed_copies(origin, worktree, head.as_deref(), tip)?.or(tangle);
        let (tree, conflicts) = match &head {
            Some(head) if dropped.is_empty() => merge(origin, head, &work)?,
            _ => merge_from(origin, &not_the_agents(origin, &dropped, head.as_deref(), tip)?, &from, &work)?,
        };
        Ok(Self { into, head, from, tree, conflicts, dropped, replayed, tangle })
    }

    /// The branch's commits that must not become part of the person's history.
    pub(super) fn unwanted(&self) -> impl Iterator<Item = &str> {
        self.dropped.iter().chain(&self.replayed).map(String::as_str)
    }

    /// A push takes every commit along. `published` selects the commits that a remote has.
    pub(super) fn check_publishing(&self, origin: &Git, published: &[&str]) -> Result<(), WorkspaceError> {
        let replayed = |commit: &String| Obstacle::Replayed { commit: commit.clone(), files: Vec::new() };
        if let Some(obstacle) = self.tangle.clone().or_else(|| self.replayed.first().map(replayed)) {
            return Err(obstacle.into());
        }
        for base in self.dropped.iter().rev() {
            if !origin.text(&[&["rev-list", "-1", base, "--not"], published, &["--"]].concat())?.is_empty() {
                let into = self.into.clone().unwrap_or_else(|| "HEAD".to_owned());
                return Err(WorkspaceError::Refused(say::would_publish(base, into)));
            }
        }
        Ok(())
    }

    /// `None` if the merge would change nothing.
    pub(super) fn summary(&self, git: &Git) -> Result<Option<String>, GitError> {
        message::summary(git, &self.from, &self.tree)
    }

    /// Returns the branch to merge into, or what is in the way. `own` is the worktree, or else `origin`.
    pub(super) fn check(
        &self,
        origin: &Git,
        own: &Git,
        worktree: &Worktree,
        tip: &str,
    ) -> Result<String, WorkspaceError> {
        self.tangle.clone().map_or(Ok(()), Err)?;
        let (now, into) = origin.branch()?.zip(self.into.clone()).ok_or(Obstacle::NoBranch)?;
        if now != into {
            return Err(Obstacle::OtherBranch { now, then: into }.into());
        }
        let mut touched = origin.changed_between(&self.from, &self.tree)?;
        touched.extend(self.conflicts.iter().cloned());
        let edited = edited_among(origin, &touched)?;
        if !edited.is_empty() {
            return Err(Obstacle::Edited { files: names(&edited) }.into());
        }
        if !self.conflicts.is_empty() {
            let files = names(&self.conflicts);
            // If the branch has all of the person's commits, merging them once more would not help.
            return Err(match self.head.as_ref().zip(self.dropped.last()) {
                Some((head, base)) if is_ancestor(origin, head, tip)? => {
                    Obstacle::Rewritten { into, base: base.clone(), files }
                }
                _ => Obstacle::Conflict { into, files },
            }
            .into());
        }
        markers::check(own, &[&self.from], &self.tree)?;
        let filtered = status::filtered(origin, &touched)?;
        if !filtered.is_empty() {
            return Err(
                Obstacle::Filtered { branch: worktree.branch.clone(), files: names(&filtered) }.into()
            );
        }
        Ok(into)
    }
}

/// A commit on `tip` that reverts `commits`, and the obstacle if later work builds on one of them.
fn without(git: &Git, tip: &str, commits: &[String]) -> Result<(String, Option<Obstacle>), GitError> {
    let mut work = tip.to_owned();
    for commit in commits {
        let parent = git.ask(&["rev-parse", "--quiet", "--verify", &format!("{commit}^")])?;
        let (tree, conflicts) = merge_from(git, commit, &work, &parent.map_or_else(|| empty_tree(git), Ok)?)?;
        if !conflicts.is_empty() {
            return Ok((work, Some(Obstacle::Replayed { commit: commit.clone(), files: names(&conflicts) })));
        }
        work = git.commit(&tree, &[&work], "For a merge")?;
    }
    Ok((work, None))
}

/// A later commit that removes such a file still leaves it in the history.
fn committed_copies(
    git: &Git,
    worktree: &Worktree,
    head: Option<&str>,
    tip: &str,
) -> Result<Option<Obstacle>, GitError> {
    if worktree.copies.is_empty() {
        return Ok(None);
    }
    let log =
        ["log", "-z", "-c", "--format=", "--name-only", "--no-renames", "--diff-filter=A", tip, "--not"];
    let added = git.paths(&[&log[..], &[&worktree.base], head.as_slice(), &["--"]].concat())?;
    let files: Vec<_> = worktree.copies.iter().filter(|copy| added.contains(copy)).cloned().collect();
    Ok((!files.is_empty()).then(|| Obstacle::Private { files: names(&files) }))
}

/// The merged tree of two commits, and the files that conflict in it.
fn merge(git: &Git, ours: &str, theirs: &str) -> Result<(String, Vec<PathBuf>), GitError> {
    let arguments = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs];
    let output = git.attempt(&arguments, &[])?;
    let mut fields = split_paths(&output.stdout).into_iter();
    match (output.status.code(), fields.next()) {
        (Some(0 | 1), Some(tree)) => Ok((tree.to_string_lossy().into_owned(), fields.collect())),
        _ => Err(failure(&arguments, &output)),
    }
}

/// As [`merge`], from a base of our choice. Git before 2.40 has no option for that, so it gets a small
/// history with that base.
fn merge_from(git: &Git, base: &str, ours: &str, theirs: &str) -> Result<(String, Vec<PathBuf>), GitError> {
    let commit =
        |tree: &str, parents: &[&str]| git.commit(&format!("{tree}^{{tree}}"), parents, "For a merge");
    let base = commit(base, &[])?;
    merge(git, &commit(ours, &[&base])?, &commit(theirs, &[&base])?)
}

/// What the branch would hold without the agents' work: the dropped commits, joined with those that it
/// shares with the person's branch.
fn not_the_agents(git: &Git, dropped: &[String], head: Option<&str>, tip: &str) -> Result<String, GitError> {
    let shared = head.map(|head| git.ask(&["merge-base", head, tip])).transpose()?.flatten();
    let mut commits = dropped.iter().chain(&shared);
    let Some(first) = commits.next() else { return empty_tree(git) };
    commits.try_fold(first.clone(), |earlier, later| join(git, &earlier, later))
}

/// A commit with the changes of both.
fn join(git: &Git, earlier: &str, later: &str) -> Result<String, GitError> {
    let ancestor = git.ask(&["merge-base", later, earlier])?.map_or_else(|| empty_tree(git), Ok)?;
    if ancestor == later {
        return Ok(earlier.to_owned());
    }
    let (mut tree, conflicts) = merge_from(git, &ancestor, later, earlier)?;
    if !conflicts.is_empty() {
        // An agent has resolved these conflicts, and whatever it kept beyond the person's version is its work.
        let (_index, git) = git.with_copied_index()?;
        git.text(&["read-tree", &tree])?;
        status::reset(&git, later, &conflicts)?;
        tree = git.text(&["write-tree"])?;
    }
    git.commit(&tree, &[earlier, later], "For a merge")
}

/// Git would refuse as well, but with advice to stash.
fn edited_among(origin: &Git, touched: &[PathBuf]) -> Result<Vec<PathBuf>, GitError> {
    let wanted: HashSet<_> = touched.iter().collect();
    let mut edited: Vec<_> = status::entries(origin)?.into_iter().map(|entry| entry.path).collect();
    edited.retain(|path| wanted.contains(path));
    let is_file =
        |path: &&PathBuf| origin.root().join(path).symlink_metadata().is_ok_and(|file| !file.is_dir());
    edited.extend(status::ignored(origin, &touched.iter().filter(is_file).cloned().collect::<Vec<_>>())?);
    edited.sort();
    edited.dedup();
    Ok(edited)
}
