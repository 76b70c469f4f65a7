//! Tells with one run of git whether a worktree's diff, which takes thirty, may have changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use kingsentry_git::{Git, records};

use super::{Record, Workspace};

/// Lines that start with `#` give the branch and its commit. Each other one is a path that differs from it.
const STATUS: [&str; 7] =
    ["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "-uall", "--ignore-submodules=dirty"];

/// What the diff of a worktree with nothing uncommitted is made from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Fingerprint {
    record: Record,
    own_status: Vec<u8>,
    /// Of the worktree's git folder, where a merge or a rebase leaves its files.
    own_folder_changed: SystemTime,
    origin_status: Arc<[u8]>,
}

/// The status of the person's checkouts at one moment, each of which many worktrees share.
#[derive(Debug, Default)]
pub(crate) struct Origins(Mutex<HashMap<PathBuf, Option<Arc<[u8]>>>>);

impl Workspace {
    /// `None` if the worktree has uncommitted changes, since a status does not show their contents.
    pub(crate) fn fingerprint(&self, origins: &Origins) -> Option<Fingerprint> {
        let own = Git::open(&self.worktree()?.root).ok()?;
        let own_status = own.run(&STATUS, &[]).ok()?;
        if !records(&own_status).all(|line| line.starts_with(b"#")) {
            return None;
        }
        Some(Fingerprint {
            record: self.record.clone(),
            own_status,
            own_folder_changed: own.own_folder()?.metadata().ok()?.modified().ok()?,
            origin_status: origins.status(self.origin())?,
        })
    }
}

impl Origins {
    /// Ignored files count too, since one can be in a merge's way.
    fn status(&self, folder: &Path) -> Option<Arc<[u8]>> {
        let read = || {
            let git = Git::discover(folder).ok()??;
            git.run(&[&STATUS[..], &["--ignored=matching"]].concat(), &[]).ok().map(Arc::from)
        };
        self.0.lock().ok()?.entry(folder.to_owned()).or_insert_with(read).clone()
    }
}
