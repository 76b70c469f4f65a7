//! The person's places and variables, as a layout needs them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

use kingsentry_judge::{Footprint, Hosts};
use nix::unistd::Uid;

#[derive(Clone)]
pub struct Machine {
    /// Without links.
    pub(crate) home: PathBuf,
    /// The guard's state, which is hidden.
    pub(crate) state: PathBuf,
    /// The programs that run agents.
    pub(crate) hosts: Hosts<'static>,
    /// What else in their folders may hold a model's key, beside their settings and logins.
    pub key_files: Vec<PathBuf>,
    pub(crate) variables: BTreeMap<OsString, OsString>,
    pub(crate) user: Uid,
}

impl Machine {
    /// With this process's variables and user.
    pub fn new(home: &Path, state: &Path, hosts: Hosts<'static>) -> Self {
        Self {
            home: real(home),
            state: real(state),
            hosts,
            key_files: Vec::new(),
            variables: env::vars_os().collect(),
            user: Uid::effective(),
        }
    }

    /// Each host with its usual folder, and with the one that a variable has moved it to.
    pub(crate) fn host_folders(&self) -> impl Iterator<Item = (&Footprint, PathBuf)> {
        self.hosts.iter().flat_map(|host| {
            let moved = self.path_in(host.folder_variable).map(|variable| host.moved_folder(&variable));
            [self.home.join(host.folder)].into_iter().chain(moved).map(|folder| (*host, folder))
        })
    }

    /// The absolute path in a variable.
    pub(crate) fn path_in(&self, variable: &str) -> Option<PathBuf> {
        self.variables.get(OsStr::new(variable)).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    /// A place in a table: an absolute path, a path in the home, or one that starts with `$VARIABLE`.
    pub(crate) fn place(&self, place: &str) -> Option<PathBuf> {
        let Some(rest) = place.strip_prefix('$') else { return Some(self.home.join(place)) };
        match rest.split_once('/') {
            Some((variable, rest)) => Some(self.folder_in(variable)?.join(rest)),
            None => self.folder_in(rest),
        }
    }

    /// The session's sockets are there whether or not a variable says so.
    fn folder_in(&self, variable: &str) -> Option<PathBuf> {
        self.path_in(variable).or_else(|| match variable {
            "XDG_RUNTIME_DIR" => Some(format!("/run/user/{}", self.user).into()),
            "TMUX_SOCKETS" => {
                let parent = self.path_in("TMUX_TMPDIR").unwrap_or_else(|| "/tmp".into());
                Some(parent.join(format!("tmux-{}", self.user)))
            }
            _ => None,
        })
    }

    pub(crate) fn search_path(&self) -> Vec<PathBuf> {
        let folders = self.variables.get(OsStr::new("PATH")).into_iter().flat_map(env::split_paths);
        folders.filter(|folder| folder.is_absolute()).collect()
    }

    /// Whether making `path` writable would make the whole home so.
    pub(crate) fn is_home_or_above(&self, path: &Path) -> bool {
        self.home.starts_with(path)
    }
}

/// `path` without links or needless slashes, as far as it exists.
pub(crate) fn real(path: &Path) -> PathBuf {
    existing(path).unwrap_or_else(|| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real(parent).join(name),
        _ => path.components().collect(),
    })
}

/// `path` without links, if it exists.
pub(crate) fn existing(path: &Path) -> Option<PathBuf> {
    // Most paths are absent or have no link, which one call shows. `canonicalize` makes one for each name.
    #[cfg(target_os = "linux")]
    if path.is_absolute() && !path.iter().any(|name| name == "..") {
        use nix::fcntl::{AT_FDCWD, OFlag, OpenHow, ResolveFlag, openat2};
        let how =
            OpenHow::new().flags(OFlag::O_PATH | OFlag::O_CLOEXEC).resolve(ResolveFlag::RESOLVE_NO_SYMLINKS);
        match openat2(AT_FDCWD, path, how) {
            Ok(_) => return Some(path.components().collect()),
            Err(nix::errno::Errno::ENOENT) => return None,
            Err(_) => {}
        }
    }
    fs::canonicalize(path).ok()
}

/// What is in `folder`, and of which kind. Links are not followed.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = (PathBuf, fs::FileType)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.path(), entry.file_type().ok()?)))
}
