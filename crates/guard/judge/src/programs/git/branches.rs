//! Deleting, moving and leaving branches.

use std::path::Path;

use kingsentry_messages::{Message, git as say};
use kingsentry_shell::{Hole, Outcome};

use super::discard::TRACKED;
use super::{Git, Repository};
use crate::analysis::{Doubt, Resolved};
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
            _ if args.has_abbreviated("-d --delete -m --move -u --set-upstream-to --unset-upstream") => {}
            [name, start @ ..] if !self.has_branch(name) => {
                let start = start.first().map(|&start| start.to_owned()).or_else(|| self.current_branch());
                self.keep_branch(&start.unwrap_or_default(), Doubt::None);
            }
            _ => {}
        }
        Outcome::unknown()
    }

    pub(super) fn update_reference(&mut self) {
        let args = self.call.args("-m");
        match args.operands.as_slice() {
            ["refs/stash", ..] => {
                self.call.report(&git::STASH, target::EVERY_STASH, say::drops_every_stash());
            }
            [reference, new @ ..] => {
                let branch = if *reference == "HEAD" {
                    self.current_branch()
                } else {
                    reference.strip_prefix("refs/heads/").map(str::to_owned)
                };
                self.drop_commits(
                    &branch.unwrap_or_default(),
                    if args.has("-d") { None } else { new.first().copied() },
                );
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

    /// The commits of `name` are also elsewhere from here on, unless the command fails.
    pub(super) fn keep_branch(&mut self, name: &str, doubt: Doubt) {
        let proof = self.proof(doubt);
        self.call.draft().keep_branch(name, proof);
    }

    pub(super) fn keep_merged(&mut self, args: &Args<'_>) {
        let is_merge = self.call.name == "merge";
        for name in args.operands.iter().filter(|_| is_merge) {
            self.keep_branch(name, Doubt::Always);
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
        if self.call.work().is_branch_kept(name) {
            return;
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
            !self.call.draft().switched.contains_key(&root) && !self.head(&root).starts_with("ref:");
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

    pub(super) fn switch_to(&mut self, new: Option<&str>, existing: Option<&str>) {
        if existing.is_some_and(|name| !matches!(name, "HEAD" | "@")) {
            self.leave_detached_head(None);
        }
        if let (Some(root), Some(name)) = (self.root(), new.or(existing)) {
            self.call.draft().switched.insert(root, name.to_owned());
        }
    }

    /// Read from `HEAD` where it can be, which spares a run of git.
    pub(super) fn current_branch(&mut self) -> Option<String> {
        let root = self.root()?;
        if let Some(switched) = self.call.draft().switched.get(&root) {
            return Some(switched.clone()).filter(|name| !Hole::any_in(name) && name != "-");
        }
        match self.head(&root).trim().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid") {
            Some(name) => Some(name.to_owned()),
            None => self.call.files().references(&root)?.current.clone(),
        }
    }

    fn head(&self, root: &Path) -> String {
        let files = self.call.files();
        files.peek(&Resolved::at(files.git_folder(root).join("HEAD")))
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
