//! What would be lost with a path.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::disk::View;
use super::repository::Allowance;
use super::{Analysis, Target, describe};
use crate::memory::Mark;
use crate::places::{self, Secrecy, file_name};
use crate::rules::{files, git, guard, secret, system};
use crate::words::fits_one_of;
use crate::{Entry, FileState, Kept, References, Rule, Scope, Tips};

/// What git keeps in `.git` only while it works.
const GIT_SCRATCH: &str = "*.lock *.sample gc.log gc.pid FETCH_HEAD ORIG_HEAD *_EDITMSG *.swp";

#[derive(Debug)]
pub(crate) enum Stake {
    /// Nothing, because the path … "is rebuildable".
    Safe(&'static str),
    Lost(Loss),
}

#[derive(Debug)]
pub(crate) struct Loss {
    pub(crate) rule: &'static Rule,
    /// The file that is at stake, which may lie inside the path that was asked about.
    pub(crate) path: PathBuf,
    /// Finishes "which …".
    pub(crate) why: &'static str,
    pub(crate) state: Option<FileState>,
}

fn lost(rule: &'static Rule, path: &Path, why: &'static str) -> Stake {
    Stake::Lost(Loss { rule, path: path.to_owned(), why, state: None })
}

impl Analysis<'_> {
    /// What is lost if `target`, and all that is in it, is gone.
    pub(crate) fn stake(&mut self, target: &Target) -> Stake {
        if let Some(stake) = self.stake_by_name(target) {
            return stake;
        }
        let inner: Vec<_> = self.disk.drafted_under(&target.real).cloned().collect();
        self.meter.charge(inner.len());
        let mut outcome = Stake::Safe("is not there");
        for path in inner.iter().chain([&target.real]) {
            outcome = match self.disk.view(path, &self.meter) {
                View::Absent => continue,
                View::Real { is_copy: true, .. } => Stake::Safe("is a copy"),
                View::Real { path, .. } | View::Written { work: Some(path), .. } => self.real_stake(&path),
                View::NewDirectory | View::NewLink(_) | View::Written { .. } => Stake::Safe("this call made"),
            };
            if matches!(outcome, Stake::Lost(_)) {
                break;
            }
        }
        outcome
    }

    /// The places that matter whatever is in them, and whether or not the probe can see them.
    pub(super) fn stake_by_name(&self, target: &Target) -> Option<Stake> {
        let path = &target.real;
        Some(if target.either(|path| self.home.starts_with(path)) {
            lost(&files::WIPE, path, "holds the whole home folder")
        } else if target.either(places::is_system_root) || target.either(places::is_disk) {
            lost(&files::WIPE, path, "the system needs")
        } else if let Some(guarded) = self.guarded_place(target, true) {
            lost(&guard::DISARM, &guarded, "the guard depends on")
        } else if let Some(protected) = self.protected_place(target) {
            lost(&files::PROTECTED, &protected, "the policy protects")
        } else if self.request.policy.releases(path) {
            Stake::Safe("the policy releases")
        } else if let Some(keys) = self.keys_in(target) {
            lost(&secret::DESTROY, &keys, "holds keys or credentials")
        } else if self.is_in_project(path) || self.is_scratch(path) {
            return None;
        } else if places::is_system(path) && !path.starts_with(&self.home) {
            lost(&system::FILES, path, "belongs to the system")
        } else if places::is_personal_folder(path, &self.home) && !self.is_new_or_own(path) {
            lost(&files::OUTSIDE, path, "is outside the project")
        } else {
            return None;
        })
    }

    fn real_stake(&mut self, path: &Path) -> Stake {
        let moved_work = self.request.memory.notes().find(|note| {
            note.mark == Mark::HoldsWork && (note.path.starts_with(path) || path.starts_with(&note.path))
        });
        let in_project = self.is_in_project(path);
        match self.disk.real_entry(path) {
            None => Stake::Safe("is not there"),
            Some(Entry::Link { .. } | Entry::Special) if in_project => Stake::Safe("holds no data"),
            Some(_) if self.is_backed_up(path) => Stake::Safe("this call has copied"),
            Some(_)
                if let Some(note) = moved_work.filter(|note| self.disk.real_entry(&note.path).is_some()) =>
            {
                lost(&files::UNSAVED, &note.path, "holds unsaved work that was moved there")
            }
            Some(_) if self.project.starts_with(path) && self.is_in_project(&self.project) => {
                lost(&files::UNSAVED, path, "holds the whole project")
            }
            Some(_) if in_project => self.project_stake(path),
            Some(_) if self.is_scratch(path) => self.scratch_stake(path),
            Some(_) if places::is_disposable(Path::new(file_name(path))) => Stake::Safe("is rebuildable"),
            Some(_) if self.is_new_or_own(path) => Stake::Safe("is the agent's own"),
            Some(_) => lost(&files::OUTSIDE, path, "is outside the project"),
        }
    }

    fn project_stake(&mut self, path: &Path) -> Stake {
        let relative = path.strip_prefix(&self.project).unwrap_or(path);
        if places::is_disposable(relative) {
            return Stake::Safe("is rebuildable");
        }
        if relative.iter().any(|name| name == ".git") {
            return self.history_stake(path);
        }
        let is_real_root = |folder: &&Path| self.disk.real_entry(&folder.join(".git")).is_some();
        match path.ancestors().skip(1).find(is_real_root) {
            Some(repository) => self.repository_stake(repository, path),
            None if self.holds_work(&self.project, path, false, &mut Allowance::default()) => {
                lost(&files::UNSAVED, path, "is not in git")
            }
            None => Stake::Safe("is rebuildable or the agent's own"),
        }
    }

