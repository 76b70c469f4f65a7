//! Whether a person is watching. The gateway keeps a file locked meanwhile, and the kernel lets go
//! of that lock the moment the gateway dies.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use kingsentry_files::{json, lock, private};
use serde::{Deserialize, Serialize};

use super::Approvals;
use crate::Version;

/// While this lives, asks are held.
#[derive(Debug)]
pub struct WatcherLock {
    _lock: File,
}

/// A [`WatcherLock`] as a hook sees it.
#[derive(Debug)]
pub struct Watcher {
    file: File,
    /// How long the gateway would have asks held.
    pub patience: Duration,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: Version,
    patience: Duration,
}

impl Approvals {
    pub fn watch(&self, patience: Duration) -> io::Result<WatcherLock> {
        private::create_folder(&self.folder)?;
        // A new file each time, so a hold never outlives the watcher that it began under.
        json::save_unsynced(&self.watcher_file(), &Stored { version: Version, patience })?;
        Ok(WatcherLock { _lock: lock::acquire(&self.watcher_file())? })
    }

    pub fn watcher(&self) -> Option<Watcher> {
        let file = File::open(self.watcher_file()).ok().filter(lock::is_held)?;
        let Stored { patience, .. } = json::load_if_valid(&self.watcher_file())?;
        Some(Watcher { file, patience })
    }

    fn watcher_file(&self) -> PathBuf {
        self.folder.join("watched")
    }
}

impl Watcher {
    pub fn is_present(&self) -> bool {
        lock::is_held(&self.file)
    }
}
