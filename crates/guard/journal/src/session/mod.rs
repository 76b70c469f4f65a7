//! What the guard remembers of each session between one hook and the next.
//!
//! A session is a folder of small files, each found by a digest, so no call costs more for the
//! calls that came before it.

mod authorship;
mod fingerprints;
mod secret_names;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use authorship::CallKey;
use kingsentry_files::{json, lock};
use kingsentry_judge::{Memory, Risk};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::{CallDigest, Version, seal_text};

const STATE_FILE: &str = "state.json";
/// More than this would not be read; the journal has them all.
const MAX_UNTOLD: usize = 5;

#[derive(Debug, Clone)]
pub struct Sessions {
    folder: PathBuf,
}

#[derive(Debug, Clone)]
pub struct Session {
    id: String,
    folder: PathBuf,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionState {
    version: Version,
    id: String,
    #[serde(with = "secret_names")]
    pub memory: Memory,
    untold: Vec<UntoldFinding>,
    /// Refused prompts whose secrets are in the host's history, and would go out with the next prompt.
    #[serde(default)]
    pub secret_prompts: Vec<CallDigest>,
}

/// Something serious that the person should hear of.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct UntoldFinding {
    pub rule: String,
    pub risk: Risk,
    pub text: String,
}

impl Sessions {
    /// The sessions in the guard's state folder. Touches no file.
    pub fn new(state: &Path) -> Self {
        Self { folder: state.join("sessions") }
    }

    /// The session called `id`, which may be any text. Touches no file.
    pub fn session(&self, id: &str) -> Session {
        Session { id: id.to_owned(), folder: self.folder.join(digest(&[id.as_bytes()])) }
    }

    /// Every session that has something to remember, with its state.
    pub fn all(&self) -> impl Iterator<Item = (Session, SessionState)> {
        self.folders().filter_map(|folder| {
            let state: SessionState = json::load_if_valid(&folder.join(STATE_FILE))?;
            Some((Session { id: state.id.clone(), folder }, state))
        })
    }

    pub(crate) fn prune(&self, before: SystemTime) {
        for folder in self.folders() {
            if fs::metadata(&folder).and_then(|metadata| metadata.modified()).is_ok_and(|time| time < before)
            {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }

    fn folders(&self) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path())
    }
}

impl Session {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn state(&self) -> SessionState {
        json::load_if_valid(&self.folder.join(STATE_FILE)).unwrap_or_default()
    }

    /// Changes the state, with every other writer locked out.
    pub fn update<T>(&self, change: impl FnOnce(&mut SessionState) -> T) -> io::Result<T> {
        let _lock = self.lock()?;
        let before = self.state();
        let mut state = before.clone();
        let result = change(&mut state);
        if state != before {
            state.id = seal_text(self.id.clone());
            json::save_unsynced(&self.folder.join(STATE_FILE), &state)?;
        }
        Ok(result)
    }

    fn lock(&self) -> io::Result<File> {
        lock::acquire(&self.folder.join("lock"))
    }
}

impl SessionState {
    /// The session's id, as the journal shows it.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The findings that the person has not been told of, the oldest first.
    pub fn untold(&self) -> &[UntoldFinding] {
        &self.untold
    }

    pub fn add_untold(&mut self, finding: UntoldFinding) {
        let finding = UntoldFinding { text: seal_text(finding.text), ..finding };
        if !self.untold.contains(&finding) && self.untold.len() < MAX_UNTOLD {
            self.untold.push(finding);
        }
    }

    pub fn mark_told(&mut self, told: &[UntoldFinding]) {
        self.untold.retain(|finding| !told.contains(finding));
    }
}

/// A file name for any bytes.
fn digest(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    format!("{:.32x}", hasher.finalize())
}
