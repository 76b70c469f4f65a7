//! A set time in which verdicts are recorded and not enforced.

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Home;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pause {
    pub until: Timestamp,
}

impl Home {
    /// The pause in force now.
    pub fn paused(&self) -> Option<Pause> {
        let pause: Pause = serde_json::from_slice(&fs::read(self.pause_file()).ok()?).ok()?;
        (Timestamp::now() < pause.until).then_some(pause)
    }

    fn pause_file(&self) -> PathBuf {
        self.state().join("pause.json")
    }
}
