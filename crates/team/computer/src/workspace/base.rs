//! Where a worktree's branch starts: a commit, a remote's branch, a pull request or another job's work.
//!
//! Only the person's own command fetches, so that a mistake or a missing login shows at once.

use std::path::PathBuf;

use kingsentry_git::{Git, GitError};
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{self as messages, Message, jobs as say};
use kingsentry_protocol::Start;
use kingsentry_scan::redact;

use super::{Repository, Workspace, WorkspaceError, Worktree, empty_tree};

/// Where GitHub and Gitea, and GitLab, keep the last commit of a pull request.
const PULL_REQUESTS: [&str; 2] = ["pull", "merge-requests"];
/// Below `refs/`, where they are kept here.
pub(super) const FETCHED: &str = "king-ai/pull/";

#[derive(Debug, Clone, Default)]
pub(crate) enum Base {
    #[default]
    Head,
    /// As it was resolved when the job was queued.
    Pinned { start: Start, name: Option<String> },
    /// As the person wrote it on another computer.
    Named(String),
    /// The state folder of the job that this one builds on.
    After(PathBuf),
}

impl Base {
    pub(super) fn resolve(&self, origin: &Git) -> Result<Start, WorkspaceError> {
        let start = match self {
            Self::Head => None,
            Self::Pinned { start, .. } => {
                let commit = commit_of(origin, &start.commit)?.ok_or_else(|| unknown(&start.commit))?;
                Some(Start { commit, ..start.clone() })
            }
            Self::Named(name) => Some(known_start(origin, name)?.ok_or_else(|| unknown(name))?),
            Self::After(_) => self.earlier(origin)?.map(|job| job.end(origin)).transpose()?.flatten(),
        };
        if let Some(start) = start {
            return Ok(start);
        }
        let commit = match origin.head_commit()? {
            Some(head) => head,
            None => origin.commit(&empty_tree(origin)?, &[], "Start with no files")?,
        };
        Ok(Start { commit, target: origin.branch()?, remote_branch: None })
    }

    /// The worktree of the job that this one builds on.
    pub(super) fn earlier(&self, origin: &Git) -> Result<Option<Worktree>, WorkspaceError> {
        let Self::After(state) = self else { return Ok(None) };
        let earlier = Workspace::find(state)?.and_then(|found| found.worktree().cloned());
        Ok(earlier.map(|earlier| earlier.following_rename(origin)).transpose()?)
    }

    pub(super) fn is_pull_request(&self) -> bool {
        let (Self::Pinned { name: Some(name), .. } | Self::Named(name)) = self else { return false };
        pull_request(name).is_some() || name.contains(FETCHED)
    }
}

impl Worktree {
    /// Where its work is now. After a merge, the person may be on another branch than the one that has it.
    fn end(&self, origin: &Git) -> Result<Option<Start>, GitError> {
        let (commit, remote_branch) = match self.tip(origin)? {
            Some(tip) => (Some(tip), self.start.clone()),
            None => (self.target_tip(origin)?, None),
        };
        Ok(commit.map(|commit| Start { commit, target: self.target.clone(), remote_branch }))
    }
}

impl Repository {
    /// What `base` means now, after fetching it if it is a remote's. Without one, the person's last commit,
    /// if they have any.
    pub fn resolve_base(
        &self,
        base: Option<&str>,
        warn: &mut impl FnMut(Message),
    ) -> Result<Option<Start>, WorkspaceError> {
        let git = &self.0;
        let Some(base) = base else { return Ok(known_start(git, "HEAD")?) };
        let remotes = remotes(git)?;
        let name = if let Some((project, number)) = pull_request(base) {
            fetch_pull_request(git, &remotes, base, project, number)?
        } else if let Some((remote, branch)) = remote_branch(git, &remotes, base)? {
            let name = format!("refs/remotes/{remote}/{branch}");
            if let Err(cause) = fetch(git, remote, &format!("refs/heads/{branch}"), &name) {
                if commit_of(git, &name)?.is_none() {
                    let has_named_remote = base != branch;
                    return Err(if has_named_remote { cannot_fetch(base, cause) } else { unknown(base) });
                }
                warn(say::as_last_fetched(base, cause));
            }
            name
        } else {
            base.to_owned()
        };
        known_start(git, &name)?.map(Some).ok_or_else(|| unknown(base))
    }
}

