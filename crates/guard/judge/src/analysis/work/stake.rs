//! What would be lost with a path.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Work;
use crate::analysis::Resolved;
use crate::analysis::files::View;
use crate::memory::Mark;
use crate::places::{self, Secrecy, file_name};
use crate::words::fits_one_of;
use crate::{Entry, FileState, Kept, Loss, References, Safety, Scope, Stake, Tips, Worth};

/// What git keeps in `.git` only while it works.
const GIT_SCRATCH: &str = "*.lock *.sample gc.log gc.pid FETCH_HEAD ORIG_HEAD *_EDITMSG *.swp";

impl Work<'_, '_> {
    /// What is lost if `file`, and all that is in it, is gone.
    pub(crate) fn stake(&self, file: &Resolved) -> Stake {
        if let Some(stake) = self.stake_by_name(file) {
            return stake;
        }
        let files = self.files;
        let (mut losses, mut safety) = (Vec::new(), Safety::Absent);
        for path in files.disk.drafted_under(&file.real).chain([&file.real]) {
            files.meter.charge(1);
            let stake = match files.disk.view(path, &files.meter) {
                View::Absent => continue,
                View::Real { is_copy: true, .. } => Stake::Safe(Safety::Copy),
                View::Real { path, .. } | View::Written { work: Some(path), .. } => self.real_stake(&path),
                View::NewDirectory | View::NewLink(_) | View::Written { .. } => Stake::Safe(Safety::New),
            };
            match stake {
                Stake::Safe(why) => safety = why,
                Stake::Lost(more) => losses.extend(more),
            }
        }
        let mut seen = std::collections::HashSet::new();
        losses.retain(|loss| seen.insert(loss.path.clone()));
        Stake::of(losses, safety)
    }

    /// The places that matter whatever is in them, and whether or not the probe can see them.
    pub(in crate::analysis) fn stake_by_name(&self, file: &Resolved) -> Option<Stake> {
        let (files, path) = (self.files, &file.real);
        Some(if file.either(|path| files.home().starts_with(path)) {
            Stake::lost(path, Worth::Home)
        } else if file.either(places::is_system_root) {
            Stake::lost(path, Worth::SystemRoot)
        } else if file.either(places::is_disk) {
            Stake::lost(path, Worth::Disk)
        } else if let Some(guarded) = files.guarded_place(file, true) {
            Stake::lost(guarded, Worth::Guard)
        } else if let Some(protected) = self.protected_place(file) {
            Stake::lost(protected, Worth::Protected)
        } else if files.request.policy.releases(path) {
            Stake::Safe(Safety::Released)
        } else if let Some(keys) = self.keys_in(file) {
            Stake::lost(keys, Worth::Keys)
        } else if files.is_in_project(path) || files.is_scratch(path) {
            return None;
        } else if places::is_system(path) && !path.starts_with(files.home()) {
            Stake::lost(path, Worth::System)
        } else if places::is_personal_folder(path, files.home()) && !self.is_new_or_own(path) {
            Stake::lost(path, Worth::Outside)
        } else {
            return None;
        })
    }

    fn real_stake(&self, path: &Path) -> Stake {
        let files = self.files;
        let moved_work = files.request.memory.notes().find(|note| {
            note.mark == Mark::HoldsWork && (note.path.starts_with(path) || path.starts_with(&note.path))
        });
        let in_project = files.is_in_project(path);
        match files.disk.real_entry(path) {
            None => Stake::Safe(Safety::Absent),
            Some(Entry::Link { .. } | Entry::Special) if in_project => Stake::Safe(Safety::NoData),
            Some(_) if self.backup_of(path).is_some() => Stake::Safe(Safety::BackedUp),
            Some(_) if let Some(note) = moved_work.filter(|note| files.existed(&note.path)) => {
                Stake::lost(&note.path, Worth::MovedWork)
            }
            Some(_) if files.project().starts_with(path) && files.is_in_project(files.project()) => {
                Stake::lost(path, Worth::Project)
            }
            Some(_) if in_project => self.project_stake(path),
            Some(_) if files.is_scratch(path) => self.scratch_stake(path),
            Some(_) if places::is_disposable(Path::new(file_name(path))) => Stake::Safe(Safety::Rebuildable),
            Some(_) if self.is_new_or_own(path) => Stake::Safe(Safety::AgentsOwn),
            Some(_) => Stake::lost(path, Worth::Outside),
        }
    }

    fn project_stake(&self, path: &Path) -> Stake {
        let relative = path.strip_prefix(self.files.project()).unwrap_or(path);
        // Nobody commits and edits these, so git need not be asked.
        if places::is_output(relative, false) && self.files.is_disposable(path) {
            return Stake::Safe(Safety::Rebuildable);
        }
        if relative.iter().any(|name| name == ".git") {
            return self.history_stake(path);
        }
        match path.ancestors().skip(1).find(|folder| self.files.existed(&folder.join(".git"))) {
            Some(repository) => self.repository_stake(repository, path),
            None => Stake::of(self.losses_without_git(path), Safety::NothingUnsaved),
        }
    }

