//! The `[sandbox]` table.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::Policy;
use crate::rules::sandbox::{READ, WRITE};

/// What the person and the project want of the sandbox. Paths are absolute.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SandboxPolicy {
    pub enabled: bool,
    /// Whether a mount namespace is used where the system allows one.
    pub namespace: bool,
    pub write: Vec<PathBuf>,
    pub read: Vec<PathBuf>,
    pub read_only: Vec<PathBuf>,
    pub hide: Vec<PathBuf>,
    /// A call that runs one of these programs is not confined.
    pub unconfined: Vec<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Table {
    enabled: Option<Spanned<bool>>,
    namespace: Option<Spanned<bool>>,
    write: Vec<Spanned<String>>,
    read: Vec<Spanned<String>>,
    read_only: Vec<Spanned<String>>,
    hide: Vec<Spanned<String>>,
    unconfined: Vec<Spanned<String>>,
}

impl Table {
    /// Where it grants more than the default.
    pub(super) fn loosenings(&self) -> impl Iterator<Item = Range<usize>> {
        let switches = self.enabled.iter().chain(&self.namespace).filter(|is_on| !is_on.get_ref());
        let lists = self.write.iter().chain(&self.read).chain(&self.unconfined);
        switches.map(Spanned::span).chain(lists.map(Spanned::span))
    }

    /// The first path that would silently do nothing, and why.
    pub(super) fn first_unusable_path(&self, home: &Path) -> Option<(Range<usize>, &'static str)> {
        let mut paths = [&self.write, &self.read, &self.read_only, &self.hide].into_iter().flatten();
        let misspelt = paths.find_map(|path| Some((path.span(), misspelling(path.get_ref())?)));
        misspelt.or_else(|| {
            let holds_home =
                |path: &Path| path == Path::new("~") || path.is_absolute() && home.starts_with(path);
            let path = self.write.iter().find(|path| holds_home(path.get_ref().as_ref()))?;
            Some((path.span(), "`write` under [sandbox] cannot grant the whole home; name folders in it"))
        })
    }
}

/// The kernel knows no patterns, and no shell expands these paths.
fn misspelling(path: &str) -> Option<&'static str> {
    if path.contains('*') {
        Some("a path under [sandbox] cannot have a wildcard; name the file or its folder")
    } else if path.split('/').any(|name| name.starts_with('$')) {
        Some("a path under [sandbox] cannot have a variable; write the path out, with ~/ for the home")
    } else {
        None
    }
}

impl Policy {
    /// For commands in `project`. What is always allowed there holds for each of them, unasked.
    pub fn sandbox(&self, home: &Path, project: &Path) -> SandboxPolicy {
        let (own, projects) = (&self.personal.sandbox, &self.project.sandbox);
        let absolute = |path: &str| {
            Path::new(path).strip_prefix("~").map_or_else(|_| project.join(path), |rest| home.join(rest))
        };
        let paths = |lists: &[&Vec<Spanned<String>>]| -> Vec<_> {
            lists.iter().copied().flatten().map(|path| absolute(path.get_ref())).collect()
        };
        let with_standing = |mut paths: Vec<PathBuf>, rule: &str| {
            let entries = self.entries_for(rule, project);
            paths
                .extend(entries.filter(|_| !self.project_demands(rule)).map(|entry| absolute(&entry.target)));
            paths
        };
        let is_on = |switch: &Option<Spanned<bool>>| switch.as_ref().is_none_or(|is_on| *is_on.get_ref());
        SandboxPolicy {
            enabled: is_on(&own.enabled),
            namespace: is_on(&own.namespace),
            write: with_standing(paths(&[&own.write]), WRITE.id),
            read: with_standing(paths(&[&own.read]), READ.id),
            read_only: paths(&[&own.read_only, &projects.read_only]),
            hide: paths(&[&own.hide, &projects.hide]),
            unconfined: own.unconfined.iter().map(|program| program.get_ref().clone()).collect(),
        }
    }
}
