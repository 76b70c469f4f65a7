//! Reads one day's file, from either end. Lines that are not records of this version are passed over.

use std::fs::File;
use std::io::{self, BufRead as _, BufReader, Seek as _, SeekFrom};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;

use crate::Record;
use crate::journal::date_of;
use crate::newest_first::{BLOCK_BYTES, NewestFirst};

/// The file that holds one UTC day's records. It only ever grows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Day {
    date: Date,
    path: PathBuf,
}

impl Day {
    pub(crate) fn at(path: PathBuf) -> Option<Self> {
        let date = path.file_name()?.to_str()?.strip_suffix(".jsonl")?.parse().ok()?;
        Some(Self { date, path })
    }

    pub fn date(&self) -> Date {
        self.date
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether all of the day's records are older than `time`.
    pub fn ends_before(&self, time: Timestamp) -> bool {
        self.date < date_of(time)
    }

    /// The records from byte `offset` on, in the order of writing.
    ///
    /// A follower keeps an offset for each day, because a slow hook can still add to yesterday.
    pub fn tail(&self, offset: u64) -> io::Result<Tail> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(offset))?;
        Ok(Tail { reader: BufReader::with_capacity(BLOCK_BYTES, file), line: Vec::new(), offset })
    }

    /// The records from the last to the first. Only as much of the file is read as is asked for.
    pub fn newest_first(&self) -> io::Result<NewestFirst> {
        NewestFirst::open(&self.path)
    }
}

/// Ends at the last whole line, and goes on from there when asked again.
#[derive(Debug)]
pub struct Tail {
    reader: BufReader<File>,
    line: Vec<u8>,
    offset: u64,
}

impl Tail {
    /// Where to resume so that no record is missed and none comes twice.
    pub fn offset(&self) -> u64 {
        self.offset
    }
}

impl Iterator for Tail {
    type Item = io::Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Err(error) = self.reader.read_until(b'\n', &mut self.line) {
                return Some(Err(error));
            }
            if !self.line.ends_with(b"\n") {
                return None;
            }
            let record = serde_json::from_slice(&self.line);
            self.offset += self.line.len() as u64;
            self.line.clear();
            if let Ok(record) = record {
                return Some(Ok(record));
            }
        }
    }
}
