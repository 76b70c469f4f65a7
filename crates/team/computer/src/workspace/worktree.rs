//! A conversation's worktree: making it, and getting it back when someone has removed or renamed a part.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use kingsentry_git::{Git, GitError};
use kingsentry_messages::{Message, workspace as say};
use kingsentry_protocol::Start;
use serde::{Deserialize, Serialize};

use super::preview::Preview;
use super::publish::Published;
use super::put_away::PutAway;
use super::taken_in::TakenIn;
use super::{
    Checkout, Plan, Repository, Workspace, WorkspaceError, WorktreePlan, list, repository_of, status,
    submodules, tip_of,
};

/// The first with `merge-tree --write-tree`.
const OLDEST_GIT: [u32; 2] = [2, 38];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Worktree {
    pub(super) root: PathBuf,
    /// The offered folder's counterpart, which may be below the root.
    pub(super) folder: PathBuf,
    pub(super) branch: String,
    /// The branch that the person was on.
    pub(super) target: Option<String>,
    /// The commit up to which there is nothing to merge.
    pub(super) base: String,
    /// The remote's branch that it started from, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) start: Option<String>,
    /// Whether it started from a pull request, or from a job that did.
    #[serde(default)]
    pub(super) is_foreign: bool,
    /// The branch of the job whose unmerged work it started from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) after: Option<String>,
    #[serde(default)]
    pub(super) taken_in: TakenIn,
    /// Whether the branch begins with a commit of the person's unfinished edits, as those of 0.2.0 may.
    #[serde(default)]
    pub(super) carries_edits: bool,
    pub(super) is_set_up: bool,
    /// The files that the set-up command changed, each with a digest of how it left them.
    #[serde(default)]
    pub(super) set_up_files: BTreeMap<String, String>,
    /// Those of them that changed during a check, when the person may have been editing too.
    #[serde(default)]
    pub(super) check_files: BTreeSet<String>,
    /// The tree of the work on which the last check began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) checked_tree: Option<String>,
    /// The person's untracked files that were copied in.
    #[serde(default)]
    pub(super) copies: BTreeSet<PathBuf>,
    #[serde(default)]
    pub(super) published: Published,
    #[serde(default)]
    pub(super) put_away: Option<PutAway>,
}

impl Worktree {
    pub(super) fn open(
        known: Option<Self>,
        plan: &Plan,
        wanted: &WorktreePlan,
        warn: &mut impl FnMut(Message),
    ) -> Result<Self, WorkspaceError> {
        let origin = repository_of(&plan.folder)?;
        let mut worktree = match known.map(|known| known.following_rename(&origin)).transpose()? {
            Some(known) if known.git().is_some() => known,
            Some(known) if known.put_away.is_some() => known.bring_back(&origin, &plan.folder)?,
            Some(known) if tip_of(&origin, &known.branch)?.is_some() => {
                known.restore(&origin, &plan.folder, warn)?
            }
            known => {
                if let Some(Self { branch, .. }) = known {
                    warn(say::branch_gone(&branch));
                }
                Self::add(&origin, plan, wanted, warn)?
            }
        };
        fs::create_dir_all(&worktree.folder)?;
        let git = Git::open(&worktree.root)?;
        if worktree.carries_edits {
            warn(worktree.drop_carried_edits(&origin, &git)?);
        }
        submodules::fill(&git, origin.root(), warn)?;
        Ok(worktree)
    }

    pub(super) fn checkout(&self) -> Checkout {
        Checkout { path: self.root.clone(), branch: self.branch.clone() }
    }

    /// `None` if the folder is gone, or git no longer takes it for a worktree.
    pub(super) fn git(&self) -> Option<Git> {
        // The path of one that was put away may be another's by now.
        let git = Git::discover(&self.root).ok()?.filter(|_| self.put_away.is_none())?;
        (git.root() == self.root && git.head_commit().ok()?.is_some()).then_some(git)
    }

    /// Whether the last check ran on the files of `commit`.
    pub(super) fn is_checked_at(&self, origin: &Git, commit: &str) -> Result<bool, GitError> {
        self.checked_tree.as_ref().map_or(Ok(false), |tree| Ok(origin.tree_of(commit)? == *tree))
    }

    /// The last commit of its branch, while it has one.
    pub(super) fn tip(&self, origin: &Git) -> Result<Option<String>, GitError> {
        Ok(tip_of(origin, &self.branch)?.filter(|_| self.put_away.is_none()))
    }

    /// Follows a branch that has been renamed.
    pub(super) fn following_rename(mut self, origin: &Git) -> Result<Self, GitError> {
        if tip_of(origin, &self.branch)?.is_none()
            && let Some(git) = self.git()
            && let Some(branch) = git.branch()?.filter(|branch| Some(branch) != self.target.as_ref())
        {
            self.branch = branch;
        }
        Ok(self)
    }

