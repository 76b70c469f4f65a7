//! Small facts that one run of the hook leaves for a later one.
//!
//! A note takes the place of any other whose key starts with the same digest, so the folder never
//! needs pruning. Whoever reads notes must do the safe thing when one is gone.

use std::path::{Path, PathBuf};

use kingsentry_files::json;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest as _, Sha256};

use crate::config::text::before;

const VERSION: u8 = 1;

#[derive(Debug)]
pub struct Notes {
    folder: PathBuf,
    /// How many of the digest's hex digits name a note's file.
    digits: usize,
}

impl Notes {
    /// For notes that must last as long as a session.
    pub fn per_session(state: &Path, topic: &str) -> Self {
        Self { folder: state.join("notes").join(topic), digits: 4 }
    }

    /// For notes that are read a moment later.
    pub(crate) fn per_event(state: &Path, topic: &str) -> Self {
        Self { digits: 2, ..Self::per_session(state, topic) }
    }

    pub fn read<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let key = digest(key);
        let note: (u8, String, T) = json::load_if_valid(&self.file(&key))?;
        (note.0 == VERSION && note.1 == key).then_some(note.2)
    }

    /// A note that cannot be written, or is read half-written, is one that is gone.
    pub fn write(&self, key: &str, value: &impl Serialize) {
        let key = digest(key);
        let _ = json::save_disposable(&self.file(&key), &(VERSION, &key, value));
    }

    fn file(&self, digest: &str) -> PathBuf {
        self.folder.join(before(digest, self.digits))
    }
}

/// SHA-256, in hex.
pub(crate) fn digest(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}
