//! Refs, staged files and the stash, as git shows them.
//!
//! Git packs refs and rewrites its index whenever it likes, so in a repository that works these are
//! compared and restored through git, and not as files.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};

use kingsentry_git::{Git, GitError, records, split_once};

use super::Repository;
use crate::Result;

const STASH: &str = "refs/stash";
const SYMBOLIC: &[u8] = b"ref: ";
const REFLOG_MESSAGE: &str = "clawsentry undo";

/// One piece of a repository's state.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// By its full name, or `HEAD`.
    Ref(OsString),
    /// What the index has for a file, by its whole path.
    Staged(PathBuf),
    Stash,
}

/// Lines, and none where the part does not exist. A ref has its target, a staged file has
/// `MODE ID STAGE` for each side of a conflict, and the stash has `ID MESSAGE` from the oldest on.
pub(crate) type Value = Vec<Vec<u8>>;

pub(crate) type State = BTreeMap<Part, Value>;

/// A repository that git can work in.
pub(crate) struct Live {
    git: Git,
    top: PathBuf,
    is_sha256: bool,
    pub(crate) state: State,
    /// The branches that other worktrees have checked out.
    pub(crate) taken: BTreeSet<OsString>,
}

/// Whether git keeps some of the [`State`] of `repository` in this file or folder.
pub(crate) fn is_state_file(repository: &Repository, path: &Path) -> bool {
    [&repository.own, &repository.common].into_iter().any(|folder| {
        let first = path.strip_prefix(folder).ok().and_then(|relative| relative.iter().next()?.to_str());
        first.is_some_and(|name| {
            ["HEAD", "index", "packed-refs", "refs", "logs", "reftable"].contains(&name)
                || name.starts_with("sharedindex.")
        })
    })
}

pub(super) fn read(git: &Git, repository: &Repository) -> Result<State, GitError> {
    let mut state = State::new();
    // Asking for each target's type makes git fail if the objects are gone.
    let refs =
        git.run(&["for-each-ref", "--format=%(objecttype)%00%(refname)%00%(objectname)%00%(symref)"], &[])?;
    for line in refs.split(|&byte| byte == b'\n') {
        let mut fields = records(line).skip(1);
        let Some((name, id)) = fields.next().zip(fields.next()) else { continue };
        let target = fields.next().map_or_else(|| id.to_vec(), |other| [SYMBOLIC, other].concat());
        state.insert(Part::Ref(OsStr::from_bytes(name).into()), vec![target]);
    }
    let head = match git.run(&["symbolic-ref", "--quiet", "HEAD"], &[]) {
        Ok(branch) => [SYMBOLIC, &branch].concat(),
        Err(_) => git.run(&["rev-parse", "--verify", "HEAD"], &[])?,
    };
    state.insert(Part::Ref("HEAD".into()), vec![head.trim_ascii_end().to_vec()]);
    if state.remove(&Part::Ref(STASH.into())).is_some() {
        let log = git.run(&["log", "--walk-reflogs", "-z", "--format=%H %gs", STASH, "--"], &[])?;
        let mut entries: Value = records(&log).map(<[u8]>::to_vec).collect();
        entries.reverse();
        state.insert(Part::Stash, entries);
    }
    let index = git.run(&["ls-files", "--stage", "-z"], &[])?;
    for (entry, path) in records(&index).filter_map(|record| split_once(record, b'\t')) {
        state
            .entry(Part::Staged(repository.top.join(OsStr::from_bytes(path))))
            .or_default()
            .push(entry.to_vec());
    }
    Ok(state)
}

/// The commit that the `HEAD` of `head` names among `refs`. `None` on a branch without commits.
pub(crate) fn head_commit<'a>(head: &'a State, refs: &'a State) -> Option<&'a Vec<u8>> {
    let target = head.get(&Part::Ref("HEAD".into()))?.first()?;
    match target.strip_prefix(SYMBOLIC) {
        Some(branch) => refs.get(&Part::Ref(OsStr::from_bytes(branch).into()))?.first(),
        None => Some(target),
    }
}

fn is_current_branch(state: &State, name: &OsStr) -> bool {
    state.get(&Part::Ref("HEAD".into())) == Some(&vec![[SYMBOLIC, name.as_bytes()].concat()])
}

