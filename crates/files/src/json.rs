//! Private JSON files that are replaced in one step, and the version that each of them carries.

use std::fs;
use std::io::{self, ErrorKind, Write as _};
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{private, replace};

const NEWER: &str = "it was written by a newer release";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use {}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{} is damaged ({cause}) and was left as it is; repair it or move it away", .path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("{} was written by a newer release; upgrade this one", .path.display())]
    Newer { path: PathBuf },
}

impl Error {
    /// Names `path` in an I/O error.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    fn parsing(path: &Path, error: &serde_json::Error) -> Self {
        let (path, message) = (path.to_owned(), error.to_string());
        if is_from_newer_release(error) {
            Self::Newer { path }
        } else if message.contains('"') {
            // The parser's own message could quote a token.
            Self::Damaged { path, cause: format!("a wrong value in line {}", error.line()) }
        } else {
            Self::Damaged { path, cause: message }
        }
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Io { source, .. } => source,
            unreadable => Self::new(ErrorKind::InvalidData, unreadable),
        }
    }
}

/// The version field of a stored format. It is written as `CURRENT`, and a later one fails to parse.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Version<const CURRENT: u32 = 1>;

impl<const CURRENT: u32> Serialize for Version<CURRENT> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        CURRENT.serialize(serializer)
    }
}

impl<'de, const CURRENT: u32> Deserialize<'de> for Version<CURRENT> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Some editors of JSON write 1 as 1.0.
        match f64::deserialize(deserializer)? {
            known if known <= CURRENT.into() => Ok(Self),
            newer => Err(D::Error::custom(format!("{NEWER}, in format {newer}; upgrade this one"))),
        }
    }
}

/// Adds a version, under the key `format`, to a value that has no such field of its own.
#[derive(Debug, Serialize, Deserialize)]
pub struct Versioned<T> {
    #[serde(default)]
    format: Version,
    #[serde(flatten)]
    pub value: T,
}

impl<T> Versioned<T> {
    pub fn new(value: T) -> Self {
        Self { format: Version, value }
    }
}

/// Whether parsing failed at a [`Version`] that is too new.
pub fn is_from_newer_release(error: &serde_json::Error) -> bool {
    error.to_string().starts_with(NEWER)
}

/// Parses JSON, which an editor may have saved with a byte-order mark.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}

/// `None` if there is no such file.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Error> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => {
            parse(&bytes.map_err(Error::at(path))?).map(Some).map_err(|error| Error::parsing(path, &error))
        }
    }
}

/// For a file that counts as absent if it is unreadable, damaged or too new.
pub fn load_if_valid<T: DeserializeOwned>(path: &Path) -> Option<T> {
    load(path).ok()?
}

/// For what must survive a power cut.
pub fn save(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    write(path, value, replace::durably)
}

/// For what matters only while this machine is up, or is written too often to wait for the disk.
pub fn save_unsynced(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    write(path, value, replace::unsynced)
}

/// The cheapest way, for a value that may be absent or incomplete while it is being written.
pub fn save_disposable(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    write(path, value, |path, bytes| {
        // Renaming onto a file, or emptying one, makes ext4 write its data out at once.
        let _ = fs::remove_file(path);
        private::create_new(path)?.write_all(bytes)
    })
}

fn write(path: &Path, value: &impl Serialize, put: fn(&Path, &[u8]) -> io::Result<()>) -> Result<(), Error> {
    let mut bytes = serde_json::to_vec_pretty(value).map_err(io::Error::from).map_err(Error::at(path))?;
    bytes.push(b'\n');
    put(path, &bytes).map_err(Error::at(path))
}
