//! Where a command runs, and so which machine its paths are on.

use std::path::{Path, PathBuf};

use kingsentry_shell::{Hole, normalize};

use super::{Analysis, Follow, Target};
use crate::Entry;

/// The kernel refuses a longer path.
const MAX_PATH_BYTES: usize = 4096;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Site {
    Here,
    /// Another machine, or a pod on one.
    Remote {
        name: String,
    },
    /// A disposable container is made for this command, so only its mounts can come to harm.
    Container {
        name: String,
        mounts: Vec<Mount>,
        is_disposable: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Mount {
    pub(crate) inside: PathBuf,
    /// An absolute path on this machine, or `None` for a named volume.
    pub(crate) outside: Option<PathBuf>,
}

pub(crate) enum Location {
    Here(Target),
    /// Beyond the probe's reach.
    Away(PathBuf),
    /// In a disposable container, or not a path at all.
    Nowhere,
    /// It has holes. The text is in this machine's terms.
    Uncertain(String),
}

impl Site {
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Here => "this machine",
            Self::Remote { name } | Self::Container { name, .. } => name,
        }
    }
}

impl Analysis<'_> {
    /// Finds an absolute path of the current site.
    pub(crate) fn locate(&self, path: &str, follow: Follow) -> Location {
        if path.is_empty() || path.len() > MAX_PATH_BYTES {
            return Location::Nowhere;
        }
        // Each folder on the way is looked up, and with it each one above.
        if self.meter.spend(1 + path.matches('/').count().pow(3) / 512).is_err() {
            return Location::Nowhere;
        }
        // `link/` and `link/.` are what the link points to.
        let follow = if path.ends_with('/') || path.ends_with("/.") { Follow::Links } else { follow };
        let path = match &self.site {
            Site::Here => PathBuf::from(path),
            Site::Remote { .. } => return Location::Away(normalize(Path::new(path))),
            Site::Container { mounts, is_disposable, .. } => {
                let path = normalize(Path::new(path));
                let holding =
                    mounts.iter().filter_map(|mount| Some((mount, path.strip_prefix(&mount.inside).ok()?)));
                match holding.max_by_key(|(mount, _)| mount.inside.as_os_str().len()) {
                    Some((Mount { outside: Some(outside), .. }, rest)) => outside.join(rest),
                    None if *is_disposable => return Location::Nowhere,
                    _ => return Location::Away(path),
                }
            }
        };
        let written = normalize(&path);
        if Hole::any_in(&written.to_string_lossy()) {
            return Location::Uncertain(written.to_string_lossy().into_owned());
        }
        Location::Here(Target { real: self.disk.resolve(&path, follow, &self.meter), written })
    }

    /// The target, if `path` is a known one on this machine.
    pub(crate) fn target(&self, path: &str, follow: Follow) -> Option<Target> {
        if let Location::Here(target) = self.locate(path, follow) { Some(target) } else { None }
    }

    pub(crate) fn entry(&self, target: &Target) -> Option<Entry> {
        self.disk.entry(&target.real, &self.meter)
    }

    /// The target, if `path` is a folder on this machine.
    pub(crate) fn folder(&self, path: &str) -> Option<Target> {
        self.target(path, Follow::Links).filter(|target| self.entry(target) == Some(Entry::Directory))
    }

    pub(crate) fn is_directory(&self, path: &str) -> bool {
        self.folder(path).is_some()
    }

    pub(crate) fn exists(&self, path: &str) -> bool {
        self.target(path, Follow::Nothing).is_some_and(|target| self.entry(&target).is_some())
    }

    pub(crate) fn children(&self, directory: &Target) -> Vec<Target> {
        let names = self.disk.list(&directory.real, &self.meter);
        self.meter.charge(1 + names.len() / 2);
        if self.meter.is_spent() {
            return Vec::new();
        }
        names.iter().map(|name| directory.join(name)).collect()
    }
}
