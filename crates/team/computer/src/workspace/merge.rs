//! Brings a worktree's work into the person's checkout, whole or not at all.
//!
//! The merge is worked out in git's object store. The checkout only ever sees a fast-forward.

use std::collections::HashSet;
use std::path::PathBuf;

use kingsentry_git::{self as git, Git, GitError};

use super::{Mode, Workspace, WorkspaceError, Worktree};

const MAX_NAMED_FILES: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Merged {
    pub commit: String,
    pub into: String,
}

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("this conversation works in your own folder, so there is no branch to merge")]
    InPlace,
    #[error("there is nothing to merge")]
    Nothing,
    #[error("your checkout is not on a branch with a commit; check one out, then merge again")]
    NoBranch,
    #[error(
        "your checkout is on {now}, but this conversation began on {then}; switch back, then merge again"
    )]
    OtherBranch { now: String, then: String },
    #[error("you have uncommitted edits in {}, which the branch changes too; commit them, then merge again", list(.0))]
    Edited(Vec<PathBuf>),
    #[error("the branch conflicts with {into} in {}; ask an agent to merge {into} into its branch", list(.files))]
    Conflict { into: String, files: Vec<PathBuf> },
    #[error("{} needs a filter that this repository's settings name; merge {branch} with git yourself", list(.files))]
    Filtered { branch: String, files: Vec<PathBuf> },
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Workspace(#[from] WorkspaceError),
}

impl MergeError {
    /// Those that are in the way.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            Self::Edited(files) | Self::Conflict { files, .. } | Self::Filtered { files, .. } => files,
            _ => &[],
        }
    }
}

impl Workspace {
    pub fn merge(&mut self, title: &str) -> Result<Merged, MergeError> {
        let worktree = self.worktree().ok_or(MergeError::InPlace)?.clone();
        if worktree.root.exists() {
            self.commit(title)?;
        }
        let git = self.origin_git()?;
        let (into, head) = git.branch()?.zip(git.head_commit()?).ok_or(MergeError::NoBranch)?;
        if let Some(then) = worktree.target.clone().filter(|then| *then != into)
            && git.ask(&["show-ref", "--verify", &format!("refs/heads/{then}")])?.is_some()
        {
            return Err(MergeError::OtherBranch { now: into, then });
        }
        let tip = git.text(&["rev-parse", "--verify", &format!("refs/heads/{}", worktree.branch)])?;

        let (tree, conflicts) = merge_trees(&git, &worktree, &head, &tip)?;
        let mut touched = git.changed_between(&head, &tree)?;
        touched.extend(conflicts.iter().cloned());
        check_untouched(&git, &touched)?;
        if !conflicts.is_empty() {
            return Err(MergeError::Conflict { into, files: conflicts });
        }
        if touched.is_empty() {
            return Err(MergeError::Nothing);
        }
        check_unfiltered(&git, &worktree, &touched)?;

        let commit = if worktree.carries_edits {
            // The branch's history holds edits that the person has not chosen to commit.
            git.commit(&tree, &[&head], title)?
        } else if is_ancestor(&git, &head, &tip)? {
            tip.clone()
        } else {
            git.commit(&tree, &[&head, &tip], &format!("Merge {}\n\n{title}", worktree.branch))?
        };
        // The branch's own merge options could ask for a squash, a stash or a strategy's program.
        git.setting(format!("branch.{into}.mergeOptions"), "").text(&[
            "merge",
            "--ff-only",
            "--no-autostash",
            "--no-overwrite-ignore",
            "--no-stat",
            &commit,
        ])?;
        self.record.mode = Mode::Worktree(Worktree { base: tip, ..worktree });
        self.save().map_err(WorkspaceError::from)?;
        Ok(Merged { commit, into })
    }
}

/// The merged tree, and the files that conflict in it.
fn merge_trees(
    git: &Git,
    worktree: &Worktree,
    head: &str,
    tip: &str,
) -> Result<(String, Vec<PathBuf>), GitError> {
    let mut arguments = vec!["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages"];
    let base;
    if worktree.carries_edits {
        // Once the branch has taken in the person's newer commits, those count as common ground too.
        let common = git.ask(&["merge-base", head, tip])?;
        base = match common {
            Some(common) if !is_ancestor(git, &common, &worktree.base)? => {
                let joined = ["merge-tree", "--write-tree", "-z", "--no-messages", &common, &worktree.base];
                let joined = git.attempt(&joined, &[])?;
                match git::split_paths(&joined.stdout).first().filter(|_| joined.status.success()) {
                    Some(tree) => git.commit(&tree.to_string_lossy(), &[], "Common ground")?,
                    None => common,
                }
            }
            _ => worktree.base.clone(),
        };
        arguments.extend(["--merge-base", &base]);
    }
    arguments.extend([head, tip]);
    let output = git.attempt(&arguments, &[])?;
    let mut fields = git::split_paths(&output.stdout).into_iter();
    match (output.status.code(), fields.next()) {
        (Some(0 | 1), Some(tree)) => Ok((tree.to_string_lossy().into_owned(), fields.collect())),
        _ => Err(git::failure(&arguments, &output)),
    }
}

fn is_ancestor(git: &Git, older: &str, newer: &str) -> Result<bool, GitError> {
    Ok(git.ask(&["merge-base", "--is-ancestor", older, newer])?.is_some())
}

/// Git would refuse as well, but with advice to stash.
fn check_untouched(git: &Git, touched: &[PathBuf]) -> Result<(), MergeError> {
    let touched: HashSet<_> = touched.iter().collect();
    let mut edited = git.paths(&["ls-files", "-zmo", "--exclude-standard"])?;
    edited.extend(git.paths(&["diff-index", "-z", "--cached", "--name-only", "HEAD"])?);
    edited.retain(|path| touched.contains(path));
    edited.sort();
    edited.dedup();
    if edited.is_empty() { Ok(()) } else { Err(MergeError::Edited(edited)) }
}

/// Without its filter such a file would arrive in its stored form, which may be encrypted.
fn check_unfiltered(git: &Git, worktree: &Worktree, touched: &[PathBuf]) -> Result<(), MergeError> {
    if git.disabled_filters().is_empty() {
        return Ok(());
    }
    let answer = git.run(&["check-attr", "-z", "--stdin", "filter"], &git::join_paths("", touched))?;
    let is_disabled =
        |name: &PathBuf| git.disabled_filters().iter().any(|filter| name.as_os_str() == *filter);
    let fields = git::split_paths(&answer);
    let (entries, _) = fields.as_chunks();
    let files: Vec<_> =
        entries.iter().filter(|[_, _, name]| is_disabled(name)).map(|[path, ..]| path.clone()).collect();
    if files.is_empty() {
        Ok(())
    } else {
        Err(MergeError::Filtered { branch: worktree.branch.clone(), files })
    }
}

pub(crate) fn list(files: &[PathBuf]) -> String {
    let names: Vec<_> = files.iter().take(MAX_NAMED_FILES).map(|file| file.to_string_lossy()).collect();
    match files.len().saturating_sub(MAX_NAMED_FILES) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}
