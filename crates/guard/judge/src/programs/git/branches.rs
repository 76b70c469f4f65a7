//! Deleting and moving branches.

use kingsentry_shell::{Hole, Outcome};

use super::{Git, Repository};
use crate::analysis::Target;
use crate::rules::{files, git};
use crate::words::terminated;
use crate::{Kept, Tips};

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
            [name, start] => self.keep_branch(if self.has_branch(name) { "" } else { start }),
            _ => {}
        }
        Outcome::unknown()
    }

    pub(super) fn move_reference(&mut self) {
        let args = self.call.args("-m -s -X --strategy");
        match (self.call.name, args.operands.as_slice()) {
            ("merge", names) => names.iter().for_each(|name| self.keep_branch(name)),
            (_, ["refs/stash", ..]) => self.call.report(&git::STASH, "every stash", "drops every stash"),
            (_, [reference, new @ ..]) => {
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
            _ => {}
        }
    }

    pub(super) fn reset_branch(&mut self, name: &str, start: &str) {
        self.drop_commits(name, Some(start).filter(|start| !Hole::any_in(start)));
    }

    /// The commits of `name` are also elsewhere from here on.
    pub(super) fn keep_branch(&mut self, name: &str) {
        self.call.analysis.repositories.kept_branches.push(name.to_owned());
    }

    /// Reports the commits that only the branch `name` holds, and that `new_tip` does not.
    fn drop_commits(&mut self, name: &str, new_tip: Option<&str>) {
        let root = match &self.repository {
            Repository::Disposable => return,
            Repository::At(root) if !Hole::any_in(name) => root.clone(),
            _ => {
                self.call.analysis.listings.miss();
                return self.call.report(
                    &files::UNKNOWN_TARGET,
                    name,
                    "forces out a branch whose commits cannot be checked",
                );
            }
        };
        if self.call.analysis.repositories.is_only_in(name) {
            // The edits that this call has committed there go with the branch.
            self.call.analysis.repositories.uncommit(&root);
            self.discard_all();
        }
        let analysis = &mut *self.call.analysis;
        let exists = analysis
            .references(&root)
            .is_none_or(|references| references.branches.iter().any(|known| known == name));
        if !exists || analysis.repositories.kept_branches.iter().any(|kept| kept == name) {
            return;
        }
        let commits =
            match analysis.commits_only_in(&root, &Tips::Branch(name), Kept::Others { also: new_tip }) {
                Some(0) => return,
                Some(1) => "1 commit that is".to_owned(),
                Some(count) => format!("{count} commits that are"),
                None => "commits that may be".to_owned(),
            };
        analysis.report(&git::BRANCH, name, &format!("takes from the branch {name} {commits} nowhere else"));
    }

    pub(super) fn switch_to(&mut self, new: Option<&str>, existing: Option<&str>) {
        if let (Some(root), Some(name)) = (self.root(), new.or(existing)) {
            self.call.analysis.repositories.switched.insert(root, name.to_owned());
        }
    }

    /// Read from `HEAD` where it can be, which spares a run of git.
    pub(super) fn current_branch(&mut self) -> Option<String> {
        let root = self.root()?;
        let analysis = &mut *self.call.analysis;
        if let Some(switched) = analysis.repositories.switched.get(&root) {
            return Some(switched.clone()).filter(|name| !Hole::any_in(name) && name != "-");
        }
        let head = analysis.peek(&Target::at(root.join(".git/HEAD")));
        match head.trim().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid") {
            Some(name) => Some(name.to_owned()),
            None => analysis.references(&root)?.current.clone(),
        }
    }

    pub(super) fn has_branch(&self, name: &str) -> bool {
        let is_file = |root: std::path::PathBuf| {
            matches!(
                self.call.analysis.disk.real_entry(&root.join(".git/refs/heads").join(name)),
                Some(crate::Entry::File { .. })
            )
        };
        !name.starts_with(['.', '/']) && self.root().is_some_and(is_file)
    }

    fn list_branches(&mut self) -> Outcome {
        let Some(references) = self.root_to_list().and_then(|root| self.call.analysis.references(&root))
        else {
            return Outcome::unknown();
        };
        let others = references.branches.iter().filter(|name| references.current.as_ref() != Some(name));
        Outcome::likely(terminated(others, '\n'))
    }
}
