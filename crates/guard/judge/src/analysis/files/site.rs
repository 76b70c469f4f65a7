//! Where a command runs, and so which machine its paths are on.

use std::path::{Path, PathBuf};

use kingsentry_shell::{Hole, absolute, normalize};

use super::{Files, Follow, Resolved, View};
use crate::Entry;
use crate::bytes::{path_of, text_of_path};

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
    Here(Resolved),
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

impl Files<'_> {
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
            Site::Here => path_of(path).into_owned(),
            Site::Remote { .. } => return Location::Away(normalize(&path_of(path))),
            Site::Container { mounts, is_disposable, .. } => {
                let path = normalize(&path_of(path));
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
        if Hole::any_in(&text_of_path(&written)) {
            return Location::Uncertain(text_of_path(&written).into_owned());
        }
        Location::Here(Resolved { real: self.disk.resolve(&path, follow, &self.meter), written })
    }

    /// `None` unless `path` is a known one on this machine.
    pub(crate) fn resolve(&self, path: &str, follow: Follow) -> Option<Resolved> {
        if let Location::Here(target) = self.locate(path, follow) { Some(target) } else { None }
    }

    pub(crate) fn entry(&self, target: &Resolved) -> Option<Entry> {
        self.disk.entry(&target.real, &self.meter)
    }

    /// `None` unless `path` is a folder on this machine.
    pub(crate) fn folder(&self, path: &str) -> Option<Resolved> {
        self.resolve(path, Follow::Links).filter(|target| self.entry(target) == Some(Entry::Directory))
    }

    /// Whether anything was at `path` before the call.
    pub(crate) fn existed(&self, path: &Path) -> bool {
        self.disk.real_entry(path).is_some()
    }

    pub(crate) fn was_directory(&self, path: &Path) -> bool {
        self.disk.real_entry(path) == Some(Entry::Directory)
    }

    pub(crate) fn was_link(&self, path: &Path) -> bool {
        matches!(self.disk.real_entry(path), Some(Entry::Link { .. }))
    }

    /// Whether the call has written, moved or removed this very path.
    pub(crate) fn has_changed(&self, path: &Path) -> bool {
        !matches!(self.disk.view(path, &self.meter), View::Real { path: same, .. } if same == path)
    }

    /// The paths at or below `base` that the call has changed.
    pub(crate) fn changed_under(&self, base: &Path) -> impl Iterator<Item = PathBuf> {
        self.disk.drafted_under(base).cloned().chain(self.has_changed(base).then(|| base.to_owned()))
    }

    /// Whether an earlier call has put a secret there.
    pub(crate) fn is_noted_as_secret(&self, path: &Path) -> bool {
        self.request.memory.has(path, crate::memory::Mark::HoldsSecret)
    }

    /// The files that the call has moved to `base` or below it.
    pub(crate) fn moved_under(&self, base: &Path) -> Vec<PathBuf> {
        let moved = |path: &Path| match self.disk.view(path, &self.meter) {
            View::Real { path: from, is_copy: false } if from != path => Some(path.to_owned()),
            _ => None,
        };
        self.disk.drafted_under(base).map(PathBuf::as_path).chain([base]).filter_map(moved).collect()
    }

    /// An absolute path for one that a tool was given. Tools expand `~` themselves.
    pub(crate) fn tool_path(&self, path: &str) -> String {
        match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => format!("{}{rest}", text_of_path(self.request.home)),
            None => absolute(&text_of_path(self.request.directory), path),
        }
    }
}
