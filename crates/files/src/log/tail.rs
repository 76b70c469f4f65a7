//! Reads a file of JSON lines as it grows.

use std::fs::File;
use std::io::{self, BufRead as _, BufReader, Seek as _, SeekFrom};
use std::marker::PhantomData;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::BLOCK_BYTES;
use crate::json;

/// Ends at the last whole line, and goes on from there when asked again. Lines that are not a `T`
/// are passed over.
#[derive(Debug)]
pub struct Tail<T> {
    reader: BufReader<File>,
    line: Vec<u8>,
    offset: u64,
    kind: PhantomData<T>,
}

impl<T> Tail<T> {
    /// Starts at byte `offset`.
    pub fn open(path: &Path, offset: u64) -> io::Result<Self> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(offset))?;
        let reader = BufReader::with_capacity(BLOCK_BYTES, file);
        Ok(Self { reader, line: Vec::new(), offset, kind: PhantomData })
    }

    /// Where to resume so that no line is missed and none comes twice.
    pub fn offset(&self) -> u64 {
        self.offset
    }
}

impl<T: DeserializeOwned> Iterator for Tail<T> {
    type Item = io::Result<T>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Err(error) = self.reader.read_until(b'\n', &mut self.line) {
                return Some(Err(error));
            }
            if !self.line.ends_with(b"\n") {
                return None;
            }
            let value = json::parse(&self.line);
            self.offset += self.line.len() as u64;
            self.line.clear();
            if let Ok(value) = value {
                return Some(Ok(value));
            }
        }
    }
}
