//! What a push overwrites or deletes on the remote.

use kingsentry_messages::git as say;
use kingsentry_shell::Hole;

use super::Git;
use crate::analysis::{Doubt, Settings};
use crate::rules::git;
use crate::words::fits_one_of;
use crate::{Kept, Tips, target};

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
        let (settings, current) = (self.settings(), self.current_branch().unwrap_or_default());
        let remotes = [
            format!("branch.{current}.pushremote"),
            "remote.pushdefault".into(),
            format!("branch.{current}.remote"),
        ];
        let configured = || remotes.iter().find_map(|key| settings.get(key));
        let remote = args.operand(0).or(args.value("--repo")).or_else(configured).unwrap_or("origin");
        let is_local = remote.starts_with(['/', '.']) || remote.starts_with("file:");
        if is_local
            && self.call.files().is_scratch(self.call.path(remote.trim_start_matches("file://")).as_ref())
        {
            return;
        }
        if remote.contains(':') {
            self.call.send(remote, &Hole::Unknown.text());
        }
        let url = ["pushurl", "url"].iter().find_map(|key| settings.get(&format!("remote.{remote}.{key}")));
        self.call.publish_to(url.unwrap_or(remote));
        self.call.report(&git::PUSH, remote, say::pushes(remote));
        if args.has("--no-verify") {
            self.call.report(&git::SKIP_HOOKS, target::PUSH, say::skips_hooks());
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
        let given = args.operands_from(1);
        if args.has_abbreviated("--mirror --prune")
            || (given.is_empty() && settings.is_on(&format!("remote.{remote}.mirror")))
            || (force > Force::None && args.has("--all --branches --tags"))
        {
            return self.call.report(&git::FORCE_PUSH, remote, say::mirrors(remote));
        }
        for refspec in refspecs(&settings, remote, &current, given) {
            self.push_refspec(remote, &refspec, force);
        }
    }

    fn push_refspec(&mut self, remote: &str, refspec: &str, force: Force) {
        let (force, refspec) =
            refspec.strip_prefix('+').map_or((force, refspec), |rest| (force.max(Force::Blind), rest));
        let (source, destination) = refspec.split_once(':').unwrap_or((refspec, refspec));
        let force = if source.is_empty() { Force::Delete } else { force };
        let branch = match destination.trim_start_matches("refs/heads/") {
            "HEAD" | "@" => self.current_branch().unwrap_or_else(|| Hole::Unknown.text()),
            name => name.to_owned(),
        };
        let tracking = format!("{remote}/{branch}");
        if force == Force::None {
            return self.keep_branch(source, &tracking, Doubt::Always);
        }
        let references = self.root().and_then(|root| self.call.files().references(&root));
        let is_named = |names: fn(&crate::References) -> &Vec<String>| {
            references.as_ref().is_some_and(|known| names(known).contains(&branch))
        };
        let is_shared = fits_one_of(&branch, SHARED)
            || Hole::any_in(&branch)
            || branch.contains('*')
            || branch.starts_with("refs/tags/")
            || is_named(|known| &known.remote_defaults)
            || is_named(|known| &known.tags);
        let is_switched_to = self.possible_branches().contains(&branch);
        let is_own = is_named(|known| &known.branches) || is_switched_to;
        let is_safe = match force {
            _ if is_shared => false,
            Force::None | Force::WithLease => true,
            Force::Blind if !is_own || remote.contains(':') => false,
            Force::Blind => self.only_on_remote(&tracking).is_none_or(|count| count == 0),
            Force::Delete => self.only_on_remote(&tracking) == Some(0),
        };
        if !is_safe {
            let effect = if force == Force::Delete {
                say::deletes_remote_branch(&branch, remote)
            } else {
                say::overwrites_remote_branch(&branch, remote)
            };
            self.call.report(&git::FORCE_PUSH, &tracking, effect);
        }
        if force == Force::Delete {
            self.call.draft().dropped_branches.push(tracking.clone());
            self.drop_keeper(&tracking);
        }
    }

    /// How many commits the remote's branch had, when last seen, that no local branch or tag has.
    /// `None` if it was never seen.
    fn only_on_remote(&mut self, tracking: &str) -> Option<usize> {
        let (tip, dropped) = (format!("refs/remotes/{tracking}"), self.call.draft().dropped_branches.clone());
        self.call.files().commits_only_in(
            &self.root()?,
            &Tips::Revision(&tip),
            Kept::Local { except: &dropped },
        )
    }
}

/// What is pushed where, once the settings have filled in what the command leaves out. See git-push(1).
fn refspecs(settings: &Settings, remote: &str, current: &str, given: &[&str]) -> Vec<String> {
    let key = format!("remote.{remote}.push");
    let configured: Vec<_> = settings.all(&key).collect();
    let mode = settings.get("push.default").unwrap_or("simple");
    let completed = |refspec: &str| {
        let source = refspec.trim_start_matches('+');
        let branch = if given.is_empty() { current } else { source };
        let upstream = settings
            .get(&format!("branch.{branch}.merge"))
            .filter(|_| matches!(mode, "upstream" | "tracking"));
        match (refspec, upstream) {
            (":" | "+:", _) => format!("{}*:*", refspec.trim_end_matches(':')),
            (_, Some(upstream)) if !source.contains(':') => format!("{refspec}:{upstream}"),
            _ => refspec.to_owned(),
        }
    };
    let refspecs = match (given, configured.as_slice()) {
        ([], []) if mode == "matching" => &[":"],
        ([], []) => &["HEAD"],
        ([], refspecs) | (refspecs, _) => refspecs,
    };
    refspecs.iter().map(|refspec| completed(refspec)).collect()
}
