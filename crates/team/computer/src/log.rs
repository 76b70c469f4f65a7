//! `daemon.log`: what the daemon has said, without secrets and within a fixed size.

use std::fs::File;
use std::io::{self, ErrorKind, Read as _, Seek as _, SeekFrom, Write};
use std::os::unix::fs::MetadataExt as _;
use std::path::{Path, PathBuf};

use kingsentry_files::log::Rotating;
use kingsentry_journal::seal_text;

use crate::Home;

const FILE: &str = "daemon.log";
const MAX_FILE_BYTES: u64 = 20 << 20;
/// Several hundred entries.
const TAIL_BYTES: u64 = 64 << 10;

/// Each write is one entry. Only the holder of the daemon's lock may write.
#[derive(Debug)]
pub struct Log(Rotating);

impl Log {
    pub fn of(home: &Home) -> Self {
        Self::in_folder(home.root())
    }

    pub fn in_folder(folder: &Path) -> Self {
        Self(Rotating { path: folder.join(FILE), max_file_bytes: MAX_FILE_BYTES, older_files: 1 })
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The latest whole lines, also from before a rotation.
    pub fn tail(&self) -> io::Result<String> {
        self.follow().map(|(tail, _)| tail)
    }

    /// The tail, and a reader of what comes after it.
    pub fn follow(&self) -> io::Result<(String, Follower)> {
        let mut follower = Follower { path: self.0.path.clone(), file: open(&self.0.path)? };
        let newer = last_bytes(follower.file.as_mut(), TAIL_BYTES)?;
        let older = last_bytes(open(&self.0.file(1))?.as_mut(), TAIL_BYTES - newer.len() as u64)?;
        let bytes = [older, newer].concat();
        let is_cut = bytes.len() as u64 == TAIL_BYTES;
        Ok((String::from_utf8_lossy(&bytes).split_inclusive('\n').skip(is_cut.into()).collect(), follower))
    }
}

#[derive(Debug)]
pub struct Follower {
    path: PathBuf,
    file: Option<File>,
}

impl Follower {
    /// What has been written since the last call, also across a rotation.
    pub fn more(&mut self) -> io::Result<String> {
        // Looked at first, so that the old file has all its entries by the time that it is read.
        let (latest, mut bytes) = (open(&self.path)?, Vec::new());
        self.file.as_mut().map(|file| file.read_to_end(&mut bytes)).transpose()?;
        let identity = |file: &Option<File>| Some(file.as_ref()?.metadata().ok()?.ino());
        if identity(&latest) != identity(&self.file) {
            self.file = latest;
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Indented, the lines that an engine wrote cannot pass for entries.
        let entry =
            seal_text(String::from_utf8_lossy(bytes).trim_end().to_owned()).replace('\n', "\n  ") + "\n";
        self.0.append(entry.as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn open(path: &Path) -> io::Result<Option<File>> {
    match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        file => file.map(Some),
    }
}

fn last_bytes(file: Option<&mut File>, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(file) = file {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(count)))?;
        file.take(count).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
