//! Commands that put work into git, which makes it safe and may make a secret public.

use std::path::Path;

use kingsentry_shell::{Hole, Outcome};

use super::pathspec::Pathspecs;
use super::{Git, Repository};
use crate::FileState::{self, Conflicted, Edited, Ignored, Staged, Untracked};
use crate::Scope;
use crate::analysis::{Analysis, Saving, Target};
use crate::places::file_name;
use crate::rules::{git, secret};

impl Git<'_, '_, '_> {
    pub(super) fn add(&mut self) {
        let args = self.call.args("--chmod");
        let (Some(root), false) = (self.root(), args.has("-n --dry-run")) else { return };
        let specs = self.whole_or(&root, &args.operands);
        let mut states = vec![Edited, Staged, Conflicted];
        if !args.has("-u --update") {
            states.push(Untracked);
            states.extend(args.has("-f --force").then_some(Ignored));
            self.check_added_secrets(&root, &specs, &states);
        }
        if specs.are_plain() && !args.has("-p --patch -N --intent-to-add") {
            for saving in savings(&specs, &states, false) {
                self.call.analysis.stage(saving);
            }
        }
    }

    fn check_added_secrets(&mut self, root: &Path, specs: &Pathspecs, states: &[FileState]) {
        let analysis = &mut *self.call.analysis;
        for base in specs.bases().take(64) {
            let mut files = analysis.secret_files_under(&Target::at(base.to_owned()));
            files.push(Target::at(base.to_owned()));
            for file in files.iter().filter(|file| specs.pick(&file.real)) {
                let content = analysis.read_target(file);
                if !Hole::any_secret_in(&content) && Analysis::literal_secret(&content).is_none() {
                    continue;
                }
                let is_taken = if no_longer_ignores(analysis, root, file_name(&file.real)) {
                    true
                } else if analysis.disk.real_entry(&file.real).is_none() {
                    // A file that this call made is not ignored yet as far as git can say.
                    states.contains(&Ignored) || file.real == base
                } else {
                    // A key that is written out in a tracked file is in git already.
                    let is_new = |state| state != Edited || Hole::any_secret_in(&content);
                    let changes = analysis.changes(root, &file.real, Scope::Everything).unwrap_or_default();
                    changes.iter().any(|change| states.contains(&change.state) && is_new(change.state))
                };
                if is_taken {
                    let shown = analysis.show(&file.real);
                    analysis.report(
                        &secret::COMMIT,
                        &shown,
                        &format!("adds {shown}, which holds secrets, to git"),
                    );
                }
            }
        }
    }

    pub(super) fn commit(&mut self) {
        let args =
            self.call.args("-m --message -F --file -C -c --author --date --fixup --squash --trailer -t");
        let mut message: String = args.values("-m --message").collect();
        message.extend(args.value("-F --file").map(|file| self.call.read(file)));
        if Hole::any_secret_in(&message) {
            let summary = format!("puts {} into a commit message", self.call.analysis.secret_source());
            self.call.report(&secret::COMMIT, "the commit", &summary);
        }
        let (Some(root), false) = (self.root(), args.has("--dry-run")) else { return };
        if args.has("-n --no-verify") {
            self.call.report(&git::SKIP_HOOKS, "the commit", "skips the repository's hooks");
        }
        let specs = self.whole_or(&root, &args.operands);
        let takes_edits = args.has("-a --all") || !args.operands.is_empty();
        let mut saved = savings(&specs, if takes_edits { &[Edited, Staged] } else { &[Staged] }, false);
        if args.operands.is_empty() {
            saved.extend(self.call.analysis.take_staged());
        }
        self.save_all(&specs, saved);
        let branch = self.current_branch();
        self.call.analysis.repositories.committed_to.extend(branch);
    }

    pub(super) fn stash(&mut self) {
        let args = self.call.args("-m --message");
        let verb = if args.dashes == Some(0) { "push" } else { args.operand(0).unwrap_or("push") };
        let root = match &self.repository {
            Repository::At(root) => root.clone(),
            Repository::Unseen if matches!(verb, "drop" | "clear") => {
                return self.call.report(&git::STASH, "a stash", "drops stashed work");
            }
            _ => return,
        };
        let repositories = &mut self.call.analysis.repositories;
        match verb {
            "push" | "save" if !args.has("-p --patch -S --staged") => {
                let paths = if verb == "save" {
                    &[]
                } else {
                    args.operands_from(usize::from(args.operand(0) == Some("push")))
                };
                let specs = self.whole_or(&root, paths);
                let mut states = vec![Edited, Staged];
                states.extend(args.has("-u --include-untracked -a --all").then_some(Untracked));
                states.extend(args.has("-a --all").then_some(Ignored));
                let mut saved = savings(&specs, &states, true);
                if paths.is_empty() {
                    let staged = self.call.analysis.take_staged().into_iter();
                    saved.extend(staged.map(|saving| Saving { is_stash: true, ..saving }));
                }
                self.save_all(&specs, saved);
            }
            "pop" => {
                let was_own = repositories.unstash(&root);
                repositories.popped.extend((!was_own).then_some(root));
            }
            "apply" => repositories.applied.push((root, args.operand(1).map(str::to_owned))),
            "drop" | "clear" => self.drop_stash(&root, verb == "drop", args.operand(1)),
            _ => {}
        }
    }

    /// What a pattern picks is not worked out, so nothing counts as saved by one.
    fn save_all(&mut self, specs: &Pathspecs, saved: Vec<Saving>) {
        if specs.are_plain() {
            for saving in saved {
                self.call.analysis.save(saving);
            }
        }
    }

    fn drop_stash(&mut self, root: &Path, is_one: bool, name: Option<&str>) {
        let analysis = &mut *self.call.analysis;
        let applied = (root.to_owned(), name.map(str::to_owned));
        let had_own = analysis.repositories.unstash(root);
        if is_one && analysis.repositories.applied.contains(&applied) {
            analysis.repositories.applied.retain(|known| *known != applied);
            analysis.repositories.popped.extend((!had_own).then_some(applied.0));
        } else if had_own || analysis.references(root).is_none_or(|references| references.has_stash) {
            let target = if is_one { name.unwrap_or("the latest stash") } else { "every stash" };
            analysis.report(&git::STASH, target, &format!("drops {target}, and the work that is kept in it"));
        }
    }

    pub(super) fn create(&mut self) {
        let args = self.call.args(
            "-b --branch --initial-branch --depth -o --origin -c --config --template --filter --reference",
        );
        let from_source = |source: &str| {
            source.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next().map(str::to_owned)
        };
        let folder = match (self.call.name, args.operands.as_slice()) {
            ("init", [folder]) | ("clone", [_, folder]) => Some((*folder).to_owned()),
            ("init", _) => Some(".".to_owned()),
            (_, [source]) => from_source(source),
            _ => None,
        };
        self.make_repository(&folder.unwrap_or_default());
    }

    pub(super) fn make_repository(&mut self, folder: &str) {
        if !folder.is_empty() && !Hole::any_in(folder) {
            self.call.analysis.make_directory(&self.call.path(&format!("{folder}/.git")));
        }
    }

    /// Without force, git refuses to move onto a file.
    pub(super) fn move_file(&mut self) -> Outcome {
        let args = self.call.args("");
        let mode = if args.has("-f --force") { "-f" } else { "-n" };
        if args.has("-n --dry-run") {
            Outcome::unknown()
        } else {
            self.call.run_with(&["mv", mode, "--"], &args.operands)
        }
    }

    fn whole_or(&mut self, root: &Path, paths: &[&str]) -> Pathspecs {
        if paths.is_empty() {
            Pathspecs::everything_in(root)
        } else {
            Pathspecs::parse(self.call, root, paths)
        }
    }
}

/// Whether this call has taken `name` out of the repository's `.gitignore`.
fn no_longer_ignores(analysis: &Analysis<'_>, root: &Path, name: &str) -> bool {
    let list = Target::at(root.join(".gitignore"));
    let before = analysis.request.probe.read(&list.real, 1 << 16).unwrap_or_default();
    let after = analysis.peek(&list);
    // Of a file that `sed` edited, only the script is known, and it names what it changes.
    let is_taken_out = analysis.entry(&list).is_none() || after.contains(name) == Hole::any_in(&after);
    let exception = format!("!{name}");
    let is_excepted = |list: &str| list.lines().any(|line| line == exception);
    (before.contains(name) && is_taken_out) || (is_excepted(&after) && !is_excepted(&before))
}

fn savings(specs: &Pathspecs, states: &[FileState], is_stash: bool) -> Vec<Saving> {
    specs
        .bases()
        .take(64)
        .map(|base| Saving { under: base.to_owned(), states: states.to_vec(), is_stash })
        .collect()
}
