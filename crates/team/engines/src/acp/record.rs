//! Follows a file of JSON lines to which an engine appends.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::PathBuf;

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
        let mut entries = Vec::new();
        // The file appears with the first turn.
        self.read(&mut entries).ok();
        entries
    }

    fn read(&mut self, entries: &mut Vec<Value>) -> io::Result<()> {
        let mut file = BufReader::new(File::open(&self.path)?);
        file.seek(SeekFrom::Start(self.position))?;
        let mut line = Vec::new();
        while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            self.position += line.len() as u64;
            entries.extend(serde_json::from_slice(&line).ok());
            line.clear();
        }
        Ok(())
    }
}
