//! What is saved before a call, and the same paths after it.

use std::path::{Path, PathBuf};

use kingsentry_messages::{Message, undo};
use serde::{Deserialize, Serialize};

use crate::git::Repository;
use crate::listing::{Listing, Node, Skip};
use crate::scan::Scanner;
use crate::store::{Blob, Generations};
use crate::{Error, Result, Store, encoding};

/// What a call is known to do. All paths are absolute, and may lie outside the project.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    /// It runs code that may change anything in the project.
    pub is_unread: bool,
    /// It changes refs or the index.
    pub changes_git: bool,
    /// It leaves commits or a stash without a ref.
    pub loses_history: bool,
    /// Files and folders that it changes. A folder of output, or one outside the project, is not saved.
    #[serde(with = "encoding::paths")]
    pub changed: Vec<PathBuf>,
    /// Files and folders in which it loses work. They are saved wherever they are.
    #[serde(with = "encoding::paths")]
    pub at_risk: Vec<PathBuf>,
    /// Paths at which whatever it leaves is the agent's own.
    #[serde(with = "encoding::paths")]
    pub claimed: Vec<PathBuf>,
}

/// It is in the store, but belongs to no step until [`Store::begin`] is given it.
#[derive(Debug)]
pub struct Checkpoint {
    pub(crate) project: PathBuf,
    /// With the links on the way to its paths resolved.
    pub(crate) scope: Scope,
    pub(crate) snapshot: Snapshot,
    is_too_broad: bool,
}

#[derive(Debug)]
pub(crate) struct Snapshot {
    pub(crate) project: Option<Listing>,
    /// Single paths that the project's listing does not cover.
    pub(crate) paths: Listing,
    pub(crate) manifest: Manifest,
}

/// Where a snapshot is in the store.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    project: Option<Blob>,
    paths: Blob,
}

impl Scope {
    pub fn is_empty(&self) -> bool {
        !self.is_unread && !self.changes_git && self.changed.is_empty() && self.at_risk.is_empty()
    }

    fn resolved(self) -> Self {
        let resolve =
            |paths: Vec<PathBuf>| outermost(paths.iter().flat_map(|path| real_paths(path)).collect());
        Self {
            changed: resolve(self.changed),
            at_risk: resolve(self.at_risk),
            claimed: resolve(self.claimed),
            ..self
        }
    }
}

impl Store {
    /// Saves all that a call with this scope could lose.
    pub fn checkpoint(&self, project: &Path, scope: Scope) -> Result<Checkpoint> {
        let project = project.canonicalize().unwrap_or_else(|_| project.to_owned());
        let _lock = self.lock(&project)?;
        self.checkpoint_locked(project, scope)
    }

    pub(crate) fn checkpoint_locked(&self, project: PathBuf, scope: Scope) -> Result<Checkpoint> {
        let scope = scope.resolved();
        let generations = self.generations_to_write()?;
        let scanner = Scanner::new(self, &generations);
        // The project's scan knows which files are output and which git has, and is the quicker for it.
        let is_inner_folder = |path: &PathBuf| path.starts_with(&project) && is_folder(path);
        let is_whole = scope.is_unread
            || scope.changes_git
            || scope.changed.iter().chain(&scope.at_risk).any(is_inner_folder);
        let is_too_broad = is_whole && self.is_too_broad(&project);
        let whole = (is_whole && !is_too_broad).then(|| scanner.project(&project)).transpose()?;

        let roots = (scope.changed.iter().filter(|path| !is_folder(path)).chain(&scope.at_risk))
            .filter(|path| whole.as_ref().is_none_or(|(listing, _)| listing.get(path).is_none()))
            .filter(|path| !is_folder(path) || !(self.is_too_broad(path) || self.holds(path)))
            .map(|path| first_missing(path).to_owned());
        let paths = scanner.paths(&outermost(roots.collect()))?;
        Ok(Checkpoint { project, scope, snapshot: Snapshot::new(whole, paths), is_too_broad })
    }

    fn is_too_broad(&self, folder: &Path) -> bool {
        self.home.starts_with(folder) || self.home.canonicalize().is_ok_and(|home| home.starts_with(folder))
    }
}

impl Checkpoint {
    /// Why the project as a whole was not saved, or not all of it that should have been.
    pub fn failure(&self) -> Option<Message> {
        if self.is_too_broad {
            return Some(Error::TooBroad(self.project.clone()).message());
        }
        let (path, reason) =
            self.snapshot.skipped().find(|(_, reason)| matches!(reason, Skip::DiskFull | Skip::OutOfTime))?;
        Some(undo::not_saved(path.display(), reason.message()))
    }

