//! Pushes a worktree's branch, and opens a pull request for it.

use std::time::{Duration, Instant};

use kingsentry_engines::Environment;
use kingsentry_git::{Git, is_folder};
use kingsentry_messages::review as say;
use kingsentry_pipeline::Home as GuardHome;
use kingsentry_protocol::{PullRequest, PullRequestOptions, Reviewed};
use kingsentry_scan::redact;
use serde::{Deserialize, Serialize};

use super::base::{FETCHED, online};
use super::forge::{Forges, Proposal};
use super::preview::Preview;
use super::{Workspace, WorkspaceError, Worktree, markers, message, repository_of};

/// With the forge's time, less than the server waits.
const PUSH_TIME: Duration = Duration::from_mins(3);
/// A remote in a folder may be one that an agent has made, and our own settings do not reach the git there.
const INERT_RECEIVER: &str = "--receive-pack=git -c core.hooksPath=/dev/null -c core.fsmonitor=false \
    -c core.alternateRefsCommand=true -c receive.denyCurrentBranch=refuse -c receive.autoGc=false receive-pack";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Published {
    /// The commit that was pushed last.
    pushed: Option<String>,
    url: Option<String>,
}

impl Workspace {
    /// A second call pushes what is new, to the same pull request while that is open.
    pub(crate) fn publish(
        &mut self,
        guard: &GuardHome,
        environment: &Environment,
        options: &PullRequestOptions,
    ) -> Result<Reviewed, WorkspaceError> {
        let origin = repository_of(self.origin())?;
        let (worktree, tip) = self.commit_for_landing(guard, &origin)?;
        let nothing = || WorkspaceError::Refused(say::nothing_to_publish());
        let tip = tip.ok_or_else(nothing)?;
        let preview = Preview::of(&origin, &worktree, &tip)?;
        let Route { remote, base, is_fork } = Route::of(&origin, &worktree)?;
        let published = [format!("--remotes={remote}"), format!("--glob=refs/{FETCHED}*")];
        let published = published.each_ref().map(String::as_str);
        preview.check_publishing(&origin, &published)?;
        let known: Vec<_> = preview.head.iter().chain([&worktree.base]).map(String::as_str).collect();
        if origin.text(&[&["rev-list", "-1", &tip, "--not"], &known[..], &["--"]].concat())?.is_empty() {
            return Err(nothing());
        }
        markers::check(&origin, &known, &origin.tree_of(&tip)?)?;
        let address = origin.text(&["remote", "get-url", "--push", "--", &remote])?;
        let forges = Forges::find(environment, &origin, &address)?;

        let persons =
            preview.head.as_ref().map(|head| origin.ask(&["merge-base", head, &tip])).transpose()?;
        let persons = persons.flatten().unwrap_or_else(|| worktree.base.clone());
        let unpushed =
            origin.text(&[&["rev-list", "--count", &persons, "--not"], &published[..], &["--"]].concat())?;
        push(&origin, &remote, &worktree, &tip)?;
        self.update_worktree(|stored| stored.published.pushed = Some(tip.clone()))?;

        let open = worktree.published.url.filter(|url| !forges.is_closed(url));
        let (url, is_new) = if let Some(url) = open {
            (url, false)
        } else {
            let title =
                options.title.clone().or(preview.summary(&origin)?).unwrap_or(worktree.branch.clone());
            let commits = message::of_merge(&origin, "", &tip, &known)?;
            forges.open(&Proposal {
                branch: &worktree.branch,
                base: base.as_deref(),
                title: &redact(&title),
                body: &redact(options.body.as_deref().unwrap_or(commits.trim())),
                is_draft: options.is_draft,
                is_fork,
            })?
        };
        self.update_worktree(|stored| stored.published.url = Some(url.clone()))?;
        Ok(Reviewed::Published(PullRequest { url, is_new, unpushed: unpushed.parse().unwrap_or(0) }))
    }
}

/// Where the branch goes, and what its pull request is against.
struct Route {
    remote: String,
    /// Without one, the forge's default branch.
    base: Option<String>,
    /// Whether the pull request is for another remote's repository.
    is_fork: bool,
}

impl Route {
    fn of(origin: &Git, worktree: &Worktree) -> Result<Self, WorkspaceError> {
        let listing = origin.text(&["remote"])?;
        let remotes: Vec<_> = listing.lines().collect();
        let target = worktree.target_in(origin)?;
        let of_target = |key: &str| {
            origin.ask(&["config", &format!("branch.{}.{key}", target.as_deref().unwrap_or("HEAD"))])
        };
        let upstream = of_target("remote")?.filter(|remote| remotes.contains(&remote.as_str()));
        let only = remotes.first().filter(|_| remotes.len() == 1).map(|only| (*only).to_owned());
        // As `git push` chooses. A branch that follows `upstream` is nearly always pushed to a fork.
        let choices = [
            of_target("pushRemote")?,
            origin.ask(&["config", "remote.pushDefault"])?,
            upstream.clone().filter(|remote| remote != "upstream"),
            Some("origin".to_owned()),
            only,
        ];
        let remote = choices.into_iter().flatten().find(|remote| remotes.contains(&remote.as_str()));
        let remote = remote.ok_or_else(|| {
            WorkspaceError::Refused(if remotes.is_empty() { say::no_remote() } else { say::which_remote() })
        })?;
        let followed = of_target("merge")?.filter(|_| upstream.is_some());
        let followed = followed.and_then(|branch| Some(branch.strip_prefix("refs/heads/")?.to_owned()));
        let is_fork = remotes.contains(&"upstream") && remote != "upstream"
            || upstream.is_some_and(|upstream| upstream != remote);
        Ok(Self { remote, base: worktree.start.clone().or(followed).or(target), is_fork })
    }
}

fn push(origin: &Git, remote: &str, worktree: &Worktree, tip: &str) -> Result<(), WorkspaceError> {
    let git = online(&Git::open_until(origin.root(), Instant::now() + PUSH_TIME)?, remote)?;
    let receiver = git.push_addresses(remote)?.lines().any(is_folder).then_some(INERT_RECEIVER);
    if origin.has_lfs_objects()? {
        // Git LFS would upload them from a hook, and no hook runs.
        git.text(&["lfs", "push", remote, &worktree.branch])?;
    }
    let branch = format!("refs/heads/{}", worktree.branch);
    let push = |force: &str| {
        let options = ["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", force];
        git.text(&[&options[..], receiver.as_slice(), &["--", remote, &format!("{tip}:{branch}")]].concat())
    };
    match (push("--no-force"), &worktree.published.pushed) {
        // An agent may have rebased. What anyone else has pushed since is not overwritten.
        (Err(error), Some(ours)) => push(&format!("--force-with-lease={branch}:{ours}")).or(Err(error))?,
        (outcome, _) => outcome?,
    };
    Ok(())
}
