//! Keeps an engine out of a project whose own code it would run, untrusted and outside the sandbox.

use std::path::{Path, PathBuf};

use kingsentry_messages::turn as say;
use kingsentry_protocol::FailureCategory;

use crate::Launch;
use crate::failure::Fault;

/// `find` is given each folder from the engine's directory up to the top of its repository.
pub(crate) fn refuse(launch: &Launch, find: impl Fn(&Path) -> Option<PathBuf>) -> Result<(), Fault> {
    let home = launch.environment.home();
    for folder in launch.directory().ancestors().take_while(|folder| *folder != home) {
        if let Some(code) = find(folder) {
            return Err(Fault::new(FailureCategory::Guard, &say::runs_project_code(code.display())));
        } else if folder.join(".git").exists() {
            break;
        }
    }
    Ok(())
}

/// A file in `folder` with one of these extensions.
pub(crate) fn file_in(folder: &Path, extensions: &[&str]) -> Option<PathBuf> {
    let mut files = folder.read_dir().ok()?.flatten().map(|entry| entry.path());
    files.find(|file| extensions.iter().any(|wanted| file.extension().is_some_and(|its| its == *wanted)))
}
