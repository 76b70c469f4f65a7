//! A grant as it falls on one machine: what can be done at each path.

mod builder;
mod home;
mod listing;
mod project;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use self::builder::Builder;
pub(crate) use self::home::{NOT_STATE, tool_folder};
use self::listing::Listing;

use crate::{Grant, Machine};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Hidden,
    Read,
    Write,
}

/// The rule for the longest prefix of a path decides. Where there is none, the path is read-only.
///
/// Paths are as [`real`](crate::machine::real) gives them, and no rule lies inside a hidden folder.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Layout {
    /// Keyed by bytes, which compare several times faster than paths.
    rules: BTreeMap<OsString, Access>,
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
        let listing = &Listing::of(&machine.home);
        Builder { layout: Self::default(), grant, machine, listing, has_exceptions }.build()
    }

    pub fn access(&self, path: &Path) -> Access {
        path.ancestors().find_map(|folder| self.rule(folder)).unwrap_or(Access::Read)
    }

    /// The rule for exactly this path.
    pub(crate) fn rule(&self, path: &Path) -> Option<Access> {
        debug_assert_eq!(path.as_os_str(), key(path), "it has a needless slash or dot");
        self.rules.get(path.as_os_str()).copied()
    }

    /// Each folder comes before what is in it.
    pub(crate) fn rules(&self) -> impl Iterator<Item = (&Path, Access)> {
        self.rules.iter().map(|(path, access)| (Path::new(path), *access))
    }

    /// The rules strictly inside `folder`.
    pub(crate) fn inside(&self, folder: &Path) -> impl Iterator<Item = (&Path, Access)> + use<'_> {
        let start = folder.join("").into_os_string();
        let later = self.rules.range::<OsStr, _>((Bound::Excluded(start.as_os_str()), Bound::Unbounded));
        later
            .take_while(move |(path, _)| path.as_encoded_bytes().starts_with(start.as_encoded_bytes()))
            .map(|(path, access)| (Path::new(path), *access))
    }

    pub(crate) fn set(&mut self, path: &Path, access: Access) {
        self.rules.insert(key(path), access);
    }

    /// Drops the rules at and inside `folder` that are `unwanted`.
    fn remove_within(&mut self, folder: &Path, unwanted: impl Fn(Access) -> bool) {
        let own = self.rule(folder).map(|access| (folder, access));
        let rules = own.into_iter().chain(self.inside(folder)).filter(|(_, access)| unwanted(*access));
        for path in rules.map(|(path, _)| path.to_owned()).collect::<Vec<_>>() {
            self.rules.remove(path.as_os_str());
        }
    }
}

fn key(path: &Path) -> OsString {
    let mut plain = PathBuf::with_capacity(path.as_os_str().len());
    plain.extend(path);
    plain.into()
}
