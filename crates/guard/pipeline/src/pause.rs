//! A set time in which verdicts are recorded and not enforced.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use kingsentry_files::json;
use kingsentry_journal::Version;
use kingsentry_messages::guard_cli as say;
use serde::{Deserialize, Serialize};

use crate::Home;

/// A pause that is forgotten must end by itself.
const MAX_PAUSE: SignedDuration = SignedDuration::from_hours(24);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Pause {
    pub until: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: Version,
    until: Timestamp,
}

#[derive(Debug, thiserror::Error)]
pub enum PauseError {
    #[error("{}", say::pause_length(MAX_PAUSE.as_hours()))]
    Length,
    #[error("{}", say::cannot_store_pause(.0.display()))]
    Store(PathBuf, #[source] io::Error),
}

impl Home {
    /// The pause in force now.
    pub fn paused(&self) -> Option<Pause> {
        let now = Timestamp::now();
        let Stored { until, .. } = json::load_if_valid(&self.pause_file())?;
        (now < until && until <= now + MAX_PAUSE).then_some(Pause { until })
    }

    /// Starts a pause, in place of any that is in force.
    pub fn pause(&self, length: SignedDuration) -> Result<Pause, PauseError> {
        if !(SignedDuration::from_secs(1)..=MAX_PAUSE).contains(&length) {
            return Err(PauseError::Length);
        }
        let until = Timestamp::now() + length;
        self.create()
            .and_then(|()| Ok(json::save_unsynced(&self.pause_file(), &Stored { version: Version, until })?))
            .map_err(|error| PauseError::Store(self.state().to_owned(), error))?;
        Ok(Pause { until })
    }

    /// Ends the pause in force, and returns it.
    pub fn resume(&self) -> io::Result<Option<Pause>> {
        let pause = self.paused();
        match fs::remove_file(self.pause_file()) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(pause),
        }
    }

    fn pause_file(&self) -> PathBuf {
        self.state().join("pause.json")
    }
}
