//! Commands that put the work tree back to a stored version.

use kingsentry_shell::Hole;

use super::Git;
use super::discard::{TRACKED, UNSTAGED};
use crate::FileState::{Announced, AssumedUnchanged, Conflicted, Edited, Ignored, Staged, Untracked};
use crate::programs::Args;

const MID_MERGE: &str = "MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD rebase-merge rebase-apply";

impl Git<'_, '_, '_> {
    pub(super) fn checkout(&mut self) {
        let args =
            self.call.args("-b -B -c -C --create --force-create --orphan --conflict --pathspec-from-file");
        let is_switch = self.call.name == "switch";
        let is_path = |text: &str| text.contains(['*', '?', '[', ':']) || self.call.exists(text);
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
            self.call.listings().miss();
        }
        if !paths.is_empty() || args.has("-p --patch --pathspec-from-file") {
            return self.restore_paths(&args, revision, Some(paths).filter(|paths| !paths.is_empty()));
        }
        if args.has_abbreviated("-f --force --discard-changes") {
            self.reset_hard(&args, revision.unwrap_or("HEAD"));
        } else if let Some(revision) = revision.filter(|_| !args.has("--no-overwrite-ignore")) {
            self.discard_in_the_way(revision, None, &[Ignored]);
        }
        if let Some(branch) = args.value("-B -C --force-create") {
            self.reset_branch(branch, revision.unwrap_or("HEAD"));
        }
        self.switch_to(args.value("-b -B -c -C --create --force-create --orphan"), revision);
    }

    pub(super) fn restore(&mut self) {
        let args = self.call.args("-s --source --pathspec-from-file");
        let paths = Some(args.operands.as_slice()).filter(|_| !args.has("--pathspec-from-file"));
        let is_staged = args.has_abbreviated("-S --staged");
        if !is_staged || args.has_abbreviated("-W --worktree") {
            self.restore_paths(&args, args.value("-s --source").or(is_staged.then_some("HEAD")), paths);
        }
        if is_staged {
            self.unstage(paths);
        }
    }

    /// From `revision`, or else from the index.
    fn restore_paths(&mut self, args: &Args<'_>, revision: Option<&str>, paths: Option<&[&str]>) {
        // Taking one side of a conflict is how it is resolved.
        self.discard(paths, revision.map_or(UNSTAGED, |_| &[Edited, Announced, AssumedUnchanged, Staged]));
        if let Some(revision) = revision {
            self.discard_in_the_way(revision, paths, &[Untracked, Ignored]);
        }
        if self.recurses(args) {
            self.reset_submodules(paths);
        }
    }

    pub(super) fn reset(&mut self) {
        let args = self.call.args("--pathspec-from-file");
        let is_path = |word: &str| self.call.exists(word) && !self.has_branch(word);
        let (revision, paths) = match (args.dashes, args.operands.as_slice()) {
            (Some(0), paths) => (None, paths),
            (None, paths @ [first, ..]) if is_path(first) => (None, paths),
            _ => (args.operand(0), args.operands_from(1)),
        };
        let moves_to = revision.filter(|revision| paths.is_empty() && !matches!(*revision, "HEAD" | "@"));
        let has_uncommitted =
            self.root().filter(|_| moves_to.is_some()).is_some_and(|root| self.call.draft().uncommit(&root));
        let changes_files = args.has_abbreviated("--hard --merge --keep");
        if args.has_abbreviated("--hard") {
            self.reset_hard(&args, revision.unwrap_or("HEAD"));
        } else if args.has_abbreviated("--merge") && self.is_amid(MID_MERGE) {
            self.discard_resolutions();
        } else if args.has_abbreviated("--merge") {
            self.discard(None, &[Staged]);
        } else if has_uncommitted && changes_files {
            self.discard(None, TRACKED);
        }
        if let Some((revision, root)) = moves_to.zip(self.root()) {
            if changes_files {
                self.discard_in_the_way(revision, None, &[Ignored]);
            }
            for branch in self.possible_branches() {
                if changes_files {
                    self.reset_branch(&branch, revision);
                } else {
                    self.call.draft().rewound.push((root.clone(), branch, revision.to_owned()));
                }
            }
        }
        if !args.has_abbreviated("--soft") {
            self.unstage(Some(paths).filter(|paths| !paths.is_empty()));
        }
    }

    fn reset_hard(&mut self, args: &Args<'_>, revision: &str) {
        self.discard(None, TRACKED);
        self.discard_in_the_way(revision, None, &[Untracked, Ignored]);
        if self.recurses(args) {
            self.reset_submodules(None);
        }
    }

    /// Merges, rebases and their kin. Giving one up throws away the conflicts that were resolved by hand.
    pub(super) fn combine(&mut self) {
        let args =
            self.call.args("-m --message -F --file -s -X --strategy --strategy-option --onto -x --exec");
        if args.has_abbreviated("--abort --skip") {
            self.discard_resolutions();
            // A rebase resets hard, while the others keep edits that are not staged.
            if self.call.name == "rebase" && self.is_amid(MID_MERGE) {
                self.discard(None, UNSTAGED);
            }
        } else if matches!(self.call.name, "merge" | "rebase" | "cherry-pick") {
            for revision in args.operands.iter().take(4) {
                self.discard_in_the_way(revision, None, &[Ignored]);
            }
            self.keep_merged(&args);
            self.run_inner_commands();
        }
    }

    fn discard_resolutions(&mut self) {
        let Some(root) = self.root().filter(|_| self.is_amid(MID_MERGE)) else { return };
        let files = self.call.files();
        let mut resolved = files.resolved_conflicts(&root).unwrap_or_default();
        let changes = files.changes(&root, &root, crate::Scope::Tracked).into_iter().flatten();
        let conflicted = changes.filter(|change| change.state == Conflicted).map(|change| change.path);
        resolved.extend(conflicted.filter(|path| !files.has_open_conflicts(path)));
        self.discard_where(None, TRACKED, |path, _| resolved.contains(&root.join(path)));
    }

    pub(super) fn remove(&mut self) {
        let args = self.call.args("");
        if args.has_abbreviated("-n --dry-run") {
            return;
        }
        if args.has_abbreviated("--cached") {
            return self.unstage(Some(&args.operands));
        }
        // Without force, git itself refuses to remove a file with edits that it sees.
        let is_forced = args.has_abbreviated("-f --force");
        self.discard(Some(&args.operands), if is_forced { TRACKED } else { &[AssumedUnchanged] });
        for path in &args.operands {
            self.call.remove_tracked(path);
        }
        if is_forced {
            self.reset_submodules(Some(&args.operands));
        }
    }

    pub(super) fn rarer_discards(&mut self) {
        let args = self.call.args("");
        match self.call.name {
            "read-tree" if args.has("-u") && args.has("--reset") => {
                self.reset_hard(&args, args.operand(0).unwrap_or("HEAD"));
            }
            "read-tree" => self.unstage(None),
            "checkout-index" if args.has_abbreviated("-f --force") && !args.has("--prefix") => {
                self.discard(Some(&args.operands), UNSTAGED);
            }
            "apply"
                if args.has("-R --reverse")
                    && self.call.is_given_stale_text()
                    && !args.has("--check --cached") =>
            {
                self.discard(None, &[Edited]);
            }
            _ => {}
        }
    }

    pub(super) fn unstage(&mut self, paths: Option<&[&str]>) {
        let Some(root) = self.root() else { return };
        for base in self.whole_or(&root, paths).bases().take(64) {
            self.call.draft().unstage(base);
        }
    }
}
