//! What git says about the files of a checkout, and making a tree of them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt as _;
use std::path::PathBuf;

use kingsentry_git::{Git, GitError, join_paths, records, split_paths};
use kingsentry_protocol::LeftOutReason;

/// Untracked files above this size are data, not work. Code hosts refuse them too.
pub(super) const MAX_NEW_FILE_BYTES: u64 = 100 << 20;

pub(super) type LeftOutFiles = BTreeMap<PathBuf, LeftOutReason>;

/// A line of `git status`.
pub(super) struct Entry {
    pub(super) path: PathBuf,
    /// The letters for the index and for the file. See git-status(1).
    code: [u8; 2],
}

impl Entry {
    pub(super) fn is_untracked(&self) -> bool {
        self.code == *b"??"
    }

    pub(super) fn is_staged(&self) -> bool {
        !matches!(self.code, [b' ' | b'?', _])
    }

    /// Whether the file differs from what the index has.
    pub(super) fn is_unstaged(&self) -> bool {
        !matches!(self.code, [_, b' '])
    }

    /// Such a file may still be there, as after `git rm --cached`.
    pub(super) fn is_removed(&self) -> bool {
        self.code == *b"D "
    }

    pub(super) fn is_unmerged(&self) -> bool {
        self.code.contains(&b'U') || matches!(&self.code, b"AA" | b"DD")
    }

    /// Whether both sides of a merge have the file, so that git has marked their conflict in it.
    pub(super) fn is_on_both_sides(&self) -> bool {
        matches!(&self.code, b"UU" | b"AA")
    }
}

/// Every new and changed file. Git is kept out of submodules, whose settings could name programs.
pub(super) fn entries(git: &Git) -> Result<Vec<Entry>, GitError> {
    read(git, &["-uall", "--ignore-submodules=all"])
}

/// What has changed, with a new folder as one path.
pub(super) fn changed(git: &Git) -> Result<Vec<PathBuf>, GitError> {
    Ok(read(git, &["-unormal", "--ignore-submodules=dirty"])?.into_iter().map(|entry| entry.path).collect())
}

fn read(git: &Git, options: &[&str]) -> Result<Vec<Entry>, GitError> {
    let listing = git.run(&[&["status", "--porcelain", "-z", "--no-renames"], options].concat(), &[])?;
    let entry = |line: &[u8]| match line {
        [index, file, b' ', path @ ..] => {
            Some(Entry { path: OsStr::from_bytes(path).into(), code: [*index, *file] })
        }
        _ => None,
    };
    Ok(records(&listing).filter_map(entry).collect())
}

pub(super) fn paths(entries: &[Entry], is_wanted: impl Fn(&Entry) -> bool) -> Vec<PathBuf> {
    entries.iter().filter(|entry| is_wanted(entry)).map(|entry| entry.path.clone()).collect()
}

/// The files that the daemon puts in no tree.
pub(super) fn unstorable(git: &Git, entries: &[Entry]) -> Result<LeftOutFiles, GitError> {
    let with_reason = |path: PathBuf| match git.root().join(&path).symlink_metadata() {
        // A folder in git's list of new files is another repository.
        Ok(file) if file.is_dir() => Some((path, LeftOutReason::Repository)),
        Ok(file) if file.len() > MAX_NEW_FILE_BYTES => Some((path, LeftOutReason::TooLarge)),
        _ => None,
    };
    let new = paths(entries, Entry::is_untracked).into_iter().filter_map(with_reason);
    let filtered = filtered(git, &paths(entries, Entry::is_unstaged))?;
    Ok(new.chain(filtered.into_iter().map(|path| (path, LeftOutReason::Filtered))).collect())
}

/// Stages all but `left_out`, and returns the index's tree. `git add` would run git in each submodule.
pub(super) fn write_tree(git: &Git, entries: &[Entry], left_out: &LeftOutFiles) -> Result<String, GitError> {
    let unstaged = paths(entries, |entry| entry.is_unstaged() && !left_out.contains_key(&entry.path));
    git.run(
        &["update-index", "--add", "--remove", "--replace", "-z", "--stdin"],
        &join_paths("", &unstaged),
    )?;
    git.text(&["write-tree"])
}

/// Those of `paths` that the checkout's rules ignore.
pub(super) fn ignored(git: &Git, paths: &[PathBuf]) -> Result<Vec<PathBuf>, GitError> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    Ok(split_paths(&git.attempt(&["check-ignore", "-z", "--stdin"], &join_paths("./", paths))?.stdout)
        .into_iter()
        .map(|path| path.components().skip(1).collect())
        .collect())
}

/// The value of the attribute `name` for each of `paths`.
pub(super) fn attribute(
    git: &Git,
    name: &str,
    paths: &[PathBuf],
) -> Result<Vec<(PathBuf, String)>, GitError> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let answer = git.run(&["check-attr", "-z", "--stdin", name], &join_paths("", paths))?;
    let fields: Vec<_> = answer.split(|byte| *byte == 0).map(OsStr::from_bytes).collect();
    let (entries, _) = fields.as_chunks();
    Ok(entries.iter().map(|[path, _, value]| (path.into(), value.to_string_lossy().into_owned())).collect())
}

/// Those of `paths` that need a filter which the daemon does not run. It may be one that encrypts.
pub(super) fn filtered(git: &Git, paths: &[PathBuf]) -> Result<Vec<PathBuf>, GitError> {
    if git.disabled_filters().is_empty() {
        return Ok(Vec::new());
    }
    let is_disabled = |name: &str| git.disabled_filters().iter().any(|filter| filter == name);
    let filters = attribute(git, "filter", paths)?.into_iter();
    Ok(filters.filter(|(_, name)| is_disabled(name)).map(|(path, _)| path).collect())
}

/// The text of `path` in a commit or tree. `None` if it has no such file.
pub(super) fn text_in(git: &Git, tree: &str, path: &OsStr) -> Result<Option<String>, GitError> {
    let name: OsString = [tree.as_ref(), ":".as_ref(), path].into_iter().collect();
    git.ask(&["cat-file".as_ref(), "blob".as_ref(), name.as_os_str()])
}

/// Gives `paths` the index entries that they have in `commit`.
pub(super) fn reset(git: &Git, commit: &str, paths: &[PathBuf]) -> Result<(), GitError> {
    if !paths.is_empty() {
        let command = ["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", commit];
        git.run(&command, &join_paths(":(literal)", paths))?;
    }
    Ok(())
}
