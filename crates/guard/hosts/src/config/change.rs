//! Replaces a person's file in one step, keeping what they set on it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use kingsentry_files::replace;

use super::text::line_at;
use super::{ConfigError, Fault};

const MAX_CONFIG_BYTES: u64 = 4 << 20;

/// A file's text before and after an edit. `None` means that there is no such file.
#[must_use]
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Change {
    pub fn is_empty(&self) -> bool {
        self.before == self.after
    }

    pub fn apply(&self) -> Result<(), ConfigError> {
        self.write().map_err(|fault| ConfigError { path: self.path.clone(), fault })
    }

    /// Applies all of `changes`, or takes back those that it had applied.
    pub fn apply_all(changes: &[Self]) -> Result<(), ConfigError> {
        let Some((first, rest)) = changes.split_first() else { return Ok(()) };
        first.apply()?;
        Self::apply_all(rest).or_else(|error| {
            let Self { path, before, after } = first.clone();
            Self { path, before: after, after: before }.apply().and(Err(error))
        })
    }

    fn write(&self) -> Result<(), Fault> {
        if self.is_empty() {
            return Ok(());
        }
        if read(&self.path)? != self.before {
            return Err(Fault::Unsupported("another program has just changed it; try again"));
        }
        Ok(replace::user_file(&self.path, self.after.as_deref())?)
    }
}

pub(crate) fn read(path: &Path) -> Result<Option<String>, Fault> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
        Ok(file) if !file.is_file() => Err(Fault::Unsupported("it is not a regular file")),
        Ok(file) if file.len() > MAX_CONFIG_BYTES => Err(Fault::Unsupported("it is larger than 4 MiB")),
        Ok(_) => String::from_utf8(fs::read(path)?).map(Some).map_err(|error| Fault::Syntax {
            line: line_at(&String::from_utf8_lossy(error.as_bytes()), error.utf8_error().valid_up_to()),
            cause: "the text is not UTF-8".to_owned(),
        }),
    }
}
