//! The daemon's JSON files, each of which gets a `format` beside its own fields.

use std::fs;
use std::path::{Path, PathBuf};

pub use kingsentry_files::json::Error as StoreError;
use kingsentry_files::json::{self, Versioned};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// `None` if there is no such file.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, StoreError> {
    Ok(json::load::<Versioned<T>>(path)?.map(|stored| stored.value))
}

/// See [`json::save`].
pub fn save(path: &Path, value: &impl Serialize) -> Result<(), StoreError> {
    json::save(path, &Versioned::new(value))
}

/// See [`json::save_unsynced`].
pub fn jot(path: &Path, value: &impl Serialize) -> Result<(), StoreError> {
    json::save_unsynced(path, &Versioned::new(value))
}

/// The `.json` files in `folder`, by name.
pub(crate) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|end| end == "json")).collect();
    files.sort();
    files
}
