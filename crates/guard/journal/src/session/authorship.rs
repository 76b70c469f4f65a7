//! Which files are the agent's own: claimed by a call, stamped when it ended, untouched since.

use std::fs::{self, Metadata};
use std::os::unix::ffi::OsStrExt as _;
use std::os::unix::fs::MetadataExt as _;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use jiff::Timestamp;
use kingsentry_files::json;
use kingsentry_judge::{Authorship, Claim, Fingerprint};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Session, digest};
use crate::Version;

/// Files get their times from a clock that can lag by this much.
const FILE_CLOCK_TICK: Duration = Duration::from_millis(10);

/// Ties a call to its result. Models reuse call ids, so the input is part of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CallKey(String);

#[derive(Serialize, Deserialize)]
struct Waiting {
    version: Version,
    #[serde(with = "super::secret_names")]
    claims: Vec<Claim>,
}

#[derive(Serialize, Deserialize)]
struct Stamp {
    version: Version,
    taken: Timestamp,
    is_folder: bool,
    identity: Identity,
}

/// Times are in seconds and nanoseconds.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
struct Identity {
    inode: u64,
    size: u64,
    mtime: (i64, i64),
    ctime: (i64, i64),
}

impl CallKey {
    pub fn new(id: &str, input: &Value) -> Self {
        Self(digest(&[id.as_bytes(), input.to_string().as_bytes()]))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Session {
    /// Keeps `claims` until the call's result arrives.
    pub fn expect(&self, call: &CallKey, claims: &[Claim]) -> io::Result<()> {
        let file = self.waiting_file(call);
        if claims.is_empty() {
            // An earlier try of the same call may never have run, and its claims are out of date.
            let _ = fs::remove_file(file);
            return Ok(());
        }
        Ok(json::save_disposable(&file, &Waiting { version: Version, claims: claims.to_vec() })?)
    }

    /// The call has ended: whatever now stands at the paths that it claimed is the agent's own.
    pub fn settle(&self, call: &CallKey) -> io::Result<()> {
        let file = self.waiting_file(call);
        let Some(Waiting { claims, .. }) = json::load_if_valid(&file) else { return Ok(()) };
        fs::remove_file(file)?;
        let mut stamped_a_folder = false;
        for Claim(path) in claims {
            let Ok(metadata) = fs::symlink_metadata(&path) else { continue };
            stamped_a_folder |= metadata.is_dir();
            json::save_disposable(&self.stamp_file(&path), &Stamp::of(&metadata))?;
        }
        if stamped_a_folder {
            // Whatever changes in the folder after this hook must get a later time than the stamp.
            thread::sleep(FILE_CLOCK_TICK);
        }
        Ok(())
    }

    fn waiting_file(&self, call: &CallKey) -> PathBuf {
        self.folder.join(format!("call-{}.json", call.0))
    }

    fn stamp_file(&self, path: &Path) -> PathBuf {
        let path: PathBuf = path.components().collect();
        self.folder.join(format!("path-{}.json", digest(&[path.as_os_str().as_bytes()])))
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        json::load_if_valid(&self.stamp_file(path))
    }
}

/// A folder is never the agent's own as a whole: only its files can tell.
impl Authorship for Session {
    fn has_seen_any(&self, fingerprints: &[Fingerprint]) -> bool {
        self.has_any_fingerprint(fingerprints)
    }

    fn is_agents_own(&self, path: &Path) -> bool {
        let Some(file) = fs::symlink_metadata(path).ok().filter(|metadata| !metadata.is_dir()) else {
            return false;
        };
        self.stamp(path).is_some_and(|stamp| stamp.identity == Identity::of(&file))
            || path.ancestors().skip(1).any(|folder| {
                self.stamp(folder).is_some_and(|stamp| stamp.is_after(&file) && stamp.held(folder, path))
            })
    }
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self {
            version: Version,
            taken: Timestamp::now(),
            is_folder: metadata.is_dir(),
            identity: Identity::of(metadata),
        }
    }

    /// Whether the stamp was taken after the last change to an entry.
    fn is_after(&self, entry: &Metadata) -> bool {
        Identity::of(entry).ctime <= (self.taken.as_second(), self.taken.subsec_nanosecond().into())
    }

    /// Whether `path` was in `folder` when that got this stamp. A file that is reached through a
    /// link or was moved in, alone or with its folder, is still someone else's.
    fn held(&self, folder: &Path, path: &Path) -> bool {
        let real_folder = |path| fs::symlink_metadata(path).ok().filter(Metadata::is_dir);
        let Some(root) =
            real_folder(folder).filter(|root| self.is_folder && root.ino() == self.identity.inode)
        else {
            return false;
        };
        let was_made_in_it = |inner: &Metadata| {
            inner.created().is_ok_and(|born| root.created().is_ok_and(|root| root <= born))
        };
        let was_moved_in = |file: Metadata| file.created().is_ok() && !was_made_in_it(&file);
        !fs::symlink_metadata(path).is_ok_and(was_moved_in)
            && path.ancestors().skip(1).take_while(|inner| *inner != folder).all(|inner| {
                real_folder(inner).is_some_and(|inner| self.is_after(&inner) || was_made_in_it(&inner))
            })
    }
}

impl Identity {
    fn of(metadata: &Metadata) -> Self {
        Self {
            inode: metadata.ino(),
            size: metadata.size(),
            mtime: (metadata.mtime(), metadata.mtime_nsec()),
            ctime: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}
