//! Putting work into the stash, taking it out, and dropping it.

use std::path::{Path, PathBuf};

use kingsentry_messages::git as say;

use super::saving::{given, savings};
use super::{Git, Repository};
use crate::FileState::{Edited, Ignored, Staged, Untracked};
use crate::analysis::{Doubt, Saving};
use crate::programs::Args;
use crate::rules::git;
use crate::target;

impl Git<'_, '_, '_> {
    pub(super) fn stash(&mut self) {
        let args = self.call.args("-m --message");
        let verb = if args.dashes == Some(0) { "push" } else { args.operand(0).unwrap_or("push") };
        let root = match &self.repository {
            Repository::At(root) => root.clone(),
            Repository::Unseen if matches!(verb, "drop" | "clear") => {
                return self.call.report(&git::STASH, target::UNSEEN_STASH, say::drops_unseen_stash());
            }
            _ => return,
        };
        if matches!(verb, "pop" | "apply" | "branch") {
            self.take_stash(&root, args.operand(if verb == "branch" { 2 } else { 1 }));
        }
        match verb {
            "push" | "save" if !args.has("-p --patch -S --staged") => self.push_stash(root, &args),
            "pop" | "branch" => {
                let draft = self.call.draft();
                draft.unstage(&root);
                if !draft.unstash(&root) {
                    draft.popped.push(root);
                }
            }
            "apply" => {
                let proof = self.proof(Doubt::Always);
                self.call.draft().applied.push((root, args.operand(1).map(str::to_owned), proof));
            }
            "drop" | "clear" => self.drop_stash(&root, verb == "drop", args.operand(1)),
            _ => {}
        }
    }

    fn push_stash(&mut self, root: PathBuf, args: &Args<'_>) {
        let paths = match args.operand(0) {
            Some("save") if args.dashes != Some(0) => None,
            Some("push") if args.dashes != Some(0) => given(args.operands_from(1)),
            _ => given(&args.operands),
        };
        let specs = self.whole_or(&root, paths);
        let takes_new = args.has("-u --include-untracked -a --all");
        // Whatever was taken out of the index may be a new file by now.
        let takes_tracked = takes_new || !self.call.work().has_unstaged_in(&root);
        let mut states = if takes_tracked { vec![Edited, Staged] } else { Vec::new() };
        states.extend(takes_new.then_some(Untracked));
        states.extend(args.has("-a --all").then_some(Ignored));
        let mut saved = savings(&specs, &states, true);
        if paths.is_none() {
            saved.extend(
                self.call.work().staged().into_iter().map(|saving| Saving { is_stash: true, ..saving }),
            );
        }
        // What a pattern picks is not worked out, and a path that git does not know fails them all.
        let is_plain = paths.is_none()
            && args.has_only("-m --message -u --include-untracked -a --all -q --quiet -k --keep-index");
        self.call.draft().reverted.insert(root.clone());
        if specs.are_plain() {
            self.save_all(saved, &if is_plain { Doubt::Stash(root) } else { Doubt::Always });
        }
    }

    fn drop_stash(&mut self, root: &Path, is_one: bool, name: Option<&str>) {
        let had_own = self.call.draft().unstash(root);
        let applied =
            self.call.draft().applied.pop_if(|(of, applied, _)| of == root && applied.as_deref() == name);
        if is_one && applied.is_some_and(|(.., proof)| proof.holds(self.call.files())) {
            self.call.draft().popped.extend((!had_own).then(|| root.to_owned()));
        } else if had_own || self.call.files().references(root).is_none_or(|references| references.has_stash)
        {
            match name {
                _ if !is_one => self.call.report(&git::STASH, target::EVERY_STASH, say::drops_every_stash()),
                Some(name) => self.call.report(&git::STASH, name, say::drops_stash(name)),
                None => self.call.report(&git::STASH, target::LATEST_STASH, say::drops_latest_stash()),
            }
        }
    }
}
