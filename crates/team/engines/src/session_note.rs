//! What an engine's session was begun with, where the engine itself does not say.

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) struct SessionNote(PathBuf);

impl SessionNote {
    /// Losing it only makes the instructions be told again.
    pub(crate) fn of_role(session: &str, scratch: &Path) -> Self {
        Self(scratch.join(format!("{session}.role-v1")))
    }

    pub(crate) fn of_directory(session: &str, scratch: &Path) -> Self {
        Self(scratch.join(format!("{session}.directory-v1")))
    }

    pub(crate) fn read(&self) -> Option<String> {
        fs::read_to_string(&self.0).ok()
    }

    pub(crate) fn write(&self, text: &str) {
        fs::write(&self.0, text).ok();
    }

    pub(crate) fn remove(&self) {
        fs::remove_file(&self.0).ok();
    }
}
