//! The daemon's JSON files: versioned, owner-only, and replaced in one step.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind, Write as _};
use std::os::unix::fs::DirBuilderExt as _;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

const FORMAT: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot use {}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{} is damaged ({cause}) and was left as it is; repair it or move it away", .path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("{} was written by a newer king-ai (format {format}); upgrade this one", .path.display())]
    Newer { path: PathBuf, format: u32 },
}

/// Some files use `version` for the program's own, so the format has another name.
#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    /// The original tool's files have none.
    #[serde(default)]
    format: u32,
    #[serde(flatten)]
    value: T,
}

#[derive(Deserialize)]
struct Anything {}

/// `None` if there is no such file.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, StoreError> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        text => text.map_err(|source| StoreError::Io { path: path.to_owned(), source })?,
    };
    let text = text.trim_start_matches('\u{feff}');
    // The parser's own message could quote a token.
    let damaged = |error: serde_json::Error| {
        let message = error.to_string();
        let cause =
            if message.contains('"') { format!("a wrong value in line {}", error.line()) } else { message };
        StoreError::Damaged { path: path.to_owned(), cause }
    };
    match serde_json::from_str::<Versioned<Anything>>(text).map_err(damaged)?.format {
        ..=FORMAT => Ok(Some(serde_json::from_str::<Versioned<T>>(text).map_err(damaged)?.value)),
        format => Err(StoreError::Newer { path: path.to_owned(), format }),
    }
}

/// For what must survive a power cut.
pub fn save(path: &Path, value: &impl Serialize) -> Result<(), StoreError> {
    replace(path, value, true)
}

/// For what matters only while this machine is up, and is written too often to wait for the disk.
pub fn jot(path: &Path, value: &impl Serialize) -> Result<(), StoreError> {
    replace(path, value, false)
}

fn replace(path: &Path, value: &impl Serialize, is_durable: bool) -> Result<(), StoreError> {
    let write = || {
        let mut bytes = serde_json::to_vec_pretty(&Versioned { format: FORMAT, value })?;
        bytes.push(b'\n');
        let folder = path.parent().unwrap_or(Path::new("."));
        create_folder(folder)?;
        let mut draft = NamedTempFile::new_in(folder)?;
        draft.write_all(&bytes)?;
        if is_durable {
            draft.as_file().sync_data()?;
        }
        draft.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|source| StoreError::Io { path: path.to_owned(), source })
}

pub(crate) fn create_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// The `.json` files in `folder`, by name.
pub(crate) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|end| end == "json")).collect();
    files.sort();
    files
}