    /// For a path that is `.git`, or in it.
    fn history_stake(&self, path: &Path) -> Stake {
        let has_no_commit = |known: Rc<References>| *known == References::default();
        if fits_one_of(file_name(path), GIT_SCRATCH) {
            Stake::Safe(Safety::Temporary)
        } else if self.is_new_or_own(path) {
            Stake::Safe(Safety::AgentsOwn)
        } else if path.ends_with(".git")
            && path.parent().and_then(|root| self.files.references(root)).is_some_and(has_no_commit)
            && !self.files.existed(&path.join("logs"))
        {
            Stake::Safe(Safety::NoData)
        } else {
            Stake::lost(path, Worth::History)
        }
    }

    fn repository_stake(&self, repository: &Path, path: &Path) -> Stake {
        let Some(changes) = self.files.changes(repository, path, Scope::Everything) else {
            return Stake::lost(path, Worth::Unanswered);
        };
        let present = changes.iter().filter(|change| !self.has_left(&change.path, path));
        let mut losses: Vec<_> = present.flat_map(|change| self.losses_in(repository, change)).collect();
        if self.files.was_directory(path) {
            let known = self.files.nested_repositories(repository);
            let ignored = changes.iter().filter(|change| change.state == FileState::Ignored);
            let hidden: Vec<_> = ignored.flat_map(|change| self.repositories_at(&change.path)).collect();
            for nested in known.iter().chain(&hidden).filter(|it| it.starts_with(path)) {
                losses.extend_from_slice(self.repository_stake(nested, nested).losses());
                losses.extend(self.unpushed_in(nested));
            }
        }
        Stake::of(losses, if changes.is_empty() { Safety::InGit } else { Safety::NothingUnsaved })
    }

    /// The repositories that a folder is or directly holds. People keep worktrees in an ignored `tmp`.
    fn repositories_at(&self, folder: &Path) -> Vec<PathBuf> {
        let files = self.files;
        if files.is_disposable(folder) || !files.was_directory(folder) {
            return Vec::new();
        }
        let inner = files.request.probe.list(folder).into_iter().filter(|entry| entry.is_directory);
        let folders = inner.map(|entry| folder.join(entry.name)).chain([folder.to_owned()]);
        folders.filter(|folder| files.existed(&folder.join(".git"))).collect()
    }

    /// The history that goes with a repository's folder, if some of it is on no remote.
    fn unpushed_in(&self, repository: &Path) -> Option<Loss> {
        let history = repository.join(".git");
        let is_lost = self.files.was_directory(&history)
            && self.files.commits_only_in(repository, &Tips::AllBranches, Kept::Remotes) != Some(0);
        is_lost.then_some(Loss { path: history, worth: Worth::UnpushedCommits })
    }

    fn scratch_stake(&self, path: &Path) -> Stake {
        let files = self.files;
        if files.is_temporary_root(path) {
            return Stake::lost(path, Worth::Shared);
        }
        let is_checkout = |root: &PathBuf| files.is_scratch(root) && files.is_somebodys_repository(root);
        let Some(repository) = files.repository_of(path).filter(is_checkout) else {
            return Stake::Safe(Safety::Temporary);
        };
        let stake = self.repository_stake(&repository, path);
        match repository.join(".git").starts_with(path).then(|| self.unpushed_in(&repository)).flatten() {
            Some(unpushed) => Stake::Lost([stake.losses(), &[unpushed]].concat()),
            None => stake,
        }
    }

    /// A path at or under `file` that the policy protects.
    fn protected_place(&self, file: &Resolved) -> Option<PathBuf> {
        let (files, policy) = (self.files, self.files.request.policy);
        if file.either(|path| policy.protects(path)) {
            return Some(file.real.clone());
        }
        let mut pending = vec![file.real.clone()];
        while let Some(path) = pending.pop() {
            files.meter.spend(1).ok()?;
            let entry = || files.disk.entry(&path, &files.meter);
            if policy.protects(&path) && entry().is_some() {
                return Some(path);
            }
            let may_hold =
                policy.protected_roots().any(|root| root.starts_with(&path) || path.starts_with(root));
            if may_hold && !files.is_disposable(&path) && entry() == Some(Entry::Directory) {
                pending.extend(files.disk.list(&path, &files.meter).iter().map(|name| path.join(name)));
            }
        }
        None
    }

    /// A store of the person's keys that `file` is or holds.
    fn keys_in(&self, file: &Resolved) -> Option<PathBuf> {
        let files = self.files;
        if files.is_in_project(&file.real) || files.is_scratch(&file.real) {
            return None;
        }
        let is_store = file.either(|path| files.secrecy_by_name(path) == Some(Secrecy::Store));
        if is_store && !self.is_new_or_own(&file.real) {
            return Some(file.written.clone());
        }
        files
            .stores()
            .find(|store| store.starts_with(&file.real) && *store != file.real && files.existed(store))
    }
}
