//! A log of bounded size: `NAME`, and before it `NAME.1`, `NAME.2` and so on.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use serde::de::DeserializeOwned;

use super::NewestFirst;

#[derive(Debug, Clone)]
pub struct Rotating {
    pub path: PathBuf,
    pub max_file_bytes: u64,
    /// How many full files are kept.
    pub older_files: usize,
}

impl Rotating {
    /// The current file has the age 0.
    pub fn file(&self, age: usize) -> PathBuf {
        if age == 0 { self.path.clone() } else { self.path.with_added_extension(age.to_string()) }
    }

    /// Adds lines while a lock keeps other writers out. Returns their file, for a caller that syncs it.
    pub fn append(&self, lines: &[u8]) -> io::Result<File> {
        if fs::metadata(&self.path).is_ok_and(|file| file.len() + lines.len() as u64 > self.max_file_bytes) {
            for age in (0..self.older_files).rev().filter(|age| self.file(*age).exists()) {
                fs::rename(self.file(age), self.file(age + 1))?;
            }
        }
        let file = super::create(&self.path)?;
        super::append_exclusively(&file, lines)?;
        Ok(file)
    }

    /// The JSON lines of all the files. Reads only as far back as it is asked to.
    pub fn newest_first<T: DeserializeOwned>(self) -> impl Iterator<Item = io::Result<T>> {
        (0..=self.older_files).flat_map(move |age| {
            let (values, error) = match NewestFirst::open(&self.file(age)) {
                Ok(values) => (Some(values), None),
                Err(error) => (None, (error.kind() != ErrorKind::NotFound).then_some(Err(error))),
            };
            values.into_iter().flatten().chain(error)
        })
    }
}