    /// What is at risk and could not be saved.
    pub fn unsaved(&self) -> Vec<(PathBuf, Skip)> {
        let Scope { at_risk, loses_history, .. } = &self.scope;
        let history = self.snapshot.repositories().map(|it| it.common.clone()).filter(|_| *loses_history);
        let wanted = outermost(at_risk.iter().cloned().chain(history).collect());
        let mut unsaved: Vec<_> =
            self.snapshot.skipped().filter(|(path, _)| is_under(path, &wanted)).collect();
        let unseen = at_risk.iter().filter(|path| self.snapshot.get(path).is_none());
        let unseen = unseen.chain((*loses_history && self.is_too_broad).then_some(&self.project));
        unsaved.extend(unseen.map(|path| (path.clone(), Skip::OverLimit)));
        unsaved
    }
}

impl Snapshot {
    fn new(project: Option<(Listing, Blob)>, (paths, paths_blob): (Listing, Blob)) -> Self {
        let (project, project_blob) = project.unzip();
        Self { project, paths, manifest: Manifest { project: project_blob, paths: paths_blob } }
    }

    pub(crate) fn load(generations: &Generations, manifest: &Manifest) -> Result<Self> {
        Ok(Self {
            project: manifest.project.as_ref().map(|blob| generations.get_value(blob)).transpose()?,
            paths: generations.get_value(&manifest.paths)?,
            manifest: manifest.clone(),
        })
    }

    /// The present state of the paths in `earlier`. The caller holds the project's lock.
    pub(crate) fn again(
        store: &Store,
        generations: &Generations,
        project: &Path,
        earlier: &Manifest,
    ) -> Result<Self> {
        let scanner = Scanner::new(store, generations);
        let whole = earlier.project.as_ref().map(|_| scanner.project(project)).transpose()?;
        let Listing { roots, .. } = generations.get_value(&earlier.paths)?;
        let roots: Vec<_> = roots.into_iter().map(|root| PathBuf::from(root.name)).collect();
        Ok(Self::new(whole, scanner.paths(&roots)?))
    }

    pub(crate) fn listings(&self) -> impl Iterator<Item = &Listing> {
        self.project.iter().chain([&self.paths])
    }

    pub(crate) fn get(&self, path: &Path) -> Option<&Node> {
        self.listings().find_map(|listing| listing.get(path))
    }

    pub(crate) fn repositories(&self) -> impl Iterator<Item = &Repository> {
        self.listings().flat_map(|listing| &listing.repositories)
    }

    pub(crate) fn skipped(&self) -> impl Iterator<Item = (PathBuf, Skip)> {
        self.listings().flat_map(Listing::skipped)
    }
}

impl Manifest {
    /// Whether `later` looked at all the paths that this did.
    pub(crate) fn is_within(&self, later: &Self, generations: &Generations) -> bool {
        let covers_paths = || {
            let paths: Listing = generations.get_value(&self.paths).ok()?;
            let later = Snapshot::load(generations, later).ok()?;
            Some(paths.roots.iter().all(|root| later.get(Path::new(&root.name)).is_some()))
        };
        (self.project.is_none() || later.project.is_some()) && covers_paths().unwrap_or(false)
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.project.is_some()
    }
}

/// `path` without a link before its last name, and the file behind it if that is a link itself.
fn real_paths(path: &Path) -> impl Iterator<Item = PathBuf> {
    let behind = path.canonicalize().ok().filter(|behind| behind.is_file());
    [real_path(path)].into_iter().chain(behind)
}

pub(crate) fn real_path(path: &Path) -> PathBuf {
    let mut folders = path.ancestors().skip(usize::from(path.file_name().is_some()));
    let real = folders.find_map(|folder| {
        let mut real = folder.canonicalize().ok()?;
        real.extend(path.strip_prefix(folder).ok()?);
        Some(real)
    });
    real.unwrap_or_else(|| path.to_owned())
}

/// A call that makes `path` also makes the folders above it that are not there yet.
fn first_missing(path: &Path) -> &Path {
    path.ancestors().take_while(|path| path.symlink_metadata().is_err()).last().unwrap_or(path)
}

fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|entry| entry.is_dir())
}

/// Sorted, and without the paths that lie under others.
pub(crate) fn outermost(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort_unstable();
    paths.dedup_by(|path, above| path.starts_with(above));
    paths
}

/// Whether `path` is one of `roots`, which come from [`outermost`], or lies under one.
pub(crate) fn is_under(path: &Path, roots: &[PathBuf]) -> bool {
    let before = roots.partition_point(|root| root.as_path() <= path).checked_sub(1);
    before.and_then(|index| roots.get(index)).is_some_and(|root| path.starts_with(root))
}
