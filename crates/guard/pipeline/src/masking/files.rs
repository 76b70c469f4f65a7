//! The files in which a project keeps its secrets.

use std::collections::VecDeque;
use std::fs;
use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use kingsentry_hosts::Notes;
use kingsentry_judge::known::{is_made_by_tools, secret_file_test};
use serde::{Deserialize, Serialize};

use super::values::{SecretValue, values_in};
use crate::worktree::main_checkout;
use crate::{Home, contain, now, policy};

/// Deep enough for `services/billing/config/.env`.
const MAX_DEPTH: usize = 4;
const MAX_ENTRIES: usize = 4096;
const MAX_FILES: usize = 32;
const MAX_VALUES: usize = 512;
/// With room for this much, most files take one read.
const USUAL_BYTES: usize = 8 << 10;
/// How long a new secret file below the project's root may go unnoticed.
const LIST_SECONDS: u64 = 60;
/// A mount that never answers must not keep the hook from replying.
const SEARCH_PATIENCE: Duration = Duration::from_secs(5);
/// They are committed, so a value that is also in one is no secret.
const TEMPLATES: [&str; 2] = [".env.example", ".env.sample"];

#[derive(Serialize, Deserialize)]
pub(super) struct SecretFile {
    path: PathBuf,
    /// Those that lie beside it.
    templates: Vec<PathBuf>,
}

pub(super) fn values_of(files: &[SecretFile]) -> Vec<SecretValue> {
    let mut values = Vec::new();
    for SecretFile { path, templates } in files {
        let templates = templates.iter().filter_map(|template| read(template));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        values.extend(values_in(&name, &read(path).unwrap_or_default(), templates));
    }
    values.truncate(MAX_VALUES);
    values
}

/// `None` for a pipe, which would hold the hook up, and for what is too large to be settings.
pub(super) fn read(file: &Path) -> Option<String> {
    let mut bytes = Vec::with_capacity(USUAL_BYTES);
    policy::open(file).ok()?.read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Every event needs the list, so it is kept until the project's root changes or it grows old.
pub(super) fn listed(home: &Home, project: &Path) -> Vec<SecretFile> {
    let (notes, key) = (Notes::per_session(home.state(), "secret-files"), project.to_string_lossy());
    let changed = fs::metadata(project).and_then(|root| root.modified()).ok();
    match notes.read::<(Option<SystemTime>, u64, Vec<SecretFile>)>(&key) {
        Some((then, listed, files)) if then == changed && now().abs_diff(listed) < LIST_SECONDS => files,
        _ => {
            let (user, root) = (home.user().to_owned(), project.to_owned());
            let files = contain::within(SEARCH_PATIENCE, move || search(&user, &root)).unwrap_or_default();
            notes.write(&key, &(changed, now(), &files));
            files
        }
    }
}

/// Those nearest to the root come first, so the limits cut off the least likely places.
pub(super) fn search(home: &Path, project: &Path) -> Vec<SecretFile> {
    let is_secret_file = secret_file_test(home);
    // A worktree lacks the ignored files of its checkout, but a program in it can still find them.
    let roots = [project.to_owned()].into_iter().chain(main_checkout(project));
    let (mut found, mut folders, mut seen) =
        (Vec::new(), roots.map(|root| (root, 1)).collect::<VecDeque<_>>(), 0);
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
    let with_templates = |path: PathBuf| {
        let templates = TEMPLATES.iter().map(|name| path.with_file_name(name)).filter(|it| it.exists());
        SecretFile { templates: templates.collect(), path }
    };
    found.into_iter().take(MAX_FILES).map(with_templates).collect()
}
