//! Replaces a person's file in one step, keeping what they set on it.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind, Write as _};
use std::os::unix::fs::{DirBuilderExt as _, MetadataExt as _, fchown};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::text::line_at;
use super::{ConfigError, Fault};

const MAX_CONFIG_BYTES: u64 = 4 << 20;
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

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
        let file = behind_links(&self.path);
        Ok(match &self.after {
            Some(text) => replace(&file, |new| new.write_all(text.as_bytes())),
            None => fs::remove_file(file),
        }?)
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

pub(crate) fn write_private(path: &Path, text: &str) -> io::Result<()> {
    replace(path, |new| new.write_all(text.as_bytes()))
}

/// Unlike `canonicalize`, this also follows a link whose target is yet to be made.
fn behind_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    path
}

/// A file that exists keeps its mode and owner. New files and folders are for their owner alone.
pub(super) fn replace(path: &Path, fill: impl FnOnce(&mut fs::File) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut new = NamedTempFile::new_in(folder)?;
    if let Ok(old) = fs::metadata(path) {
        // Only root can give a file away, and only root needs to.
        let _ = fchown(&new, Some(old.uid()), Some(old.gid()));
        new.as_file().set_permissions(old.permissions())?;
    }
    fill(new.as_file_mut())?;
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}
