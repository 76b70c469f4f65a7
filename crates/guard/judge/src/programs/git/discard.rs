//! Commands that throw away what is in the work tree.

use std::path::Path;

use kingsentry_shell::Hole;

use super::pathspec::Pathspecs;
use super::{Git, Repository};
use crate::FileState::{self, Conflicted, Edited, Ignored, Staged, Untracked};
use crate::analysis::{Follow, describe};
use crate::programs::files::is_excluded;
use crate::rules::{files, git};
use crate::{Change, Entry, Scope};

const TRACKED: &[FileState] = &[Edited, Staged, Conflicted];

impl Git<'_, '_, '_> {
    pub(super) fn checkout(&mut self) {
        let args =
            self.call.args("-b -B -c -C --create --force-create --orphan --conflict --pathspec-from-file");
        let is_switch = self.call.name == "switch";
        let is_path =
            |text: &str| text.contains(['*', ':']) || self.call.analysis.exists(&self.call.path(text));
        let (revision, paths) = match (args.dashes, args.operands.as_slice()) {
            _ if is_switch || args.has("-b -B --orphan") => (args.operand(0), &[][..]),
            (Some(0), paths) => (None, paths),
            (Some(before), _) => (args.operand(0), args.operands_from(before)),
            (None, [first, ..]) if is_path(first) && !self.has_branch(first) => {
                (None, args.operands.as_slice())
            }
            (None, _) => (args.operand(0), args.operands_from(1)),
        };
        if revision.is_some_and(Hole::any_in) {
            self.call.analysis.listings.miss();
        }
        if !paths.is_empty() {
            // Taking one side of a conflict is how it is resolved.
            let states = if revision.is_some() { &[Edited, Staged][..] } else { &[Edited] };
            return self.discard(Some(paths), states);
        }
        if args.has_abbreviated("-f --force --discard-changes") || args.has("-p --patch --pathspec-from-file")
        {
            self.discard(None, TRACKED);
        }
        if let Some(branch) = args.value("-B -C --force-create") {
            self.reset_branch(branch, revision.unwrap_or("HEAD"));
        }
        self.switch_to(args.value("-b -B -c -C --create --force-create --orphan"), revision);
    }

    pub(super) fn restore(&mut self) {
        let args = self.call.args("-s --source --pathspec-from-file");
        let is_staged = args.has_abbreviated("-S --staged");
        if !is_staged || args.has_abbreviated("-W --worktree") {
            let states = if is_staged || args.has("-s --source") { &[Edited, Staged][..] } else { &[Edited] };
            self.discard(Some(&args.operands), states);
        }
        if is_staged {
            self.call.analysis.repositories.unstage();
        }
    }

    pub(super) fn reset(&mut self) {
        let args = self.call.args("");
        let revision = args.operand(0).filter(|revision| !matches!(*revision, "HEAD" | "@"));
        if revision.is_some()
            && let Some(root) = self.root()
        {
            self.call.analysis.repositories.uncommit(&root);
        }
        if args.has_abbreviated("--hard") {
            self.discard(None, TRACKED);
            if let (Some(revision), Some(branch)) = (revision, self.current_branch()) {
                self.reset_branch(&branch, revision);
            }
            if args.has_abbreviated("--recurse-submodules") {
                self.reset_submodules();
            }
        }
        self.call.analysis.repositories.unstage();
    }

    pub(super) fn clean(&mut self) {
        let args = self.call.args("-e --exclude");
        if args.has_abbreviated("-n --dry-run") {
            return;
        }
        let states: &[FileState] = if args.has("-X") {
            &[Ignored]
        } else if args.has("-x") {
            &[Untracked, Ignored]
        } else {
            &[Untracked]
        };
        if matches!(self.repository, Repository::Disposable) && self.is_new_over_old_files() {
            self.call.delete(&format!("./{}", Hole::Unknown.text()));
        }
        let excluded: Vec<_> = args.values("-e --exclude").collect();
        let takes_folders = args.has("-d") || !args.operands.is_empty();
        self.discard_where(Some(&args.operands), states, |path, is_folder| {
            (takes_folders || !is_folder) && !is_excluded(path, &excluded)
        });
    }

    /// After `git init` in a folder that has files already, all of them are untracked.
    fn is_new_over_old_files(&self) -> bool {
        let analysis = &*self.call.analysis;
        let folder = analysis.target(&self.call.command.directory, Follow::Links);
        folder.is_some_and(|folder| {
            analysis.repository_of(&folder.real).is_some() && analysis.disk.real_entry(&folder.real).is_some()
        })
    }

    pub(super) fn remove(&mut self) {
        let args = self.call.args("");
        if args.has_abbreviated("--cached -n --dry-run") {
            return self.call.analysis.repositories.unstage();
        }
        // Without force, git itself refuses to remove a file with edits.
        let is_forced = args.has_abbreviated("-f --force");
        if is_forced {
            self.discard(Some(&args.operands), TRACKED);
        }
        for path in &args.operands {
            let path = self.call.path(path);
            self.call.analysis.check_removal(&path);
            if is_forced && self.submodules().contains(&path) {
                self.call.run(&["git", "-C", &path, "reset", "--hard"]);
            }
        }
    }

    pub(super) fn rarer_discards(&mut self) {
        let args = self.call.args("-b -B --reason");
        let is_forced = args.has_abbreviated("-f --force");
        match (self.call.name, args.operands.as_slice()) {
            ("read-tree", _) if args.has("-u") && args.has("--reset") => self.discard(None, TRACKED),
            ("checkout-index", paths) if is_forced && !args.has("--prefix") => {
                self.discard(Some(paths), &[Edited]);
            }
            ("apply", _)
                if args.has("-R --reverse")
                    && self.call.analysis.is_printing_stale_text()
                    && !args.has("--check --cached") =>
            {
                self.discard(None, &[Edited]);
            }
            ("submodule", ["foreach", ..]) => self.in_each_submodule(),
            ("submodule", ["deinit" | "update", ..]) if is_forced => self.reset_submodules(),
            ("worktree", ["remove", path]) if is_forced => {
                let tree = self.call.analysis.target(&self.work_tree_named(path), Follow::Links);
                let is_real = |root: &Path| self.call.analysis.disk.real_entry(&root.join(".git")).is_some();
                self.repository = tree
                    .filter(|tree| is_real(&tree.real))
                    .map_or(Repository::Disposable, |tree| Repository::At(tree.real));
                self.discard(None, &[Edited, Staged, Conflicted, Untracked]);
            }
            ("worktree", ["add", path, ..]) => self.make_repository(path),
            _ => {}
        }
    }

    pub(super) fn discard_all(&mut self) {
        self.discard(None, TRACKED);
    }

    /// Reports the files in `states` that are lost: those that `paths` picks, or all.
    fn discard(&mut self, paths: Option<&[&str]>, states: &[FileState]) {
        self.discard_where(paths, states, |_, _| true);
    }

    /// `is_taken` is given a path within the repository, and whether it is a folder.
    fn discard_where(
        &mut self,
        paths: Option<&[&str]>,
        states: &[FileState],
        is_taken: impl Fn(&Path, bool) -> bool,
    ) {
        let root = match &self.repository {
            Repository::At(root) => root.clone(),
            Repository::Disposable => return,
            Repository::Unseen => {
                let place = format!("{} on {}", self.call.command.directory, self.call.analysis.site.name());
                return self.call.report(
                    &files::UNKNOWN_TARGET,
                    &place,
                    &format!("discards whatever is uncommitted in {place}"),
                );
            }
        };
        let specs = paths.map_or_else(
            || Pathspecs::everything_in(&root),
            |paths| Pathspecs::parse(self.call, &root, paths),
        );
        let Some(mut lost) = self.unsaved(&root, &specs, states) else {
            return self.call.report(
                &git::DISCARD,
                "the work tree",
                "may discard unsaved work, as git gave no answer",
            );
        };
        let analysis = &mut *self.call.analysis;
        lost.retain(|change| {
            let is_folder = analysis.disk.real_entry(&change.path) == Some(Entry::Directory);
            is_taken(change.path.strip_prefix(&root).unwrap_or(&change.path), is_folder)
        });
        for Change { path, state } in &lost {
            let shown = analysis.show(path);
            let summary = match state {
                Untracked | Ignored => format!("deletes {shown}, which {}", describe(*state)),
                _ => format!("discards the uncommitted edits in {shown}"),
            };
            analysis.report(&git::DISCARD, &shown, &summary);
            analysis.remember_refusal(path);
        }
        if lost.is_empty() && states.contains(&Edited) && analysis.repositories.popped.contains(&root) {
            analysis.report(
                &git::DISCARD,
                "the stash",
                "discards the edits that were just taken out of the stash",
            );
        } else if lost.is_empty() {
            analysis.note("the work tree", "discards nothing that is unsaved");
        }
    }

    fn unsaved(&mut self, root: &Path, specs: &Pathspecs, states: &[FileState]) -> Option<Vec<Change>> {
        let analysis = &mut *self.call.analysis;
        // A file that this call has added is untracked still, as far as git can say.
        let scope = if analysis.has_staged() { Scope::Everything } else { Scope::finding(states) };
        let mut lost = Vec::new();
        for base in specs.bases().filter(|base| base.starts_with(root)) {
            if analysis.disk.real_entry(base).is_none() {
                continue;
            }
            for change in analysis.changes(root, base, scope)? {
                analysis.meter.spend(1 + specs.bases().count() / 16).ok()?;
                let state = if analysis.is_staged(&change) { Staged } else { change.state };
                if !states.contains(&state) || !specs.pick(&change.path) {
                    continue;
                }
                if analysis.is_unsaved(root, &change) {
                    lost.push(change);
                } else {
                    analysis.rely_on_backup(&change.path);
                }
            }
        }
        Some(lost)
    }
}
