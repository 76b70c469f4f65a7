//! Turns the files of a checkout into a git tree, and leaves its index as it is.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Git, GitError, join_paths, split_paths};

/// Untracked files above this size are data, not work. Code hosts refuse them too.
const MAX_NEW_FILE_BYTES: u64 = 100 << 20;

#[derive(Debug)]
pub struct Snapshot {
    pub tree: String,
    /// Files that are new or changed, and yet not in the tree.
    pub left_out: Vec<PathBuf>,
}

impl Git {
    /// What `origin` ignores stays out too, in case the checkout has lost its ignore rules.
    pub fn snapshot(&self, origin: Option<&Git>) -> Result<Snapshot, GitError> {
        let (_index, git) = self.with_copied_index()?;
        let new = git.paths(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        let mut left_out: Vec<_> =
            new.iter().filter(|path| !is_storable(&self.root().join(path))).cloned().collect();
        if let Some(origin) = origin.filter(|_| !new.is_empty()) {
            let ignored = origin.attempt(&["check-ignore", "-z", "--stdin"], &join_paths("", &new))?;
            left_out.extend(split_paths(&ignored.stdout));
        }
        // Such a filter may encrypt. Without it the file would be stored in the clear.
        for filter in self.disabled_filters() {
            let mut arguments = ["ls-files", "-zmo", "--exclude-standard", "--"].map(OsString::from).to_vec();
            arguments
                .push([":(attr:filter=".as_ref(), filter.as_os_str(), ")".as_ref()].into_iter().collect());
            left_out.extend(git.paths(&arguments)?);
        }
        left_out.sort();
        left_out.dedup();

        let pathspecs = [b".\0".to_vec(), join_paths(":(exclude,literal)", &left_out)].concat();
        git.run(&["add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"], &pathspecs)?;
        Ok(Snapshot { tree: git.text(&["write-tree"])?, left_out })
    }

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

/// A folder in git's list of new files is another repository.
fn is_storable(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| !file.is_dir() && file.len() <= MAX_NEW_FILE_BYTES)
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
