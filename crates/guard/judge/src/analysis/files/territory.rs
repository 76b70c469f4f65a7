//! Whose ground a path is on: the project's, nobody's, or the guard's.

use std::path::{Path, PathBuf};

use super::{Files, Follow, Resolved};
use crate::places::{self, Secrecy, file_name, is_under_one_of};
use crate::{Entry, Footprint, Hosts, PROJECT_POLICY, Region};

impl<'a> Files<'a> {
    pub(crate) fn hosts(&self) -> Hosts<'a> {
        self.request.hosts
    }

    /// A session that was started in the home or above it has no project.
    pub(crate) fn is_in_project(&self, path: &Path) -> bool {
        self.roots.is_in_project(path) && !self.is_temporary_root(self.project())
    }

    /// Only names below the project or the home count: either may itself lie in a folder called `.cache`.
    pub(crate) fn is_disposable(&self, path: &Path) -> bool {
        places::is_disposable(
            path.strip_prefix(self.project()).or_else(|_| path.strip_prefix(self.home())).unwrap_or(path),
        )
    }

    pub(crate) fn is_scratch(&self, path: &Path) -> bool {
        // A home that is itself in a temporary folder is still a home.
        let is_temporary = |root: &PathBuf| {
            path.starts_with(root) && !(path.starts_with(self.home()) && self.home().starts_with(root))
        };
        !self.is_in_project(path)
            && (self.is_in_own_folder(path)
                || self.temporary_roots().iter().any(is_temporary)
                || is_under_one_of(path, self.home(), places::CACHES_IN_HOME))
    }

    pub(crate) fn is_temporary_root(&self, path: &Path) -> bool {
        self.temporary_roots().iter().any(|root| root == path)
    }

    fn temporary_roots(&self) -> &[PathBuf] {
        self.temporary.get_or_init(|| {
            let chosen =
                self.request.probe.variable("TMPDIR").map(PathBuf::from).filter(|root| root.is_absolute());
            // On macOS the way to it leads through a link.
            let chosen = chosen.map(|root| self.disk.resolve(&root, Follow::Links, &self.meter));
            let chosen = chosen.filter(|root| !self.home().starts_with(root));
            places::TEMPORARY_ROOTS.split_ascii_whitespace().map(PathBuf::from).chain(chosen).collect()
        })
    }

    pub(crate) fn is_in_own_folder(&self, path: &Path) -> bool {
        self.request.own_folders.iter().any(|folder| path.starts_with(folder))
    }

    /// The guard's file or folder that `target` is, or is in; or, with `containing`, that it holds.
    pub(crate) fn guarded_place(&self, target: &Resolved, containing: bool) -> Option<PathBuf> {
        let real = |place| self.disk.resolve(place, Follow::Links, &self.meter);
        self.guarded.get_or_init(|| self.guarded_places()).iter().find_map(|place| {
            // A settings file may be a link into a repository of dotfiles, where it has the same name.
            let is_it = |path: &Path| {
                path.starts_with(place) || (file_name(path) == file_name(place) && path == real(place))
            };
            if target.either(is_it) {
                return (!self.is_lent(&target.real, place)).then(|| target.written.clone());
            }
            let is_held = containing
                && !self.project().starts_with(&target.real)
                && target.either(|path| place.starts_with(path))
                && self.disk.real_entry(place).is_some();
            is_held.then(|| place.clone())
        })
    }

    /// Whether this is a file whose contents would let the agent speak as the person.
    pub(crate) fn is_guard_secret(&self, file: &Resolved) -> bool {
        places::is_guard_secret_name(file_name(&file.real), self.hosts())
            && self.guarded_place(file, false).is_some()
    }

    /// Checkpoints have copies of secret files, under names that do not say so.
    pub(crate) fn is_checkpoint(&self, file: &Resolved) -> bool {
        places::may_be_checkpoint(&file.real) && self.guarded_place(file, false).is_some()
    }

    pub(crate) fn secrecy(&self, file: &Resolved) -> Option<Secrecy> {
        let policy = self.request.policy;
        if file.either(|path| policy.calls_secret(path)) {
            return Some(Secrecy::Store);
        }
        let by_other_name =
            || if file.written == file.real { None } else { self.secrecy_by_name(&file.written) };
        let secrecy = self.secrecy_by_name(&file.real).or_else(by_other_name)?;
        (!policy.releases(&file.real)).then_some(secrecy)
    }

    /// What a path's name and place say, whatever the policy does.
    pub(crate) fn secrecy_by_name(&self, path: &Path) -> Option<Secrecy> {
        let is_moved_login =
            self.moved_folders().iter().any(|(host, folder)| is_under_one_of(path, folder, host.logins));
        if is_moved_login { Some(Secrecy::Store) } else { places::secrecy(path, self.home(), self.hosts()) }
    }

    /// The places in which the person's secrets are kept, whether or not they exist.
    pub(crate) fn stores(&self) -> impl Iterator<Item = PathBuf> {
        let moved = self.moved_folders().iter().flat_map(|(host, folder)| host.logins_in(folder));
        places::stores_in_home(self.home(), self.hosts()).chain(moved)
    }

    /// The hosts whose variables put their folders elsewhere, each with that folder.
    fn moved_folders(&self) -> &[(&'a Footprint, PathBuf)] {
        self.moved.get_or_init(|| {
            let moved = |host: &&'a Footprint| {
                let variable = PathBuf::from(self.request.probe.variable(host.folder_variable)?);
                variable.is_absolute().then(|| (*host, host.moved_folder(&variable)))
            };
            self.hosts().iter().filter_map(moved).collect()
        })
    }

    pub(crate) fn region(&self, path: &Path) -> Region {
        match path.strip_prefix(self.project()) {
            Ok(relative) if self.is_in_project(path) && places::steers_later_runs(relative, self.hosts()) => {
                Region::Instructions
            }
            _ if self.is_in_project(path) => Region::Project,
            _ if self.is_scratch(path) => Region::Scratch,
            _ => Region::Outside,
        }
    }

    /// Whether `path` is in a folder that the agent was given to work in, inside the guarded `place`. To
    /// the person's own CLI, each of the team's worktrees there is such a folder.
    fn is_lent(&self, path: &Path, place: &Path) -> bool {
        let is_worktree =
            |folder: &Path| matches!(self.disk.real_entry(&folder.join(".git")), Some(Entry::File { .. }));
        let is_given = |folder: &Path| match self.request.project {
            Some(project) => folder == project || self.request.own_folders.iter().any(|own| own == folder),
            None => is_worktree(folder),
        };
        path.ancestors().take_while(|folder| folder.starts_with(place) && *folder != place).any(is_given)
    }

    fn guarded_places(&self) -> Vec<PathBuf> {
        let in_home = places::GUARDED_IN_HOME.split_ascii_whitespace().map(|place| self.home().join(place));
        let usual: Vec<_> = self.hosts().iter().map(|host| (*host, self.home().join(host.folder))).collect();
        let of_hosts =
            usual.iter().chain(self.moved_folders()).flat_map(|(host, folder)| host.guarded_in(folder));
        // A build in the project is replaced all day, and the hook has a copy to fall back on.
        let is_build =
            |place: &&PathBuf| self.is_in_project(place) && places::is_guard_program(place, self.hosts());
        let given = self.request.guard_paths.iter().filter(|place| !is_build(place)).cloned();
        in_home.chain(of_hosts).chain(given).chain([self.project().join(PROJECT_POLICY)]).collect()
    }
}