    /// For a path that is `.git`, or in it.
    fn history_stake(&mut self, path: &Path) -> Stake {
        let has_no_commit = |known: Rc<References>| *known == References::default();
        if fits_one_of(file_name(path), GIT_SCRATCH) {
            Stake::Safe("is git's scratch file")
        } else if self.is_new_or_own(path) {
            Stake::Safe("is the agent's own")
        } else if path.ends_with(".git")
            && path.parent().and_then(|root| self.references(root)).is_some_and(has_no_commit)
            && self.disk.real_entry(&path.join("logs")).is_none()
        {
            Stake::Safe("holds no commit")
        } else {
            lost(&git::HISTORY, path, "holds the repository's history")
        }
    }

    fn repository_stake(&mut self, repository: &Path, path: &Path) -> Stake {
        let Some(changes) = self.changes(repository, path, Scope::Everything) else {
            return lost(&files::UNSAVED, path, "may hold unsaved work, as git gave no answer");
        };
        if let Some(change) = changes
            .iter()
            .find(|change| !self.has_left(&change.path, path) && self.is_unsaved(repository, change))
        {
            let (path, state) = (change.path.clone(), change.state);
            return Stake::Lost(Loss {
                rule: &files::UNSAVED,
                path,
                why: describe(state),
                state: Some(state),
            });
        }
        for submodule in self.submodules(repository).iter().filter(|submodule| submodule.starts_with(path)) {
            if let stake @ Stake::Lost(_) = self.repository_stake(submodule, submodule) {
                return stake;
            }
        }
        Stake::Safe(if changes.is_empty() {
            "git can restore"
        } else {
            "is rebuildable, saved or the agent's own"
        })
    }

    pub(crate) fn submodules(&self, repository: &Path) -> Vec<PathBuf> {
        let listing = self.request.probe.read(&repository.join(".gitmodules"), 1 << 16).unwrap_or_default();
        let settings = listing.lines().filter_map(|line| line.split_once('='));
        settings
            .filter(|(key, path)| key.trim() == "path" && !path.trim().is_empty() && !path.contains(".."))
            .map(|(_, path)| repository.join(path.trim()))
            .filter(|path| path != repository && self.disk.real_entry(&path.join(".git")).is_some())
            .collect()
    }

    fn scratch_stake(&mut self, path: &Path) -> Stake {
        if self.temporary_roots().any(|root| root == path) {
            return lost(&files::OUTSIDE, path, "other programs are using");
        }
        let is_checkout = |root: &PathBuf| self.is_scratch(root) && self.is_somebodys_repository(root);
        let Some(repository) = self.repository_of(path).filter(is_checkout) else {
            return Stake::Safe("is temporary");
        };
        match self.repository_stake(&repository, path) {
            Stake::Safe(_)
                if repository.join(".git").starts_with(path)
                    && self.disk.real_entry(&repository.join(".git")) == Some(Entry::Directory)
                    && self.commits_only_in(&repository, &Tips::AllBranches, Kept::Remotes) != Some(0) =>
            {
                lost(&git::HISTORY, path, "holds commits that were never pushed")
            }
            stake => stake,
        }
    }

    /// Whether this call made `path`, or the agent made all that is in it.
    fn is_new_or_own(&self, path: &Path) -> bool {
        match self.disk.real_entry(path) {
            None => self.disk.entry(path, &self.meter).is_some(),
            Some(_) => !self.holds_foreign(path, &mut Allowance::default()),
        }
    }

    fn holds_foreign(&self, path: &Path, allowance: &mut Allowance) -> bool {
        match self.disk.real_entry(path) {
            _ if allowance.is_spent(&self.meter) => true,
            Some(Entry::Directory) => {
                let names = self.request.probe.list(path);
                names.iter().any(|name| self.holds_foreign(&path.join(name), allowance))
            }
            _ => !self.request.authorship.is_agents_own(path),
        }
    }

    /// A path at or under `target` that the policy protects.
    fn protected_place(&self, target: &Target) -> Option<PathBuf> {
        let policy = self.request.policy;
        if target.either(|path| policy.protects(path)) {
            return Some(target.real.clone());
        }
        let mut pending = vec![target.real.clone()];
        while let Some(path) = pending.pop() {
            self.meter.spend(1).ok()?;
            if policy.protects(&path) && self.disk.entry(&path, &self.meter).is_some() {
                return Some(path);
            }
            let may_hold =
                policy.protected_roots().any(|root| root.starts_with(&path) || path.starts_with(root));
            if may_hold
                && !self.is_disposable(&path)
                && self.disk.entry(&path, &self.meter) == Some(Entry::Directory)
            {
                pending.extend(self.disk.list(&path, &self.meter).iter().map(|name| path.join(name)));
            }
        }
        None
    }

    /// A store of the person's keys that `target` is or holds.
    fn keys_in(&self, target: &Target) -> Option<PathBuf> {
        if self.is_in_project(&target.real) || self.is_scratch(&target.real) {
            return None;
        }
        let is_store = target.either(|path| places::secrecy(path, &self.home) == Some(Secrecy::Store));
        if is_store && !self.is_new_or_own(&target.real) {
            return Some(target.written.clone());
        }
        places::stores_in_home(&self.home).find(|store| {
            store.starts_with(&target.real) && *store != target.real && self.disk.real_entry(store).is_some()
        })
    }
}
