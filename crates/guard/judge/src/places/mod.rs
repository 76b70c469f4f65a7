//! What is known of a path from its name alone.

mod guarded;
mod rebuildable;
mod secret;
mod startup;
mod system;

use std::path::Path;

pub(crate) use guarded::{
    GUARD_SECRETS, GUARDED_IN_HOME, HOST_HOMES, is_guard_program, is_project_hook_file,
};
pub use rebuildable::is_output;
pub(crate) use rebuildable::{CACHES_IN_HOME, TEMPORARY_ROOTS, is_disposable};
pub(crate) use secret::{Secrecy, secrecy, stores_in_home};
pub(crate) use startup::{is_startup_file, steers_later_runs};
pub(crate) use system::{is_disk, is_personal_folder, is_system, is_system_root};

use crate::words::fits_one_of;

pub(crate) fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn names(path: &Path) -> impl Iterator<Item = &str> {
    path.iter().filter_map(|name| name.to_str())
}

/// Whether `path`, or a folder above it, is one of the places that `list` names under `base`.
pub(crate) fn is_under_one_of(path: &Path, base: &Path, list: &str) -> bool {
    path.strip_prefix(base).is_ok_and(|relative| {
        relative.ancestors().filter_map(Path::to_str).any(|folder| fits_one_of(folder, list))
    })
}