fn known_start(git: &Git, name: &str) -> Result<Option<Start>, GitError> {
    let Some(commit) = commit_of(git, name)? else { return Ok(None) };
    let full = git.ask(&["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name])?;
    let remote_branch =
        full.and_then(|full| Some(full.strip_prefix("refs/remotes/")?.split_once('/')?.1.to_owned()));
    Ok(Some(Start { commit, target: git.branch()?, remote_branch }))
}

fn commit_of(git: &Git, name: &str) -> Result<Option<String>, GitError> {
    let found =
        git.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])?;
    // For `^main` it answers with a commit to leave out.
    Ok(found.filter(|commit| commit.bytes().all(|byte| byte.is_ascii_hexdigit())))
}

/// A fork's pull requests are at `upstream`, so that comes first, and then `origin`.
fn remotes(git: &Git) -> Result<Vec<String>, GitError> {
    let mut remotes: Vec<_> = git.text(&["remote"])?.lines().map(str::to_owned).collect();
    remotes.sort_by_key(|remote| (remote != "upstream", remote != "origin"));
    Ok(remotes)
}

/// The remote and its branch, for `REMOTE/BRANCH` and for a name that is nothing here.
fn remote_branch<'a>(
    git: &Git,
    remotes: &'a [String],
    base: &'a str,
) -> Result<Option<(&'a str, &'a str)>, GitError> {
    let named = remotes
        .iter()
        .find_map(|remote| Some((remote.as_str(), base.strip_prefix(remote)?.strip_prefix('/')?)));
    let usual = remotes.iter().min_by_key(|remote| *remote != "origin").map(|remote| (remote.as_str(), base));
    let found = if named.is_some() || commit_of(git, base)?.is_some() { named } else { usual };
    // `origin/HEAD` and `origin/main~2` are revisions, which no remote has under that name.
    let Some((remote, branch)) = found.filter(|(_, branch)| *branch != "HEAD") else { return Ok(None) };
    Ok(git.ask(&["check-ref-format", &format!("refs/heads/{branch}")])?.map(|_| (remote, branch)))
}

/// The project's path, if `base` is an address, and the number.
fn pull_request(base: &str) -> Option<(Option<&str>, u32)> {
    if let Some(number) = ["#", "!", "pr/"].iter().find_map(|mark| base.strip_prefix(mark)?.parse().ok()) {
        return Some((None, number));
    }
    let (_, path) = base.split_once("://")?.1.split_once('/')?;
    let (project, rest) =
        ["/pull/", "/pulls/", "/-/merge_requests/"].iter().find_map(|mark| path.split_once(mark))?;
    Some((Some(project), rest.split(['/', '#', '?']).next()?.parse().ok()?))
}

/// Returns the name under which it is kept.
fn fetch_pull_request(
    git: &Git,
    remotes: &[String],
    base: &str,
    project: Option<&str>,
    number: u32,
) -> Result<String, WorkspaceError> {
    let is_of_project = |remote: &&String| {
        let address =
            git.text(&["config", &format!("remote.{remote}.url")]).unwrap_or_default().to_lowercase();
        let address = address.trim_end_matches('/').trim_end_matches(".git");
        project.is_none_or(|path| {
            address.strip_suffix(&path.to_lowercase()).is_some_and(|rest| rest.ends_with(['/', ':']))
        })
    };
    let remote =
        remotes.iter().find(is_of_project).ok_or_else(|| WorkspaceError::Refused(say::no_remote(base)))?;
    let name = format!("refs/{FETCHED}{number}");
    let [first, second] = PULL_REQUESTS.map(|kind| format!("refs/{kind}/{number}/head"));
    let fetched =
        fetch(git, remote, &first, &name).or_else(|cause| fetch(git, remote, &second, &name).or(Err(cause)));
    fetched.map(|()| name).map_err(|cause| cannot_fetch(base, cause))
}

/// The error has no password from a remote's address.
fn fetch(git: &Git, remote: &str, theirs: &str, ours: &str) -> Result<(), Message> {
    let fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
    let refspec = format!("+{theirs}:{ours}");
    let fetched =
        online(git, remote).and_then(|git| Ok(git.text(&[&fetch[..], &["--", remote, &refspec]].concat())?));
    fetched.map(drop).map_err(|error| match error {
        WorkspaceError::Git(GitError::Failed { message, .. }) => verbatim(redact(&message)),
        error => Message::in_each(|language| error.render(language)),
    })
}

/// A git that may reach `remote`, unless the repository's settings could take the person's login elsewhere.
pub(super) fn online(git: &Git, remote: &str) -> Result<Git, WorkspaceError> {
    git.online(remote)?.map_err(|key| WorkspaceError::Refused(messages::review::unsafe_setting(key)))
}

fn cannot_fetch(base: &str, cause: Message) -> WorkspaceError {
    WorkspaceError::Refused(say::fetch_failed(base, cause))
}

fn unknown(base: &str) -> WorkspaceError {
    WorkspaceError::Refused(say::unknown_base(base))
}
