//! Follows a file of JSON lines to which an engine appends.

use std::path::PathBuf;

use kingsentry_files::log::Tail;
use serde_json::Value;

#[derive(Default)]
pub(crate) struct Record {
    path: PathBuf,
    position: u64,
}

impl Record {
    pub(crate) fn from_now(path: PathBuf) -> Self {
        Self { position: path.metadata().map_or(0, |file| file.len()), path }
    }

    /// The whole lines that have been added since the last call.
    pub(crate) fn news(&mut self) -> Vec<Value> {
        // The file appears with the first turn.
        let Ok(mut tail) = Tail::open(&self.path, self.position) else { return Vec::new() };
        let entries = tail.by_ref().map_while(Result::ok).collect();
        self.position = tail.offset();
        entries
    }
}
