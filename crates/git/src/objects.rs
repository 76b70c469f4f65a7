//! Reads and makes trees and commits, and leaves the checkout's index and branches as they are.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Git, GitError};

impl Git {
    /// A git that works on a copy of the index, which lasts as long as the folder that comes with it.
    pub fn with_copied_index(&self) -> Result<(TempDir, Self), GitError> {
        let scratch = tempfile::tempdir()?;
        let index = scratch.path().join("index");
        copy_index(&self.path_of("index")?, &index)?;
        Ok((scratch, self.with("GIT_INDEX_FILE", index)))
    }

    pub fn head_commit(&self) -> Result<Option<String>, GitError> {
        self.ask(&["rev-parse", "--quiet", "--verify", "HEAD"])
    }

    /// `None` while the head is detached.
    pub fn branch(&self) -> Result<Option<String>, GitError> {
        self.ask(&["branch", "--show-current"]).map(|name| name.filter(|name| !name.is_empty()))
    }

    pub fn tree_of(&self, commit: &str) -> Result<String, GitError> {
        self.text(&["rev-parse", "--verify", &format!("{commit}^{{tree}}")])
    }

    /// Makes a commit and moves no branch. It is the person's, if git knows who they are.
    pub fn commit(&self, tree: &str, parents: &[&str], message: &str) -> Result<String, GitError> {
        let mut git = self.clone();
        if self.ask(&["var", "GIT_COMMITTER_IDENT"])?.is_none() {
            for (name, email) in
                [("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL"), ("GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL")]
            {
                git = git.with(name, "KingSentry").with(email, "kingsentry@localhost");
            }
        }
        let mut arguments = vec!["commit-tree", "--no-gpg-sign", tree];
        arguments.extend(parents.iter().flat_map(|parent| ["-p", parent]));
        let commit = git.run(&arguments, format!("{}\n", message.replace('\0', "").trim()).as_bytes())?;
        Ok(String::from_utf8_lossy(&commit).trim().to_owned())
    }

    pub fn changed_between(&self, from: &str, to: &str) -> Result<Vec<PathBuf>, GitError> {
        self.paths(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to])
    }
}

/// Git compares the index's time with those of the files, to see which entries it may trust.
fn copy_index(from: &Path, to: &Path) -> io::Result<()> {
    let time = match from.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        index => index?.modified()?,
    };
    fs::copy(from, to)?;
    File::options().write(true).open(to)?.set_modified(time)
}
