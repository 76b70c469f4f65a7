//! The places that the judge knows, for the sandbox, which must list them before any call names one.

use std::path::{Path, PathBuf};

use crate::places::{
    self, CACHES_IN_HOME, GUARDED_IN_HOME, STARTUP_IN_HOME, SYSTEM_STORES, Secrecy, TEMPORARY_ROOTS,
};
pub use crate::words::is_one_of;

pub const GUARD_NOTIFY_URL: &str = "CS_NOTIFY_URL";
pub const TEAM_NOTIFY_URL: &str = "KING_AI_NOTIFY_URL";
/// The variables with which an agent could speak as the person, or as the guard to the person.
pub const OWN_SECRETS: [&str; 3] = ["CS_AUTH_TOKEN", GUARD_NOTIFY_URL, TEAM_NOTIFY_URL];

/// Without the hosts' logins.
pub fn secret_stores(home: &Path) -> Vec<PathBuf> {
    places::secret_stores(home, &[])
}

pub fn system_secret_stores() -> impl Iterator<Item = PathBuf> {
    members(SYSTEM_STORES).filter(|place| *place != "proc").map(|place| Path::new("/").join(place))
}

pub fn is_secret_store(path: &Path, home: &Path) -> bool {
    places::secrecy(path, home, &[]) == Some(Secrecy::Store)
}

/// Tells whether a file is one that holds secrets, quickly enough to be asked of a whole project.
pub fn secret_file_test(home: &Path) -> impl Fn(&Path) -> bool {
    let names = places::secret_names(&[]);
    move |path| names.fit(places::file_name(path)) && places::secrecy(path, home, &[]).is_some()
}

/// Whether a folder of this name holds what was fetched or built.
pub fn is_made_by_tools(name: &Path) -> bool {
    places::is_installed(name.as_os_str())
        || places::is_dependency(name)
        || places::is_build_folder(places::file_name(name))
}

/// Relative to the home.
pub fn startup_files() -> impl Iterator<Item = &'static str> {
    members(STARTUP_IN_HOME)
}

/// Relative to the home.
pub fn caches() -> impl Iterator<Item = &'static str> {
    members(CACHES_IN_HOME)
}

/// The guard's usual state folder, relative to the home.
pub fn guard_folders() -> impl Iterator<Item = &'static str> {
    members(GUARDED_IN_HOME).filter(|place| !place.contains('/'))
}

pub fn temporary_folders() -> impl Iterator<Item = &'static str> {
    members(TEMPORARY_ROOTS)
}

/// The members of `list`. One with a wildcard stands for its plain start, or else for its folder.
fn members(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.split_ascii_whitespace().map(|member| match member.split_once('*') {
        None => member,
        Some((start, "")) if !start.ends_with('.') => start,
        Some((start, _)) => start.rsplit_once('/').map_or(start, |(folder, _)| folder),
    })
}
