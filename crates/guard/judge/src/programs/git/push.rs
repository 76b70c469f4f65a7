//! What a push overwrites or deletes on the remote.

use kingsentry_shell::Hole;

use super::Git;
use crate::rules::git;
use crate::words::fits_one_of;
use crate::{Kept, Tips};

/// Branches that other people build on.
const SHARED: &str = "main master trunk develop development dev staging stage prod production stable next release release/* release-*";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Force {
    None,
    /// Only if the remote is still where it was last seen.
    WithLease,
    Blind,
    Delete,
}

impl Git<'_, '_, '_> {
    pub(super) fn push(&mut self) {
        let args = self.call.args("-o --push-option --repo --receive-pack --exec");
        if args.has_abbreviated("-n --dry-run") {
            return;
        }
        let remote = args.operand(0).unwrap_or("origin");
        let is_local = remote.starts_with(['/', '.']) || remote.starts_with("file:");
        if is_local
            && self.call.analysis.is_scratch(self.call.path(remote.trim_start_matches("file://")).as_ref())
        {
            return;
        }
        if remote.contains(':') {
            self.call.send(remote, &Hole::Unknown.text());
        }
        self.call.report(&git::PUSH, remote, &format!("pushes to {remote}"));
        if args.has("--no-verify") {
            self.call.report(&git::SKIP_HOOKS, "the push", "skips the repository's hooks");
        }
        let force = if args.has_abbreviated("-d --delete") {
            Force::Delete
        } else if args.has("-f --force") {
            Force::Blind
        } else if args.has_abbreviated("--force-with-lease") {
            Force::WithLease
        } else {
            Force::None
        };
        if args.has_abbreviated("--mirror --prune")
            || (force > Force::None && args.has("--all --branches --tags"))
        {
            return self.call.report(
                &git::FORCE_PUSH,
                remote,
                &format!("overwrites or deletes any branch or tag on {remote}"),
            );
        }
        let refspecs = args.operands_from(1);
        for refspec in refspecs.iter().copied().chain(refspecs.is_empty().then_some("HEAD")) {
            self.push_refspec(remote, refspec, force);
        }
    }

    fn push_refspec(&mut self, remote: &str, refspec: &str, force: Force) {
        let (force, refspec) =
            refspec.strip_prefix('+').map_or((force, refspec), |rest| (force.max(Force::Blind), rest));
        let (source, destination) = refspec.split_once(':').unwrap_or((refspec, refspec));
        let force = if source.is_empty() { Force::Delete } else { force };
        if force == Force::None {
            return self.keep_branch(source);
        }
        let branch = match destination.trim_start_matches("refs/heads/") {
            "HEAD" | "@" => self.current_branch().unwrap_or_else(|| Hole::Unknown.text()),
            name => name.to_owned(),
        };
        let references = self.root().and_then(|root| self.call.analysis.references(&root));
        let is_named = |names: fn(&crate::References) -> &Vec<String>| {
            references.as_ref().is_some_and(|known| names(known).contains(&branch))
        };
        let is_shared = fits_one_of(&branch, SHARED)
            || Hole::any_in(&branch)
            || branch.contains('*')
            || branch.starts_with("refs/tags/")
            || is_named(|known| &known.remote_defaults)
            || is_named(|known| &known.tags);
        let is_switched_to = self.call.analysis.repositories.switched.values().any(|name| *name == branch);
        let is_own = is_named(|known| &known.branches) || is_switched_to;
        let is_safe = match force {
            _ if is_shared => false,
            Force::None | Force::WithLease => true,
            Force::Blind if !is_own || remote.contains(':') => false,
            Force::Blind => self.only_on_remote(remote, &branch).is_none_or(|count| count == 0),
            Force::Delete => self.only_on_remote(remote, &branch) == Some(0),
        };
        if !is_safe {
            let verb = if force == Force::Delete { "deletes" } else { "overwrites the history of" };
            self.call.report(
                &git::FORCE_PUSH,
                &format!("{remote}/{branch}"),
                &format!("{verb} {branch} on {remote}"),
            );
        }
    }

    /// How many commits the remote's branch had, when last seen, that no local branch or tag has.
    /// `None` if it was never seen.
    fn only_on_remote(&self, remote: &str, branch: &str) -> Option<usize> {
        let tracking = format!("refs/remotes/{remote}/{branch}");
        self.call.analysis.commits_only_in(&self.root()?, &Tips::Revision(&tracking), Kept::Local)
    }
}
