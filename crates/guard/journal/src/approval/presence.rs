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
pub struct Presence {
    _lock: File,
}

/// A [`Presence`] as a hook sees it.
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
    pub fn watch(&self, patience: Duration) -> io::Result<Presence> {
        private::create_folder(&self.folder)?;
        // A new file each time, so a hold never outlives the presence that it began under.
        json::save_unsynced(&self.presence_file(), &Stored { version: Version, patience })?;
        Ok(Presence { _lock: lock::acquire(&self.presence_file())? })
    }

    pub fn watcher(&self) -> Option<Watcher> {
        let file = File::open(self.presence_file()).ok().filter(lock::is_held)?;
        let Stored { patience, .. } = json::load_if_valid(&self.presence_file())?;
        Some(Watcher { file, patience })
    }

    fn presence_file(&self) -> PathBuf {
        self.folder.join("watched")
    }
}

impl Watcher {
    pub fn is_present(&self) -> bool {
        lock::is_held(&self.file)
    }
}
