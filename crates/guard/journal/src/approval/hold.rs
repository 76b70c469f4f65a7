//! A call that waits in its hook for the person's answer.

use std::fs::{self, File};
use std::io;

use kingsentry_files::{json, lock};

use super::{Answer, Approvals, Request, Slot};

/// It keeps a file locked, so everyone can tell when its process has gone.
#[derive(Debug)]
pub struct Hold {
    approvals: Approvals,
    slot: Slot,
    _lock: File,
}

impl Hold {
    pub(super) fn begin(approvals: Approvals, slot: Slot) -> io::Result<Self> {
        Ok(Self { _lock: lock::acquire(&slot.hold_path())?, approvals, slot })
    }

    pub fn code(&self) -> &str {
        &self.slot.code
    }

    pub fn is_waiting(&self) -> bool {
        json::load_if_valid(&self.slot.path).is_some_and(|request: Request| request.answer.is_none())
    }

    /// Uses up the answer. With none, the request stays, to be approved for a retry.
    pub fn end(self) -> io::Result<Option<Answer>> {
        let _lock = self.approvals.lock()?;
        match json::load_if_valid(&self.slot.path).and_then(|request: Request| request.answer) {
            Some(answer) => self.slot.remove().map(|()| Some(answer)),
            None => fs::remove_file(self.slot.hold_path()).map(|()| None),
        }
    }
}
