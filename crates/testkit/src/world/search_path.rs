//! Keeps the machine's own coding CLIs, which hold a person's logins, out of a test's reach.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const HIDDEN: [&str; 11] = [
    "claude",
    "codex",
    "copilot",
    "gemini",
    "grok",
    "kimi",
    "kimi-cli",
    "kimi-legacy",
    "opencode",
    "pi",
    "qwen",
];

/// This process's `PATH`, where each folder that holds a coding CLI is replaced by a folder under
/// `scratch` with links to its other programs.
pub(super) fn without_coding_clis(scratch: &Path) -> OsString {
    let path = env::var_os("PATH").expect("PATH is set");
    let folders = env::split_paths(&path).enumerate().map(|(index, folder)| {
        if HIDDEN.iter().any(|name| folder.join(name).exists()) {
            link_the_rest(&folder, scratch.join(format!("bin-{index}"))).expect("programs can be linked")
        } else {
            folder
        }
    });
    env::join_paths(folders).expect("no folder's name holds a colon")
}

fn link_the_rest(folder: &Path, links: PathBuf) -> io::Result<PathBuf> {
    fs::create_dir(&links)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !HIDDEN.iter().any(|name| entry.file_name() == *name) {
            symlink(entry.path(), links.join(entry.file_name()))?;
        }
    }
    Ok(links)
}
