//! What the call has done so far to save work, or to bring it back into harm's way.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kingsentry_shell::{MAX_SOURCE_BYTES, Moment};

use super::{Proof, Work};
use crate::analysis::files::View;
use crate::{Change, FileState};

/// Further saves in one call are forgotten, which only makes the judge stricter.
const MAX_SAVES: usize = 256;

/// Git does not show any of this yet, as nothing has run.
#[derive(Default)]
pub(crate) struct Draft {
    savings: Vec<(Saving, Proof)>,
    /// What `git add` has been given and no commit has taken yet.
    staged: Vec<(Saving, Proof)>,
    /// What the latest `git diff` has printed.
    pub(crate) printed_patch: Option<Patch>,
    /// Edits that are in a patch file outside their repository.
    patches: Vec<PatchFile>,
    /// Where staged edits may be in the work tree alone again, and staged new files untracked.
    unstaged: Vec<PathBuf>,
    pub(in crate::analysis) backups: Vec<Backup>,
    kept_branches: Vec<KeptBranch>,
    /// A remote's are named as in `origin/main`.
    pub(crate) dropped_branches: Vec<String>,
    /// A stash was popped here, so the work tree has its edits.
    pub(crate) popped: Vec<PathBuf>,
    /// A stash was applied here, so dropping it loses nothing.
    pub(crate) applied: Vec<(PathBuf, Option<String>, Proof)>,
    switches: Vec<Switch>,
    /// Edits were stashed or discarded here, so `.gitignore` may be as committed again.
    pub(crate) reverted: BTreeSet<PathBuf>,
    /// Each branch that was moved back, and where to. The work tree still has what its commits held.
    pub(crate) rewound: Vec<(PathBuf, String, String)>,
    /// Branches on which the call has made a commit.
    pub(crate) committed_to: BTreeSet<String>,
    /// What `git config` has set.
    pub(crate) settings: Vec<(String, String)>,
}

/// Work that a commit or a stash puts out of harm's way.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Saving {
    pub(crate) under: PathBuf,
    pub(crate) states: Vec<FileState>,
    pub(crate) is_stash: bool,
}

pub(crate) struct Patch {
    pub(crate) savings: Vec<Saving>,
    /// Without `--binary`, git only says that such files differ.
    pub(crate) has_binaries: bool,
    pub(crate) printed_at: Moment,
}

struct PatchFile {
    patch: Patch,
    path: PathBuf,
    /// The very text that the disk's draft has at `path`, for as long as the patch is there.
    content: Rc<str>,
    proof: Proof,
}

/// A branch whose commits the call has also put elsewhere: by a new branch or tag, a merge or a push.
struct KeptBranch {
    name: String,
    keeper: String,
    proof: Proof,
}

pub(crate) struct Switch {
    pub(crate) root: PathBuf,
    pub(crate) from: Option<String>,
    pub(crate) branch: String,
    pub(crate) proof: Proof,
}

pub(in crate::analysis) struct Backup {
    pub(in crate::analysis) original: PathBuf,
    pub(in crate::analysis) copy: PathBuf,
    pub(in crate::analysis) proof: Proof,
}

impl Saving {
    fn takes(&self, path: &Path, state: FileState) -> bool {
        path.starts_with(&self.under) && self.states.contains(&state)
    }
}

impl Draft {
    pub(crate) fn save(&mut self, saving: Saving, proof: Proof) {
        if self.savings.len() < MAX_SAVES {
            self.savings.push((saving, proof));
        }
    }

    pub(in crate::analysis) fn keep_patch(
        &mut self,
        patch: Patch,
        path: &Path,
        content: Rc<str>,
        proof: Proof,
    ) {
        if self.patches.len() < MAX_SAVES {
            self.patches.push(PatchFile { patch, path: path.to_owned(), content, proof });
        }
    }

    /// Text was added to a file, so the patches that were in it still are.
    pub(in crate::analysis) fn extend_patches(&mut self, before: &Rc<str>, after: &Rc<str>) {
        for file in self.patches.iter_mut().filter(|file| Rc::ptr_eq(&file.content, before)) {
            file.content = Rc::clone(after);
        }
    }

    pub(crate) fn has_patches(&self) -> bool {
        !self.patches.is_empty()
    }

    pub(crate) fn stage(&mut self, saving: Saving, proof: Proof) {
        if self.staged.len() < MAX_SAVES {
            self.staged.push((saving, proof));
        }
    }

    /// Takes what is at or under `base` out of the index.
    pub(crate) fn unstage(&mut self, base: &Path) {
        self.staged.retain(|(saving, _)| !saving.under.starts_with(base));
        if !self.unstaged.iter().any(|known| base.starts_with(known)) {
            self.unstaged.push(base.to_owned());
        }
    }

    /// Whether git's own answer about a file's state may be out of date.
    pub(crate) fn has_touched_index(&self) -> bool {
        !self.staged.is_empty() || !self.unstaged.is_empty()
    }

    pub(crate) fn keep_branch(&mut self, name: String, keeper: &str, proof: Proof) {
        if self.kept_branches.len() < MAX_SAVES {
            self.kept_branches.push(KeptBranch { name, keeper: keeper.to_owned(), proof });
        }
    }

