//! Follows the file in which Kimi Code records a session. Usage and failures are told only there.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::decode;
use crate::failure::Fault;
use crate::transcript::Transcript;

pub(super) struct Record {
    path: Option<PathBuf>,
    position: u64,
    pub(super) ending: Option<Result<(), Fault>>,
}

impl Record {
    pub(super) fn from_now(settings_folder: &Path, session: &str) -> Self {
        let directories = fs::read_dir(settings_folder.join("sessions")).into_iter().flatten().flatten();
        let folder =
            directories.map(|directory| directory.path().join(session)).find(|folder| folder.is_dir());
        let path = folder.map(|folder| folder.join("agents/main/wire.jsonl"));
        let position = path.as_ref().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len());
        Self { path, position, ending: None }
    }

    pub(super) fn catch_up(&mut self, transcript: &mut Transcript) {
        // The file appears with the first turn.
        self.read(transcript).ok();
    }

    fn read(&mut self, transcript: &mut Transcript) -> io::Result<()> {
        let mut file = BufReader::new(File::open(self.path.as_ref().ok_or(io::ErrorKind::NotFound)?)?);
        file.seek(SeekFrom::Start(self.position))?;
        let mut line = Vec::new();
        while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            self.position += line.len() as u64;
            if let Some(ending) =
                serde_json::from_slice(&line).ok().and_then(|entry| decode::entry(&entry, transcript))
            {
                self.ending = Some(ending);
            }
            line.clear();
        }
        Ok(())
    }
}
