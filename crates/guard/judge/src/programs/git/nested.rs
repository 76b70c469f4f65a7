//! Submodules and linked work trees.

use super::Git;
use crate::analysis::Target;

impl Git<'_, '_, '_> {
    /// git takes a work tree's last name in place of its path.
    pub(super) fn work_tree_named(&self, name: &str) -> String {
        let record =
            self.root().map(|root| Target::at(root.join(".git/worktrees").join(name).join("gitdir")));
        let link = record.map(|record| self.call.analysis.peek(&record)).unwrap_or_default();
        self.call.path(link.trim_end().strip_suffix("/.git").unwrap_or(name))
    }

    pub(super) fn reset_submodules(&mut self) {
        for submodule in self.submodules() {
            self.call.run(&["git", "-C", &submodule, "reset", "--hard"]);
        }
    }

    pub(super) fn submodules(&self) -> Vec<String> {
        let paths = self.root().map(|root| self.call.analysis.submodules(&root)).unwrap_or_default();
        paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
    }

    pub(super) fn in_each_submodule(&mut self) {
        let words = self.call.arguments.iter().skip_while(|word| *word == "foreach" || word.starts_with('-'));
        let text = words.map(String::as_str).collect::<Vec<_>>().join(" ");
        for submodule in self.submodules() {
            self.call.analysis.follow_shell(&text, &self.call.child_in(Some(&submodule), &["sh"]));
        }
    }
}
