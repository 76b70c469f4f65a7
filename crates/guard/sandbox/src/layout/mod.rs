//! A grant as it falls on one machine: what can be done at each path.

mod builder;
mod home;
mod project;

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use self::builder::Builder;
pub(crate) use self::home::{NOT_STATE, tool_folder};
pub(crate) use self::project::{git_folder, small_file};
use crate::{Grant, Machine};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Hidden,
    Read,
    Write,
}

/// The rule for the longest prefix of a path decides. Where there is none, the path is read-only.
///
/// Paths are without links, and no rule lies inside a hidden folder.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Layout {
    rules: BTreeMap<PathBuf, Access>,
    /// The variables of the logins that were not granted.
    pub(crate) withheld_variables: Vec<&'static str>,
    /// Folders that must exist for the rules to hold.
    pub(crate) placeholders: Vec<PathBuf>,
}

impl Layout {
    /// Changes nothing on disk.
    ///
    /// Landlock cannot protect a path inside a writable folder. So unless `has_exceptions`, a shared
    /// folder with such a path is granted entry by entry, and nothing new can be made directly in it.
    pub fn new(grant: &Grant, machine: &Machine, has_exceptions: bool) -> Self {
        Builder { layout: Self::default(), grant, machine, has_exceptions }.build()
    }

    /// `path` must be without links.
    pub fn access(&self, path: &Path) -> Access {
        path.ancestors().find_map(|folder| self.rules.get(folder)).copied().unwrap_or(Access::Read)
    }

    /// The rule for exactly this path.
    pub(crate) fn rule(&self, path: &Path) -> Option<Access> {
        self.rules.get(path).copied()
    }

    /// Each folder comes before what is in it.
    pub(crate) fn rules(&self) -> impl Iterator<Item = (&Path, Access)> {
        self.rules.iter().map(|(path, access)| (path.as_path(), *access))
    }

    /// The rules strictly inside `folder`.
    pub(crate) fn inside<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = (&'a Path, Access)> {
        let later = self.rules.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        later
            .map(|(path, access)| (path.as_path(), *access))
            .take_while(move |(path, _)| path.starts_with(folder))
    }

    pub(crate) fn set(&mut self, path: PathBuf, access: Access) {
        self.rules.insert(path, access);
    }

    /// Drops the rules at and inside `folder` that are `unwanted`.
    fn remove_within(&mut self, folder: &Path, unwanted: impl Fn(Access) -> bool) {
        let own = self.rules.get_key_value(folder).map(|(path, access)| (path.as_path(), *access));
        let rules = own.into_iter().chain(self.inside(folder)).filter(|(_, access)| unwanted(*access));
        for path in rules.map(|(path, _)| path.to_owned()).collect::<Vec<_>>() {
            self.rules.remove(&path);
        }
    }
}
