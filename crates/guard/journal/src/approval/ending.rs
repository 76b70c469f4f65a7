//! Tells a supervisor what became of its request, wherever that was answered.

use std::path::PathBuf;

use jiff::Timestamp;
use kingsentry_files::{json, private};
use serde::{Deserialize, Serialize};

use super::{Answer, Request};
use crate::Version;

/// The supervisor that has put a request to its own people too.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipient {
    /// Gets one JSON file for each [`Ending`]. Their names sort by time.
    pub folder: PathBuf,
    /// The supervisor's name for the turn that asked.
    pub turn: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    version: Version,
    pub turn: String,
    pub code: String,
    /// `None` if the request went stale. An approval that is withdrawn ends a second time, as refused.
    pub answer: Option<Answer>,
    pub by: Option<String>,
    /// Whether the call was waiting, and so has had the answer.
    pub was_held: bool,
}

impl Request {
    /// The answer stands whether or not its news can be left.
    pub(super) fn announce(&self, answer: Option<&Answer>, by: Option<&str>) {
        let Some(Recipient { folder, turn }) = &self.recipient else { return };
        let ending = Ending {
            version: Version,
            turn: turn.clone(),
            code: self.code.clone(),
            answer: answer.cloned(),
            by: by.map(str::to_owned),
            was_held: self.held_until.is_some(),
        };
        let file = folder.join(format!("{}-{}.json", Timestamp::now().as_nanosecond(), self.code));
        let _ = private::create_folder(folder).and_then(|()| Ok(json::save_unsynced(&file, &ending)?));
    }
}
