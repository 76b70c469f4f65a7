//! Gives a tool that we do not know its folder in the home, for its first run.
//!
//! Nothing new can be made directly in the home from inside, or a command could plant `.zshenv`.
//! So the usual folders for a tool of that name are made first, and those that stay empty are removed.

use std::fs;
use std::path::{Path, PathBuf};

use kingsentry_files::private;
use kingsentry_judge::known;

use crate::Machine;
use crate::layout::{NOT_STATE, tool_folder};
use crate::machine::entries;

/// Has an empty file for each tool whose folders may be unused.
const NOTES: &str = "sandbox/new-tools";

fn usual_folders(name: &str, home: &Path) -> [PathBuf; 3] {
    [format!(".{name}"), format!(".config/{name}"), format!(".local/share/{name}")]
        .map(|folder| home.join(folder))
}

/// Whether `folder` is the place of a start-up file, a key or a coding CLI, even while it is absent.
pub(crate) fn is_reserved(folder: &Path, machine: &Machine) -> bool {
    let home = &machine.home;
    let of_hosts = machine.hosts.iter().flat_map(|host| host.startup_files.split_ascii_whitespace());
    let places = known::startup_files()
        .chain(known::guard_folders())
        .chain(of_hosts)
        .chain(NOT_STATE.split_ascii_whitespace())
        .map(|place| home.join(place));
    let mut places =
        places.chain(known::secret_stores(home)).chain(machine.host_folders().map(|(_, host)| host));
    places.any(|place| place == folder)
}

pub(crate) fn make_folders(name: &str, machine: &Machine) {
    let folders = usual_folders(name, &machine.home);
    let is_plain = !name.is_empty()
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    if is_plain
        && !folders.iter().any(|folder| folder.exists())
        && !folders.iter().any(|folder| is_reserved(folder, machine))
        && private::create_new(&machine.state.join(NOTES).join(name)).is_ok()
    {
        for folder in folders {
            let _ = private::create_folder(&folder);
        }
    }
}

/// For the end of a turn.
pub fn remove_unused_folders(home: &Path, state: &Path) {
    for (note, _) in entries(&state.join(NOTES)) {
        for folder in usual_folders(&note.file_name().unwrap_or_default().to_string_lossy(), home) {
            // It fails unless the folder is empty.
            let _ = fs::remove_dir(folder);
        }
        let _ = fs::remove_file(note);
    }
}

/// For when the sandbox is removed: the empty folders that kept start-up files from being made.
pub fn remove_placeholders(home: &Path) {
    let folders = known::startup_files().filter_map(|place| tool_folder(&home.join(place), home));
    for folder in folders.filter(|folder| folder.parent() != Some(home)) {
        let _ = fs::remove_dir(folder);
    }
}
