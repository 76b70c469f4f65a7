//! Submodules in a worktree. Each is a clone of the person's own copy, so nothing is downloaded.
//!
//! Git's own commands for submodules are not used: they run what a submodule's settings name.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};

use kingsentry_git::{Git, GitError, records};
use kingsentry_messages::{Message, workspace as say};

use super::status;

/// The mode of a submodule in the index.
const MODE: &[u8] = b"160000 ";

pub(super) struct Submodule {
    pub(super) path: PathBuf,
    /// What the index records for it.
    commit: String,
    /// `None` while its folder is empty.
    pub(super) git: Option<Git>,
}

pub(super) fn all(git: &Git) -> Result<Vec<Submodule>, GitError> {
    if !git.root().join(".gitmodules").exists() {
        return Ok(Vec::new());
    }
    let mut submodules = Vec::new();
    for line in records(&git.run(&["ls-files", "-z", "--stage"], &[])?) {
        let Some(line) = line.strip_prefix(MODE) else { continue };
        let mut fields = line.splitn(3, |byte| b" \t".contains(byte));
        let Some((commit, path)) = fields.next().zip(fields.nth(1)) else { continue };
        let path = PathBuf::from(OsStr::from_bytes(path));
        let (commit, git) = (String::from_utf8_lossy(commit).into_owned(), open(&git.root().join(&path))?);
        submodules.push(Submodule { path, commit, git });
    }
    Ok(submodules)
}

/// Checks out the empty submodules that the person has checked out in `origin`.
pub(super) fn fill(git: &Git, origin: &Path, warn: &mut impl FnMut(Message)) -> Result<(), GitError> {
    for Submodule { path, commit, .. } in all(git)? {
        let folder = git.root().join(&path);
        let is_empty =
            is_real(&folder) && fs::read_dir(&folder).is_ok_and(|mut inside| inside.next().is_none());
        if is_empty && let Some(source) = open(&origin.join(&path))? {
            match clone(&source, &folder, &commit) {
                Ok(clone) => fill(&clone, source.root(), warn)?,
                Err(error) => {
                    fs::remove_dir_all(folder.join(".git")).ok();
                    warn(say::submodule_empty(path.display(), &error));
                }
            }
        }
    }
    Ok(())
}

fn clone(source: &Git, folder: &Path, commit: &str) -> Result<Git, GitError> {
    let command = ["clone", "--quiet", "--no-checkout", "--origin=origin", "--"].map(OsStr::new);
    locally(source).text(&[&command[..], &[source.root().as_ref(), folder.as_ref()]].concat())?;
    let clone = Git::open(folder)?;
    clone.text(&["checkout", "--quiet", "--detach", commit])?;
    // An agent's push must not go to the person's own copy.
    match source.ask(&["config", "remote.origin.url"])? {
        Some(url) => clone.text(&["config", "remote.origin.url", &url])?,
        None => clone.text(&["config", "--unset", "remote.origin.url"])?,
    };
    Ok(clone)
}

/// Those with edits, or at another commit than the index has. Only an agent can say if that is meant:
/// a submodule also falls behind when a merge moves it.
pub(super) fn changed(git: &Git) -> Result<Vec<PathBuf>, GitError> {
    let mut found = Vec::new();
    for Submodule { path, commit, git } in all(git)? {
        if let Some(git) = git
            && (git.head_commit()? != Some(commit)
                || !status::changed(&git)?.is_empty()
                || !changed(&git)?.is_empty())
        {
            found.push(path);
        }
    }
    Ok(found)
}

/// Gives the person's submodules the commits that the worktree records and only its clones have. They
/// arrive on a branch named `branch`, and no file changes.
pub(super) fn hand_over(git: &Git, origin: &Path, branch: &str) -> Result<(), GitError> {
    for Submodule { path, commit, git } in all(git)? {
        let Some((clone, own)) = git.zip(open(&origin.join(path))?) else { continue };
        if !has(&own, &commit)? && has(&clone, &commit)? {
            let refspec = format!("+{commit}:refs/heads/{branch}");
            let fetch =
                ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--"];
            locally(&own)
                .text(&[&fetch.map(OsStr::new)[..], &[clone.root().as_ref(), refspec.as_ref()]].concat())?;
        }
        hand_over(&clone, own.root(), branch)?;
    }
    Ok(())
}

/// Whether `clone` has commits that are neither pushed nor in the person's copy at `origin`.
pub(super) fn has_own_commits(clone: &Git, origin: &Path) -> Result<bool, GitError> {
    let own = open(origin)?;
    for commit in clone.text(&["rev-list", "--all", "--not", "--remotes"])?.lines() {
        if !own.as_ref().map_or(Ok(false), |own| has(own, commit))? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has(git: &Git, commit: &str) -> Result<bool, GitError> {
    Ok(git.ask(&["cat-file", "-e", commit])?.is_some())
}

fn open(folder: &Path) -> Result<Option<Git>, GitError> {
    (is_real(folder) && folder.join(".git").exists()).then(|| Git::open(folder)).transpose()
}

/// A link could lead the daemon to any repository.
fn is_real(folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|real| real == folder)
}

/// Lets git copy objects between two folders.
fn locally(git: &Git) -> Git {
    git.with("GIT_ALLOW_PROTOCOL", "file")
}
