//! Submodules and linked work trees.

use kingsentry_messages::git as say;
use kingsentry_shell::Hole;

use super::discard::TRACKED;
use super::{Git, Repository};
use crate::FileState::{Ignored, Untracked};
use crate::analysis::{Follow, Location, Resolved};
use crate::bytes::text_of_path;
use crate::programs::Args;
use crate::rules::files;
use crate::{Operation, Safety, Stake};

impl Git<'_, '_, '_> {
    pub(super) fn submodule(&mut self) {
        let args = self.call.args("");
        match args.operands.as_slice() {
            ["foreach", ..] => self.in_each_submodule(),
            [verb @ ("deinit" | "update"), paths @ ..] => {
                let paths = Some(paths).filter(|paths| !paths.is_empty());
                if args.has_abbreviated("-f --force") {
                    self.reset_submodules(paths);
                }
                // It empties the folder, and without force only refuses for what `git status` shows.
                let clean = if args.has_abbreviated("-f --force") { "-fdx" } else { "-fdX" };
                for submodule in self.submodules(paths).iter().filter(|_| *verb == "deinit") {
                    self.call.run(&["git", "-C", submodule, "clean", clean]);
                }
            }
            _ => {}
        }
    }

    /// Whether a command that changes the work tree does the same in submodules.
    pub(super) fn recurses(&mut self, args: &Args<'_>) -> bool {
        args.has_abbreviated("--recurse-submodules")
            || (!args.has("--no-recurse-submodules")
                && !self.submodules(None).is_empty()
                && self.settings().is_on("submodule.recurse"))
    }

    pub(super) fn reset_submodules(&mut self, paths: Option<&[&str]>) {
        for submodule in self.submodules(paths) {
            self.call.run(&["git", "-C", &submodule, "reset", "--hard", "--recurse-submodules"]);
        }
    }

    fn submodules(&mut self, paths: Option<&[&str]>) -> Vec<String> {
        let Some(root) = self.root() else { return Vec::new() };
        let specs = self.whole_or(&root, paths);
        let nested = self.call.files().nested_repositories(&root);
        nested.iter().filter(|path| specs.pick(path)).map(|path| text_of_path(path).into_owned()).collect()
    }

    fn in_each_submodule(&mut self) {
        let words = self.call.arguments.iter().skip_while(|word| *word == "foreach" || word.starts_with('-'));
        let text = words.map(String::as_str).collect::<Vec<_>>().join(" ");
        for submodule in self.submodules(None) {
            self.call.follow_shell(&text, &self.call.child_in(Some(&submodule), &["sh"]));
        }
    }

    pub(super) fn worktree(&mut self) {
        let args = self.call.args("-b -B --reason");
        match args.operands.as_slice() {
            ["remove", name] => self.remove_worktree(name, args.has_abbreviated("-f --force")),
            ["add", path, start @ ..] => {
                if let Some(branch) = args.value("-B") {
                    self.reset_branch(branch, start.first().unwrap_or(&"HEAD"));
                }
                self.make_repository(path);
            }
            _ => {}
        }
    }

    /// Without force git refuses if there are edits or untracked files, but not for ignored ones.
    fn remove_worktree(&mut self, name: &str, is_forced: bool) {
        let tree = match self.call.files().locate(&self.worktree_named(name), Follow::Links) {
            Location::Here(tree) if self.call.files().existed(&tree.real.join(".git")) => tree,
            Location::Uncertain(path) if !self.call.files().is_scratch(path.as_ref()) => {
                self.call.listings().miss();
                if !matches!(self.repository, Repository::Disposable) {
                    self.call.report(&files::UNKNOWN_TARGET, &path, say::removes_unknown_worktree());
                }
                return;
            }
            _ => return,
        };
        self.call.change(Operation::Delete, &tree, Stake::Safe(Safety::Kept));
        self.repository = Repository::At(tree.real);
        let forced = [TRACKED, &[Untracked, Ignored]].concat();
        self.discard(None, if is_forced { &forced } else { &[Ignored] });
        self.leave_detached_head(None);
    }

    /// git takes a work tree's last name in place of its path.
    fn worktree_named(&self, name: &str) -> String {
        let files = self.call.files();
        let record = self.root().filter(|_| !Hole::any_in(name) && !name.contains('/'));
        let record =
            record.map(|root| files.common_git_folder(&root).join("worktrees").join(name).join("gitdir"));
        let link = record.map(|record| files.peek(&Resolved::at(record))).unwrap_or_default();
        self.call.path(link.trim_end().strip_suffix("/.git").unwrap_or(name))
    }
}