    /// Returns the branches that were dropped while `keeper` had their commits.
    pub(crate) fn drop_keeper(&mut self, keeper: &str) -> Vec<String> {
        let lapsed = self.kept_branches.extract_if(.., |kept| kept.keeper == keeper);
        lapsed.map(|kept| kept.name).filter(|name| self.dropped_branches.contains(name)).collect()
    }

    pub(crate) fn commit_to(&mut self, branch: String) {
        self.kept_branches.retain(|kept| kept.name != branch);
        self.committed_to.insert(branch);
    }

    pub(crate) fn switch(&mut self, switch: Switch) {
        if self.switches.len() == MAX_SAVES {
            self.switches.remove(0);
        }
        self.switches.push(switch);
    }

    /// Takes back the call's own stashes. False if it made none.
    pub(crate) fn unstash(&mut self, repository: &Path) -> bool {
        let count = self.savings.len();
        self.savings.retain(|(saving, _)| !(saving.is_stash && saving.under.starts_with(repository)));
        self.savings.len() < count
    }

    /// Takes back the call's own commits, as a reset to an earlier one may. False if it made none.
    pub(crate) fn uncommit(&mut self, repository: &Path) -> bool {
        let count = self.savings.len();
        self.savings.retain(|(saving, _)| saving.is_stash || !saving.under.starts_with(repository));
        self.savings.len() < count
    }
}

impl Work<'_, '_> {
    /// What the call has surely added to the index.
    pub(crate) fn staged(&self) -> Vec<Saving> {
        let is_still_staged = |saving: &Saving| {
            !self.draft.unstaged.iter().any(|base| base.starts_with(&saving.under) && *base != saving.under)
        };
        let staged = self
            .draft
            .staged
            .iter()
            .filter(|(saving, proof)| is_still_staged(saving) && proof.holds(self.files));
        staged.map(|(saving, _)| saving.clone()).collect()
    }

    /// Whether some of what was staged before the call may no longer be.
    pub(crate) fn has_unstaged_in(&self, repository: &Path) -> bool {
        self.draft.unstaged.iter().any(|base| base.starts_with(repository))
    }

    pub(crate) fn is_unstaged(&self, path: &Path) -> bool {
        self.draft.unstaged.iter().any(|base| path.starts_with(base))
    }

    /// Whether a file may by now be in one of `states`.
    pub(crate) fn may_be_in(&self, Change { path, state }: &Change, states: &[FileState]) -> bool {
        use FileState::{Announced, Edited, Staged, Untracked};
        let is_unstaged = self.is_unstaged(path);
        let mut stagings =
            self.draft.staged.iter().filter(|(saving, _)| saving.takes(path, *state)).peekable();
        if stagings.peek().is_some() && states.contains(&Staged) {
            return true;
        }
        if !is_unstaged && stagings.any(|(_, proof)| proof.holds(self.files)) {
            return false;
        }
        // Git does not say which of these files `HEAD` has.
        let may_be_loose = is_unstaged && matches!(state, Staged | Edited | Announced);
        states.contains(state) || (may_be_loose && (states.contains(&Edited) || states.contains(&Untracked)))
    }

    /// Whether a commit, a stash or a patch of this call surely has the file.
    pub(super) fn is_saved(&self, repository: &Path, path: &Path, state: FileState) -> bool {
        // None takes anything from the repositories inside its own.
        let takes = |saving: &Saving| saving.under.starts_with(repository) && saving.takes(path, state);
        let is_text =
            || self.files.original_text(path, MAX_SOURCE_BYTES).is_some_and(|text| !text.contains('\0'));
        self.draft.savings.iter().any(|(saving, proof)| takes(saving) && proof.holds(self.files))
            || self.draft.patches.iter().any(|PatchFile { patch, path, content, proof }| {
                patch.savings.iter().any(takes)
                    && self.files.written_text(path).is_some_and(|now| Rc::ptr_eq(&now, content))
                    && proof.holds(self.files)
                    && (patch.has_binaries || is_text())
            })
    }

    pub(crate) fn is_branch_kept(&self, name: &str) -> bool {
        self.draft.kept_branches.iter().any(|kept| kept.name == name && kept.proof.holds(self.files))
    }

    pub(crate) fn has_stashed(&self, repository: &Path) -> bool {
        self.draft.savings.iter().any(|(saving, _)| saving.is_stash && saving.under.starts_with(repository))
    }

    pub(crate) fn latest_switch(&self, repository: &Path) -> Option<&Switch> {
        self.draft.switches.iter().rfind(|switch| switch.root == repository)
    }

    /// The branches that the call may have switched to, and whether it is surely on one of them.
    pub(crate) fn switched_to(&self, repository: &Path) -> (Vec<String>, bool) {
        let mut branches = Vec::new();
        for switch in self.draft.switches.iter().rev().filter(|switch| switch.root == repository) {
            branches.push(switch.branch.clone());
            if switch.proof.holds(self.files) {
                return (branches, true);
            }
        }
        (branches, false)
    }

    /// A copy of `path` that this call has surely made, and that is still there.
    pub(in crate::analysis) fn backup_of(&self, path: &Path) -> Option<PathBuf> {
        self.draft.backups.iter().rev().take(64).find_map(|Backup { original, copy, proof }| {
            let copy: PathBuf = copy.join(path.strip_prefix(original).ok()?).components().collect();
            let view = self.files.disk.view(&copy, &self.files.meter);
            (view == View::Real { path: path.to_owned(), is_copy: true } && proof.holds(self.files))
                .then_some(copy)
        })
    }
}
