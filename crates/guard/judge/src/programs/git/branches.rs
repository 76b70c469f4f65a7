//! Deleting, moving and leaving branches.

use std::path::Path;

use kingsentry_messages::{Message, git as say};
use kingsentry_shell::{Hole, Outcome};

use super::discard::TRACKED;
use super::{Git, Repository};
use crate::analysis::Doubt;
use crate::programs::Args;
use crate::rules::{files, git};
use crate::words::terminated;
use crate::{Kept, Tips, target};

impl Git<'_, '_, '_> {
    pub(super) fn branch(&mut self) -> Outcome {
        let args = self.call.args("-u --set-upstream-to --format --sort --contains --points-at");
        let is_forced = args.has_abbreviated("-f --force");
        match args.operands.as_slice() {
            _ if args.has("--show-current") => {
                return self
                    .current_branch()
                    .map_or_else(Outcome::unknown, |name| Outcome::likely(name + "\n"));
            }
            // Remote-tracking branches come back with the next fetch.
            _ if args.has("-r --remotes") => {}
            names if args.has("-D") || (is_forced && args.has_abbreviated("-d --delete")) => {
                for name in names {
                    self.drop_commits(name, None);
                }
            }
            [.., name] if args.has("-M -C") || (is_forced && args.has("-m --move -c --copy")) => {
                if self.current_branch().as_deref() == Some(name) {
                    return Outcome::unknown();
                }
                self.drop_commits(name, None);
            }
            [name, start @ ..] if is_forced => self.reset_branch(name, start.first().unwrap_or(&"HEAD")),
            // Whatever is merged can be deleted without loss, so its names do not matter.
            _ if args.has("--merged") => return Outcome::likely(""),
            names if names.is_empty() || args.has("-l --list --no-merged") => return self.list_branches(),
            [name, _] if args.has_abbreviated("-m --move") => self.change_branch(name),
            _ if args.has_abbreviated("-d --delete -m --move -u --set-upstream-to --unset-upstream") => {}
            [name, start @ ..] => self.make_reference(name, start),
            [] => {}
        }
        Outcome::unknown()
    }

    pub(super) fn tag(&mut self) {
        let args = self.call.args("-m --message -F --file");
        match args.operands.as_slice() {
            names if args.has_abbreviated("-d --delete") => {
                for name in names {
                    self.drop_keeper(name);
                }
            }
            [name, start @ ..] if args.has_only("-a -m --message") => self.make_reference(name, start),
            _ => {}
        }
    }

    fn make_reference(&mut self, name: &str, start: &[&str]) {
        let Some(root) = self.root() else { return };
        self.keep_branch(start.first().unwrap_or(&"HEAD"), name, Doubt::NewReference(root, name.to_owned()));
    }

    pub(super) fn update_reference(&mut self) {
        let args = self.call.args("-m");
        match args.operands.as_slice() {
            ["refs/stash", ..] => {
                self.call.report(&git::STASH, target::EVERY_STASH, say::drops_every_stash());
            }
            [reference, new @ ..] => {
                let branches = if *reference == "HEAD" {
                    self.possible_branches()
                } else {
                    reference.strip_prefix("refs/heads/").map(str::to_owned).into_iter().collect()
                };
                for branch in branches {
                    self.drop_commits(&branch, new.first().copied().filter(|_| !args.has("-d")));
                }
            }
            [] => {}
        }
    }

    /// A forced refspec moves a local branch to whatever the remote has.
    pub(super) fn fetch(&mut self) {
        let args = self.call.args("--depth --deepen -j --jobs --refmap -o -s -X --upload-pack");
        for refspec in args.operands_from(1).iter().filter(|_| !args.has("--dry-run")) {
            let is_forced = refspec.starts_with('+') || args.has_abbreviated("-f --force");
            let Some((_, local)) = refspec.split_once(':').filter(|_| is_forced) else { continue };
            match local.trim_start_matches("refs/heads/") {
                other if other.starts_with("refs/") => {}
                pattern if pattern.contains('*') => {
                    let references = self.root().and_then(|root| self.call.files().references(&root));
                    let pattern = kingsentry_shell::Pattern::new(pattern);
                    for name in
                        references.iter().flat_map(|it| &it.branches).filter(|name| pattern.matches(name))
                    {
                        self.drop_commits(name, None);
                    }
                }
                name => self.drop_commits(name, None),
            }
        }
    }

    pub(super) fn reset_branch(&mut self, name: &str, start: &str) {
        self.drop_commits(name, Some(start).filter(|start| !Hole::any_in(start)));
    }

    /// The commits of `name` are also in `keeper` from here on, unless the command fails.
    pub(super) fn keep_branch(&mut self, name: &str, keeper: &str, doubt: Doubt) {
        let name = if name == "HEAD" { self.current_branch() } else { Some(name.to_owned()) };
        let (Some(name), proof) = (name.filter(|name| name != keeper), self.proof(doubt)) else { return };
        self.call.draft().keep_branch(name, keeper, proof);
    }

    pub(super) fn keep_merged(&mut self, args: &Args<'_>) {
        if self.call.name == "merge" && !args.has_abbreviated("--squash --no-commit") {
            let keeper = self.current_branch().unwrap_or_default();
            for name in &args.operands {
                self.keep_branch(name, &keeper, Doubt::Always);
            }
        }
    }

    /// A branch that went because `keeper` had its commits is judged again once that goes too.
    pub(super) fn drop_keeper(&mut self, keeper: &str) {
        for name in self.call.draft().drop_keeper(keeper) {
            self.drop_commits(&name, None);
        }
    }

    /// The commits that this call has reset away are now in the work tree alone, which is being discarded.
    pub(super) fn discard_rewound(&mut self, root: &Path) {
        let rewound: Vec<_> = self.call.draft().rewound.extract_if(.., |(of, ..)| of == root).collect();
        for (_, branch, revision) in rewound {
            self.reset_branch(&branch, &revision);
        }
    }

    /// Reports the commits that only the branch `name` holds, and that `new_tip` does not.
    fn drop_commits(&mut self, name: &str, new_tip: Option<&str>) {
        let root = match &self.repository {
            Repository::Disposable => return,
            Repository::At(root) if !Hole::any_in(name) => root.clone(),
            _ => {
                self.call.listings().miss();
                return self.call.report(&files::UNKNOWN_TARGET, name, say::forces_unknown_branch());
            }
        };
        self.change_branch(name);
        self.drop_keeper(name);
        if self.call.work().is_branch_kept(name) {
            return self.call.draft().dropped_branches.push(name.to_owned());
        }
        // The edits that this call has committed there go with the branch.
        if self.call.draft().committed_to.remove(name) && self.call.draft().uncommit(&root) {
            self.discard(None, TRACKED);
        }
        let references = self.call.files().references(&root);
        if references.is_none_or(|references| references.branches.iter().any(|known| known == name)) {
            if let Some(commits) = self.commits_lost(&root, &Tips::Branch(name), new_tip) {
                self.call.report(&git::BRANCH, name, say::takes_from_branch(name, commits));
            }
            self.call.draft().dropped_branches.push(name.to_owned());
        }
    }

    /// Reports the commits that were made on no branch, if `HEAD` goes to `new_tip` or goes away.
    pub(super) fn leave_detached_head(&mut self, new_tip: Option<&str>) {
        let Some(root) = self.root().filter(|_| !self.is_amid("rebase-merge rebase-apply BISECT_LOG")) else {
            return;
        };
        let is_detached =
            self.call.work().latest_switch(&root).is_none() && !self.head(&root).starts_with("ref:");
        if is_detached && let Some(commits) = self.commits_lost(&root, &Tips::Revision("HEAD"), new_tip) {
            self.call.report(&git::BRANCH, "HEAD", say::leaves_behind(commits));
        }
    }

    fn commits_lost(&mut self, root: &Path, tips: &Tips<'_>, new_tip: Option<&str>) -> Option<Message> {
        let dropped = self.call.draft().dropped_branches.clone();
        match self.call.files().commits_only_in(root, tips, Kept::Others { also: new_tip, except: &dropped })
        {
            Some(0) => None,
            Some(1) => Some(say::one_commit()),
            Some(count) => Some(say::commits(count)),
            None => Some(say::uncounted_commits()),
        }
    }

    pub(super) fn has_branch(&self, name: &str) -> bool {
        let references = self.root().and_then(|root| self.call.files().references(&root));
        references.is_some_and(|references| references.branches.iter().any(|known| known == name))
    }

    fn list_branches(&mut self) -> Outcome {
        let Some(references) = self.root_to_list().and_then(|root| self.call.files().references(&root))
        else {
            return Outcome::unknown();
        };
        let others = references.branches.iter().filter(|name| references.current.as_ref() != Some(name));
        Outcome::likely(terminated(others, '\n'))
    }
}
