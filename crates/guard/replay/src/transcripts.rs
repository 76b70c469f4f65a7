//! Finds the files to read.

use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use walkdir::WalkDir;

use crate::formats::{self, Format};
use crate::session::Session;

#[derive(Default)]
pub struct Transcripts {
    pub(crate) found: Vec<Transcript>,
    pub(crate) skipped: Vec<(PathBuf, io::Error)>,
}

pub(crate) struct Transcript {
    pub(crate) format: &'static Format,
    pub(crate) path: PathBuf,
    pub(crate) bytes: u64,
}

impl Transcripts {
    /// Those that each host keeps for the person, given this process's environment.
    pub fn of_every_host(home: &Path) -> Self {
        let mut transcripts = Self::default();
        for format in formats::ALL {
            for folder in format.folders(home).into_iter().filter(|folder| folder.exists()) {
                transcripts.search(&folder, |file| Ok((format.is_named)(file).then_some(format)));
            }
        }
        transcripts
    }

    /// The file at `path`, or those under it. Each is known by what it holds, so it may be a copy.
    pub fn at(path: &Path) -> Self {
        let mut transcripts = Self::default();
        transcripts.search(path, |file| {
            let may_be_one = file == path || formats::ALL.iter().any(|format| (format.is_named)(file));
            if may_be_one { formats::recognise(file) } else { Ok(None) }
        });
        transcripts
    }

    /// Leaves out the files that can hold nothing from `since` on.
    pub fn changed_since(&mut self, since: Timestamp) {
        self.found.retain(|transcript| {
            let changed = transcript.path.metadata().and_then(|metadata| metadata.modified());
            // A database's newest rows are in a file beside it.
            transcript.format.is_database() || !changed.is_ok_and(|time| time < since.into())
        });
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty() && self.skipped.is_empty()
    }

    pub fn bytes(&self) -> u64 {
        self.found.iter().map(|transcript| transcript.bytes).sum()
    }

    fn search(&mut self, root: &Path, format_of: impl Fn(&Path) -> io::Result<Option<&'static Format>>) {
        for entry in WalkDir::new(root).follow_links(true) {
            let entry = match entry {
                Ok(entry) if entry.file_type().is_file() => entry,
                Ok(_) => continue,
                Err(error) => {
                    self.skipped.push((error.path().unwrap_or(root).to_owned(), error.into()));
                    continue;
                }
            };
            let (bytes, path) = (entry.metadata().map_or(0, |metadata| metadata.len()), entry.into_path());
            match format_of(&path) {
                Ok(format) => self.found.extend(format.map(|format| Transcript { format, path, bytes })),
                Err(error) => self.skipped.push((path, error)),
            }
        }
    }
}

impl Transcript {
    pub(crate) fn read(&self, session: &mut Session<'_>) -> io::Result<()> {
        self.format.read(&self.path, session)
    }
}
