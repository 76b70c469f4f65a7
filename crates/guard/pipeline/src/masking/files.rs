//! The files in which a project keeps its secrets.

use std::collections::VecDeque;
use std::fs;
use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use kingsentry_hosts::Notes;
use kingsentry_judge::known::{is_made_by_tools, secret_file_test};

use super::values::{SecretValue, values_in};
use crate::{Home, now, policy};

/// Deep enough for `services/billing/config/.env`.
const MAX_DEPTH: usize = 4;
const MAX_ENTRIES: usize = 4096;
const MAX_FILES: usize = 32;
const MAX_VALUES: usize = 512;
/// How long a new secret file below the project's root may go unnoticed.
const LIST_SECONDS: u64 = 60;
/// They are committed, so a value that is also in one is no secret.
const TEMPLATES: [&str; 2] = [".env.example", ".env.sample"];

/// The values are read anew each time, and are stored nowhere.
pub(super) fn secret_values(home: &Home, project: &Path) -> Vec<SecretValue> {
    let mut values = Vec::new();
    for file in secret_files(home, project) {
        let templates = TEMPLATES.iter().filter_map(|name| read(&file.with_file_name(name)));
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        values.extend(values_in(&name, &read(&file).unwrap_or_default(), &templates.collect::<Vec<_>>()));
    }
    values.truncate(MAX_VALUES);
    values
}

/// `None` for a pipe, which would hold the hook up, and for what is too large to be settings.
pub(super) fn read(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    policy::open(file).ok()?.read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Every result needs the list, so it is kept until the project's root changes or it grows old.
fn secret_files(home: &Home, project: &Path) -> Vec<PathBuf> {
    let (notes, key) = (Notes::per_session(home.state(), "secret-files"), project.to_string_lossy());
    let changed = fs::metadata(project).and_then(|root| root.modified()).ok();
    match notes.read::<(Option<SystemTime>, u64, Vec<PathBuf>)>(&key) {
        Some((then, listed, files)) if then == changed && now().abs_diff(listed) < LIST_SECONDS => files,
        _ => {
            let files = search(home.user(), project);
            notes.write(&key, &(changed, now(), &files));
            files
        }
    }
}

/// Those nearest to the root come first, so the limits cut off the least likely places.
fn search(home: &Path, project: &Path) -> Vec<PathBuf> {
    let is_secret_file = secret_file_test(home);
    let (mut found, mut folders, mut seen) = (Vec::new(), VecDeque::from([(project.to_owned(), 1)]), 0);
    while let Some((folder, depth)) = folders.pop_front().filter(|_| seen < MAX_ENTRIES) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_ENTRIES) {
            seen += 1;
            let (path, name) = (entry.path(), entry.file_name());
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                // A shell's history may hold secrets, but its lines are not settings.
                found.extend(
                    (is_secret_file(&path) && !name.as_encoded_bytes().ends_with(b"_history"))
                        .then_some(path),
                );
            } else if depth < MAX_DEPTH && name != ".git" && !is_made_by_tools(name.as_ref()) {
                folders.push_back((path, depth + 1));
            }
        }
    }
    found.truncate(MAX_FILES);
    found
}
