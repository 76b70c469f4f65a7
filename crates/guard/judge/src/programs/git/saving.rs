//! Commands that put work into git, which makes it safe.

use kingsentry_messages::git as say;
use kingsentry_shell::{Hole, Outcome};

use super::Git;
use super::pathspec::Pathspecs;
use crate::FileState::{self, Announced, Conflicted, Edited, Ignored, Staged, Untracked};
use crate::analysis::{Doubt, Follow, Saving};
use crate::rules::git;
use crate::{Exposure, target};

impl Git<'_, '_, '_> {
    pub(super) fn add(&mut self) {
        let args = self.call.args("--chmod");
        let (Some(root), false) = (self.root(), args.has("-n --dry-run")) else { return };
        let takes_all = args.has_abbreviated("-A --all -u --update --pathspec-from-file");
        if args.operands.is_empty() && !takes_all {
            return;
        }
        let specs = self.whole_or(&root, given(&args.operands));
        let mut states = vec![Edited, Announced, Staged, Conflicted];
        if !args.has("-u --update") {
            states.push(Untracked);
            states.extend(args.has("-f --force").then_some(Ignored));
        }
        let taken: Vec<_> = states.iter().copied().filter(|state| *state != Staged).collect();
        self.check_staged_secrets(&root, &specs, &taken);
        let is_partial = !specs.are_plain() || args.has("-p --patch -N --intent-to-add --pathspec-from-file");
        let is_missing = |base| self.call.files().entry(&crate::analysis::Resolved::at(base)).is_none();
        let doubt = match specs.bases().map(ToOwned::to_owned).any(is_missing) {
            _ if is_partial => Doubt::Partial,
            false if args.has_only("-A --all -u --update -f --force -v --verbose") => Doubt::Add(root),
            _ => Doubt::Always,
        };
        for saving in savings(&specs, &states, false) {
            let proof = self.proof(doubt.clone());
            self.call.draft().stage(saving, proof);
        }
    }

    pub(super) fn commit(&mut self) {
        let args =
            self.call.args("-m --message -F --file -C -c --author --date --fixup --squash --trailer -t");
        let mut message: String = args.values("-m --message").collect();
        message.extend(args.value("-F --file").map(|file| self.call.read(file)));
        if Hole::any_secret_in(&message) {
            self.call.expose(Exposure::InCommitMessage);
        }
        let (Some(root), false) = (self.root(), args.has("--dry-run")) else { return };
        if args.has("-n --no-verify") {
            self.call.report(&git::SKIP_HOOKS, target::COMMIT, say::skips_hooks());
        }
        let specs = self.whole_or(&root, given(&args.operands));
        let takes_edits = args.has("-a --all") || !args.operands.is_empty();
        self.check_staged_secrets(
            &root,
            &specs,
            if takes_edits { &[Edited, Announced, Staged] } else { &[Staged] },
        );
        let states: &[FileState] = match (takes_edits, self.call.work().has_unstaged_in(&root)) {
            // Whatever was taken out of the index may be a new file, which `-a` leaves behind.
            (_, true) => &[],
            (true, false) => &[Edited, Announced, Staged],
            (false, false) => &[Staged],
        };
        let mut saved = savings(&specs, states, false);
        if args.operands.is_empty() {
            saved.extend(self.call.work().staged());
        }
        // Without a message git waits for an editor, and it refuses a path that it does not track.
        let is_plain = !message.is_empty()
            && args.operands.is_empty()
            && args.has_only("-m --message -F --file -a --all -q --quiet -n --no-verify -s --signoff --amend --allow-empty")
            && !self.has_own_settings();
        let takes_none = args.has_abbreviated("-o --only") && args.operands.is_empty();
        if specs.are_plain() && !takes_none && !args.has("-p --patch --interactive") {
            self.save_all(saved, &if is_plain { Doubt::Commit(root) } else { Doubt::Always });
        }
        for branch in self.possible_branches() {
            self.call.draft().commit_to(branch);
        }
    }

    /// Whether the call gives git a setting that could make it refuse a commit.
    fn has_own_settings(&mut self) -> bool {
        let earlier = self.call.draft().settings.iter().map(|(key, _)| key.as_str());
        earlier.chain(self.global.values("-c")).any(|setting| !setting.starts_with("user."))
    }

    pub(super) fn save_all(&mut self, saved: Vec<Saving>, doubt: &Doubt) {
        for saving in saved {
            let proof = self.proof(doubt.clone());
            self.call.draft().save(saving, proof);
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
            self.call.make_directory(&format!("{folder}/.git"));
        }
    }

    /// Without force, git refuses to move onto a file.
    pub(super) fn move_file(&mut self) -> Outcome {
        let args = self.call.args("");
        if args.has("-n --dry-run") {
            return Outcome::unknown();
        }
        if let Some(to) = args.operands.last().and_then(|path| self.call.resolve(path, Follow::Nothing)) {
            self.call.draft().unstage(&to.real);
        }
        self.call.run_with(&["mv", if args.has("-f --force") { "-f" } else { "-n" }, "--"], &args.operands);
        Outcome::unknown()
    }
}

/// `None` for no paths, which to these commands means the whole repository.
pub(super) fn given<'p, 't>(paths: &'p [&'t str]) -> Option<&'p [&'t str]> {
    Some(paths).filter(|paths| !paths.is_empty())
}

pub(super) fn savings(specs: &Pathspecs, states: &[FileState], is_stash: bool) -> Vec<Saving> {
    specs
        .bases()
        .take(64)
        .map(|base| Saving { under: base.to_owned(), states: states.to_vec(), is_stash })
        .collect()
}
