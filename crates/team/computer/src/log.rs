//! `daemon.log`: what the daemon has said, without secrets and within a fixed size.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read as _, Seek as _, SeekFrom, Write};
use std::path::{Path, PathBuf};

use kingsentry_journal::{private, seal_text};

use crate::Home;

const CURRENT: &str = "daemon.log";
const PREVIOUS: &str = "daemon.log.1";
const MAX_FILE_BYTES: u64 = 20 << 20;
/// Several hundred entries.
const TAIL_BYTES: u64 = 64 << 10;

/// Each write is one entry. Only the holder of the daemon's tenure may write.
#[derive(Debug)]
pub struct Log {
    current: PathBuf,
    previous: PathBuf,
}

impl Log {
    pub fn of(home: &Home) -> Self {
        Self { current: home.join(CURRENT), previous: home.join(PREVIOUS) }
    }

    pub fn path(&self) -> &Path {
        &self.current
    }

    /// The latest whole lines, also from before a rotation.
    pub fn tail(&self) -> io::Result<String> {
        let newer = last_bytes(&self.current, TAIL_BYTES)?;
        let older = last_bytes(&self.previous, TAIL_BYTES - newer.len() as u64)?;
        let bytes = [older, newer].concat();
        let is_cut = bytes.len() as u64 == TAIL_BYTES;
        Ok(String::from_utf8_lossy(&bytes).split_inclusive('\n').skip(is_cut.into()).collect())
    }
}

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Indented, the lines that an engine wrote cannot pass for entries.
        let entry =
            seal_text(String::from_utf8_lossy(bytes).trim_end().to_owned()).replace('\n', "\n  ") + "\n";
        if self.current.metadata().is_ok_and(|file| file.len() + entry.len() as u64 > MAX_FILE_BYTES) {
            fs::rename(&self.current, &self.previous)?;
        }
        private::options().append(true).create(true).open(&self.current)?.write_all(entry.as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn last_bytes(path: &Path, count: u64) -> io::Result<Vec<u8>> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        file => file?,
    };
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(count)))?;
    let mut bytes = Vec::new();
    file.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}
