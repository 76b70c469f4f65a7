//! A worktree that is made ahead of time for one agent, and that its next conversation takes over.

use std::path::{Path, PathBuf};

use kingsentry_files::private;
use kingsentry_git::{self as git, Git, GitError};

use super::removal::uncommitted;
use super::{BRANCHES, WorkspaceError, repository_of, tip_of};
use crate::home::real_path;

/// A git repository, from the person's checkout of it.
#[derive(Debug, Clone)]
pub struct Repository(pub(super) Git);

/// One of a repository's worktrees, as git lists it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    pub path: PathBuf,
    pub branch: String,
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self, WorkspaceError> {
        repository_of(folder).map(Self)
    }

    pub fn root(&self) -> &Path {
        self.0.root()
    }

    /// The edited and the untracked files, from its root.
    pub fn uncommitted(&self) -> Result<Vec<PathBuf>, GitError> {
        super::status::changed(&self.0)
    }

    /// Those that are on a branch, with their real paths.
    pub fn checkouts(&self) -> Result<Vec<Checkout>, GitError> {
        let (mut checkouts, mut path) = (Vec::new(), PathBuf::new());
        for line in git::split_paths(&self.0.run(&["worktree", "list", "--porcelain", "-z"], &[])?) {
            let line = line.to_string_lossy();
            if let Some(rest) = line.strip_prefix("worktree ") {
                path = rest.into();
            } else if let Some(branch) = line.strip_prefix("branch refs/heads/") {
                checkouts.push(Checkout { path: path.clone(), branch: branch.to_owned() });
            }
        }
        Ok(checkouts)
    }

    pub fn has_branch(&self, branch: &str) -> Result<bool, GitError> {
        Ok(tip_of(&self.0, branch)?.is_some())
    }

    /// Whether `tip` has commits that are on none of the person's own branches.
    pub(super) fn is_ahead(&self, tip: &str) -> Result<bool, GitError> {
        let [prepared, talks] =
            [Checkout::AGENT_BRANCHES, BRANCHES].map(|start| format!("--exclude={start}*"));
        Ok(!self.0.text(&["rev-list", "-1", tip, "--not", &prepared, &talks, "--branches", "--"])?.is_empty())
    }

    /// A branch that exists is checked out as it is. A new one starts at the person's last commit.
    pub fn add(&self, Checkout { path, branch }: &Checkout) -> Result<(), WorkspaceError> {
        path.parent().map(private::create_folder).transpose()?;
        let path = path.to_string_lossy();
        if self.has_branch(branch)? {
            self.0.text(&["worktree", "add", &path, branch])?;
        } else {
            self.0.text(&["worktree", "add", "--no-track", "-b", branch, &path, "HEAD"])?;
        }
        Ok(())
    }

    /// Moves a prepared worktree to a new `branch` at `base`, and keeps its dependencies and builds.
    /// One that holds work stays as it is, and the commit after which that work begins is returned.
    pub(super) fn take_over(
        &self,
        prepared: &Checkout,
        branch: &str,
        base: &str,
    ) -> Result<Option<String>, GitError> {
        let there = Git::open(&prepared.path)?;
        let tip = there.text(&["rev-parse", "HEAD"])?;
        let switch = ["checkout", "--quiet", "--no-overwrite-ignore", "--no-track", "-b", branch, base];
        if !self.is_ahead(&tip)? && uncommitted(&there)?.is_empty() && there.ask(&switch)?.is_some() {
            return Ok(None);
        }
        Ok(Some(self.0.ask(&["merge-base", "HEAD", &tip])?.unwrap_or(tip)))
    }
}

impl Checkout {
    pub const AGENT_BRANCHES: &str = "agent/";

    /// Where `agent`'s worktree of `repository` goes, in its own folder.
    pub fn for_agent(agent: &str, own_folder: &Path, repository: &Repository) -> Self {
        let name = repository.root().file_name().unwrap_or("repository".as_ref());
        Self { path: real_path(own_folder).join(name), branch: format!("{}{agent}", Self::AGENT_BRANCHES) }
    }
}
