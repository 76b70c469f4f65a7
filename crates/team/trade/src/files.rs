//! Where everything is kept, and how a file is read and replaced.

use std::env;
use std::fs;
use std::io::{self, ErrorKind, Write as _};
use std::path::{self, Path, PathBuf};

use kingsentry_journal::private;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tempfile::NamedTempFile;

pub const CONFIG_VARIABLE: &str = "KING_AI_TRADE_CONFIG";
pub const ALERT_LOG_VARIABLE: &str = "KING_AI_ALERT_LOG";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot use {}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("cannot understand {}, and left it as it is: {cause}", .path.display())]
    Unreadable { path: PathBuf, cause: serde_json::Error },
}

impl StoreError {
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}

#[derive(Debug, Clone)]
pub struct Files {
    pub config: PathBuf,
    /// `trade/` in the home.
    pub folder: PathBuf,
    /// Set if the alert log is not in its usual place.
    pub moved_alert_log: Option<PathBuf>,
}

impl Files {
    pub fn in_home(home: &Path) -> Self {
        Self { config: home.join("trade_config.json"), folder: home.join("trade"), moved_alert_log: None }
    }

    /// As [`Files::in_home`], but for what a variable has moved. Touches no file.
    pub fn from_environment(home: &Path) -> Self {
        let moved = |name| {
            let path = expand(&variable(name)?);
            Some(path::absolute(&path).unwrap_or(path))
        };
        let usual = Self::in_home(home);
        let config = moved(CONFIG_VARIABLE).unwrap_or(usual.config);
        Self { config, moved_alert_log: moved(ALERT_LOG_VARIABLE), ..usual }
    }

    pub fn alert_log(&self) -> PathBuf {
        self.moved_alert_log.clone().unwrap_or_else(|| self.folder.join("alerts/alert_log.jsonl"))
    }

    pub fn logs(&self) -> PathBuf {
        self.folder.join("logs")
    }

    pub fn create_logs(&self) -> Result<PathBuf, StoreError> {
        let folder = self.logs();
        private::secure_folder(&folder).map_err(StoreError::at(&folder))?;
        Ok(folder)
    }

    pub(crate) fn state(&self, name: &str) -> PathBuf {
        self.folder.join("state").join(name)
    }

    pub(crate) fn ledger(&self) -> PathBuf {
        self.state("ledger.json")
    }

    pub(crate) fn scratchpad(&self) -> PathBuf {
        self.folder.join("scratchpad.json")
    }
}

/// The `format` of a stored record. The original tool's records have none, and count as this one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Format;

impl Format {
    const NUMBER: u32 = 1;
}

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::NUMBER.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Format {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match f64::deserialize(deserializer)? {
            known if known <= Self::NUMBER.into() => Ok(Self),
            newer => Err(D::Error::custom(format!("format {newer} needs a newer king-ai"))),
        }
    }
}

/// The default if there is no such file.
pub(crate) fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T, StoreError> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
        bytes => serde_json::from_slice(&bytes.map_err(StoreError::at(path))?)
            .map_err(|cause| StoreError::Unreadable { path: path.to_owned(), cause }),
    }
}

/// After a crash or a power cut, the file is the old one or the new one. Only its owner can read it.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    let write = || {
        let folder = folder_for(path)?;
        let mut draft = NamedTempFile::new_in(folder)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_data()?;
        draft.persist(path)?;
        fs::File::open(folder)?.sync_all()
    };
    write().map_err(StoreError::at(path))
}

pub(crate) fn save(path: &Path, value: &impl Serialize) -> Result<(), StoreError> {
    replace(path, &serde_json::to_vec(value).map_err(io::Error::from).map_err(StoreError::at(path))?)
}

/// The folder of `file`, made if need be. One that is there keeps its permissions.
pub(crate) fn folder_for(file: &Path) -> io::Result<&Path> {
    let folder = file.parent().unwrap_or(Path::new("."));
    if !folder.exists() {
        private::secure_folder(folder)?;
    }
    Ok(folder)
}

/// A blank value counts as none.
pub(crate) fn variable(name: &str) -> Option<String> {
    Some(env::var(name).ok()?.trim().to_owned()).filter(|text| !text.is_empty())
}

/// Fills in a leading `~`, as a shell would have.
pub(crate) fn expand(text: &str) -> PathBuf {
    let in_home = text.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| text.into())
}
