//! Where each session works. a3s-code says so with a call, but not with its result or a prompt.

use std::collections::HashMap;
use std::hash::{BuildHasher as _, RandomState};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use kingsentry_hosts::Event;
use kingsentry_judge::Action;
use kingsentry_shell::{Hole, absolute};

/// Past this, all are forgotten, and each session's next call names its directory again.
const MAX_SESSIONS: usize = 4096;
const MAX_PATH_BYTES: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct Directories {
    /// By the hash of the session's id, which may be of any length.
    known: Mutex<HashMap<u64, PathBuf>>,
    hasher: RandomState,
    /// Where to file an event from an unknown directory. `None` if ours is the agent's.
    stand_in: Option<PathBuf>,
}

impl Directories {
    pub(crate) fn inherited() -> Self {
        Self::default()
    }

    pub(crate) fn unknown(stand_in: &Path) -> Self {
        Self { stand_in: Some(stand_in.to_owned()), ..Self::default() }
    }

    pub(crate) fn place(&self, event: &mut Event) {
        let is_usable = |named: &PathBuf| {
            (named.is_absolute() || self.stand_in.is_none()) && named.as_os_str().len() <= MAX_PATH_BYTES
        };
        event.directory = match event.directory.take() {
            Some(named) => Some(named).filter(is_usable).inspect(|named| self.note(&event.session, named)),
            None => self.recall(&event.session),
        };
        if event.directory.is_none() && self.stand_in.is_some() {
            event.directory.clone_from(&self.stand_in);
            event.actions.iter_mut().for_each(start_anywhere);
        }
    }

    fn note(&self, session: &str, directory: &Path) {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() >= MAX_SESSIONS {
            known.clear();
        }
        if !session.is_empty() {
            known.insert(self.hasher.hash_one(session), directory.to_owned());
        }
    }

    fn recall(&self, session: &str) -> Option<PathBuf> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner).get(&self.hasher.hash_one(session)).cloned()
    }
}

/// Otherwise `rm -r src` would be judged by whatever the stand-in holds under that name.
fn start_anywhere(action: &mut Action) {
    let from_anywhere = |path: &str| {
        if path.starts_with('~') { path.to_owned() } else { absolute(&Hole::Unknown.text(), path) }
    };
    match action {
        Action::Shell { directory, .. } => {
            *directory =
                Some(from_anywhere(directory.as_deref().and_then(Path::to_str).unwrap_or(".")).into());
        }
        Action::Write { path, .. }
        | Action::Edit { path, .. }
        | Action::Delete { path }
        | Action::Read { path }
        | Action::Search { path, .. } => *path = from_anywhere(path),
        _ => {}
    }
}