    fn add(
        origin: &Git,
        plan: &Plan,
        wanted: &WorktreePlan,
        warn: &mut impl FnMut(Message),
    ) -> Result<Self, WorkspaceError> {
        check_version(&origin.text(&["version"])?)?;
        let Start { commit: mut base, target, remote_branch } = wanted.base.resolve(origin)?;
        let earlier = wanted.base.earlier(origin)?.filter(|earlier| earlier.put_away.is_none());
        let repository = Repository(origin.clone());
        let mut own = unused(origin, &wanted.path, &wanted.branch)?;
        if let Some(prepared) = free_prepared(&repository, plan, wanted)? {
            if let Some(start) = repository.take_over(&prepared, &own.branch, &base)? {
                (own.branch, base) = (prepared.branch, start);
            }
            own.path = prepared.path;
        } else {
            check_out(origin, &own.path, &["--no-track", "-b", &own.branch], &base)?;
        }
        let edited = status::changed(origin)?;
        if !edited.is_empty() && origin.head_commit()?.is_none_or(|head| head == base) {
            warn(say::without_edits(list(&edited)));
        }
        let root = own.path.canonicalize()?;
        Ok(Self {
            folder: counterpart(origin, &plan.folder, &root),
            root,
            branch: own.branch,
            target,
            start: remote_branch,
            is_foreign: wanted.base.is_pull_request() || earlier.as_ref().is_some_and(|job| job.is_foreign),
            after: earlier.and_then(|job| if job.base == base { job.after } else { Some(job.branch) }),
            base,
            taken_in: TakenIn::default(),
            carries_edits: false,
            is_set_up: false,
            set_up_files: BTreeMap::new(),
            check_files: BTreeSet::new(),
            checked_tree: None,
            copies: BTreeSet::new(),
            published: Published::default(),
            put_away: None,
        })
    }

    /// The branch holds all finished turns, so a worktree that someone removed can be had again.
    pub(super) fn restore(
        self,
        origin: &Git,
        folder: &Path,
        warn: &mut impl FnMut(Message),
    ) -> Result<Self, WorkspaceError> {
        let is_elsewhere = |other: &Checkout| other.branch == self.branch && other.path != self.root;
        let is_in_use = Repository(origin.clone()).checkouts()?.iter().any(is_elsewhere);
        // This removes only an empty folder.
        fs::remove_dir(&self.root).ok();
        let own = if is_in_use || self.root.exists() {
            let own = unused(origin, &self.root, &self.branch)?;
            check_out(origin, &own.path, &["--no-track", "-b", &own.branch], &self.branch)?;
            warn(say::replaced(&self.branch, own.path.display(), &own.branch));
            own
        } else {
            check_out(origin, &self.root, &[], &self.branch)?;
            self.checkout()
        };
        let (folder, set_up_files) = (counterpart(origin, folder, &own.path), BTreeMap::new());
        Ok(Self { root: own.path, folder, branch: own.branch, is_set_up: false, set_up_files, ..self })
    }

    /// Replaces the branch with one commit of what Merge would bring. Returns what to tell the person.
    fn drop_carried_edits(&mut self, origin: &Git, git: &Git) -> Result<Message, WorkspaceError> {
        let tip = git.text(&["rev-parse", "HEAD"])?;
        let preview = Preview::of(origin, self, &tip)?;
        let is_on_branch = git.branch()?.as_ref() == Some(&self.branch);
        if let Some(head) = preview.head.clone().filter(|_| is_on_branch && preview.conflicts.is_empty()) {
            let work = match preview.summary(origin)? {
                Some(summary) => origin.commit(&preview.tree, &[&head], &summary)?,
                None => head.clone(),
            };
            if git.ask(&["reset", "--quiet", "--keep", &work])?.is_some() {
                (self.base, self.carries_edits) = (head, false);
                return Ok(say::edits_dropped(&self.branch, &tip));
            }
        }
        Ok(say::edits_stay(&self.branch))
    }
}

/// Takes the answer of `git version`.
pub(super) fn check_version(answer: &str) -> Result<(), WorkspaceError> {
    let version = answer.split(' ').nth(2).unwrap_or_default();
    let numbers: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
    if numbers.as_slice() < OLDEST_GIT.as_slice() {
        return Err(WorkspaceError::OldGit(version.to_owned()));
    }
    Ok(())
}

/// `--force`, because git may still list a worktree whose folder was deleted by hand.
pub(super) fn check_out(origin: &Git, path: &Path, options: &[&str], start: &str) -> Result<(), GitError> {
    let command = ["worktree", "add", "--force"].iter().chain(options).map(OsStr::new);
    origin.text(&command.chain([path.as_os_str(), start.as_ref()]).collect::<Vec<_>>()).map(drop)
}

/// What an earlier home or an interrupted start left behind is someone's, and stays as it is.
pub(super) fn unused(origin: &Git, path: &Path, branch: &str) -> Result<Checkout, GitError> {
    let mut own = Checkout { path: path.to_owned(), branch: branch.to_owned() };
    for number in 2.. {
        if !own.path.exists() && tip_of(origin, &own.branch)?.is_none() {
            break;
        }
        own = Checkout {
            path: format!("{}-{number}", path.display()).into(),
            branch: format!("{branch}-{number}"),
        };
    }
    Ok(own)
}

/// Where the person's `folder` is in the worktree at `root`.
pub(super) fn counterpart(origin: &Git, folder: &Path, root: &Path) -> PathBuf {
    root.join(folder.strip_prefix(origin.root()).unwrap_or(Path::new(""))).components().collect()
}

/// The agent's prepared worktree, if it has one that no other conversation has taken.
fn free_prepared(
    repository: &Repository,
    plan: &Plan,
    wanted: &WorktreePlan,
) -> Result<Option<Checkout>, GitError> {
    let Some((agent, own_folder)) = &wanted.prepared else { return Ok(None) };
    let prepared = Checkout::for_agent(agent.as_str(), own_folder, repository);
    let is_there = prepared.path.symlink_metadata().is_ok_and(|entry| entry.is_dir())
        && repository.checkouts()?.contains(&prepared);
    let mut others =
        plan.state.parent().into_iter().flat_map(Workspace::all).filter_map(|other| other.checkout());
    Ok((is_there && others.all(|other| other.path != prepared.path)).then_some(prepared))
}
