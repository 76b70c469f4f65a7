//! What is known of a path from its name alone.

mod guarded;
mod rebuildable;
mod secret;
mod startup;
mod system;

use std::path::Path;

pub(crate) use guarded::{GUARDED_IN_HOME, is_guard_program, is_guard_secret_name, is_project_hook_file};
pub(crate) use rebuildable::{
    CACHES_IN_HOME, TEMPORARY_ROOTS, is_beside_manifest, is_build_folder, is_dependency, is_disposable,
    is_installed, is_lock_file, is_named_like_output,
};
pub use rebuildable::{cached_among, is_compiled, is_output};
pub(crate) use secret::{
    SYSTEM_STORES, Secrecy, is_configuration, is_test_data, may_hold_stores, secrecy, secret_names,
    secret_stores, stores_in_home,
};
pub(crate) use startup::{STARTUP_IN_HOME, is_startup_file, steers_later_runs};
pub(crate) use system::{is_disk, is_personal_folder, is_system, is_system_root};

use kingsentry_shell::Pattern;

use crate::words::{fits, starting_like};

pub(crate) fn may_be_checkpoint(path: &Path) -> bool {
    path.iter().any(|name| name == "undo")
}

pub(crate) fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn names(path: &Path) -> impl Iterator<Item = &str> {
    path.iter().filter_map(|name| name.to_str())
}

/// Whether `path`, or a folder above it, is one of the places that `list` names under `base`.
pub(crate) fn is_under_one_of(path: &Path, base: &Path, list: &str) -> bool {
    path.strip_prefix(base).is_ok_and(|relative| {
        let folders = || relative.ancestors().filter_map(Path::to_str);
        starting_like(&relative.to_string_lossy(), list)
            .any(|member| folders().any(|folder| fits(folder, member)))
    })
}

/// Whether a pattern matches any name in `relative`, as archivers and `rsync` roughly take it.
pub(crate) fn is_excluded(relative: &Path, patterns: &[impl AsRef<str>]) -> bool {
    patterns.iter().map(AsRef::as_ref).any(|pattern| {
        let last = pattern.trim_end_matches("/*").trim_end_matches('/').rsplit('/').next().unwrap_or(pattern);
        let pattern = Pattern::new(last);
        relative.iter().any(|name| pattern.matches(&name.to_string_lossy()))
    })
}