impl Live {
    /// `None` if the repository is gone, or too broken for git.
    pub(crate) fn open(repository: &Repository) -> Option<Self> {
        let present = Repository::at(&repository.top).filter(|present| present.own == repository.own)?;
        let git = Git::open(&present.top).ok()?.with("GIT_DIR", &present.own);
        let state = read(&git, &present).ok()?;
        let branches =
            git.run(&["for-each-ref", "--format=%(refname) %(worktreepath)", "refs/heads"], &[]).ok()?;
        let taken = (branches.split(|&byte| byte == b'\n').filter_map(|line| split_once(line, b' ')))
            .map(|(name, checkout)| (OsStr::from_bytes(name).to_owned(), checkout))
            .filter(|(name, checkout)| !checkout.is_empty() && !is_current_branch(&state, name))
            .map(|(name, _)| name)
            .collect();
        Some(Self { git, top: present.top, is_sha256: present.is_sha256, state, taken })
    }

    /// Whether `part` is the index, `HEAD`, or the branch that `HEAD` names.
    pub(crate) fn is_checked_out(&self, part: &Part) -> bool {
        match part {
            Part::Ref(name) => name == "HEAD" || is_current_branch(&self.state, name),
            Part::Staged(_) => true,
            Part::Stash => false,
        }
    }

    /// Sets a ref or the stash.
    pub(crate) fn set(&self, part: &Part, value: &Value) -> Result<()> {
        let Part::Ref(name) = part else { return self.set_stash(value) };
        let (verb, target) = match value.first() {
            None => (["update-ref", "-d", "--no-deref"].as_slice(), None),
            Some(target) => match target.strip_prefix(SYMBOLIC) {
                Some(other) => (["symbolic-ref", "-m", REFLOG_MESSAGE].as_slice(), Some(other)),
                None => {
                    (["update-ref", "--no-deref", "-m", REFLOG_MESSAGE].as_slice(), Some(target.as_slice()))
                }
            },
        };
        let arguments =
            verb.iter().map(OsStr::new).chain([name.as_os_str()]).chain(target.map(OsStr::from_bytes));
        self.git.run(&arguments.collect::<Vec<_>>(), &[])?;
        Ok(())
    }

    /// Sets entries of the index, all in one step.
    pub(crate) fn stage<'a>(&self, files: impl Iterator<Item = (&'a Path, &'a Value)>) -> Result<()> {
        let removal = format!("0 {}", "0".repeat(if self.is_sha256 { 64 } else { 40 })).into_bytes();
        let mut input = Vec::new();
        for (path, entries) in files {
            let path = path.strip_prefix(&self.top).unwrap_or(path).as_os_str().as_bytes();
            let replaces_all = matches!(entries.as_slice(), [only] if only.ends_with(b" 0"));
            for entry in (!replaces_all).then_some(&removal).into_iter().chain(entries) {
                input.extend([entry, b"\t".as_slice(), path, b"\0"].concat());
            }
        }
        self.git.run(&["update-index", "-z", "--index-info"], &input)?;
        Ok(())
    }

    /// The stash is the log of one ref, and git can only add to the end of that. Entries are added
    /// before any is dropped, so a crash can leave one twice, but cannot lose one.
    fn set_stash(&self, entries: &Value) -> Result<()> {
        if entries.is_empty() {
            return Ok(self.git.run(&["update-ref", "-d", STASH], &[]).map(drop)?);
        }
        let present = self.state.get(&Part::Stash).map_or(&[][..], Vec::as_slice);
        let mut missing = entries.iter().peekable();
        let is_dropped: Vec<_> = present.iter().map(|entry| missing.next_if_eq(&entry).is_none()).collect();
        let length = present.len() + missing.len();
        for (id, message) in missing.filter_map(|entry| split_once(entry, b' ')) {
            let message = if message.is_empty() { REFLOG_MESSAGE.as_bytes() } else { message };
            let arguments =
                [b"update-ref".as_slice(), b"--create-reflog", b"-m", message, STASH.as_bytes(), id];
            self.git.run(&arguments.map(OsStr::from_bytes), &[])?;
        }
        // Git counts from the newest, so dropping the oldest first leaves the other numbers as they are.
        for (number, _) in (0..length).rev().zip(is_dropped).filter(|(_, is_dropped)| *is_dropped) {
            self.git.run(
                &["reflog", "delete", "--updateref", "--rewrite", &format!("{STASH}@{{{number}}}")],
                &[],
            )?;
        }
        Ok(())
    }
}
