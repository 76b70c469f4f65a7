//! A call that waits in its hook for the person's answer.

use std::fs::{self, File};
use std::io;

use kingsentry_files::{json, lock};

use super::{Answer, Approvals, Request, RequestFile};

/// It keeps a file locked, so everyone can tell when its process has gone.
#[derive(Debug)]
pub struct Hold {
    approvals: Approvals,
    request_file: RequestFile,
    _lock: File,
}

impl Hold {
    pub(super) fn begin(approvals: Approvals, request_file: RequestFile) -> io::Result<Self> {
        Ok(Self { _lock: lock::acquire(&request_file.hold_path())?, approvals, request_file })
    }

    pub fn code(&self) -> &str {
        &self.request_file.code
    }

    pub fn is_waiting(&self) -> bool {
        json::load_if_valid(&self.request_file.path).is_some_and(|request: Request| request.answer.is_none())
    }

    /// Uses up the answer. With none, the request stays, to be approved for a retry.
    pub fn end(self) -> io::Result<Option<Answer>> {
        let _lock = self.approvals.lock()?;
        match json::load_if_valid(&self.request_file.path).and_then(|request: Request| request.answer) {
            Some(answer) => self.request_file.remove().map(|()| Some(answer)),
            None => fs::remove_file(self.request_file.hold_path()).map(|()| None),
        }
    }
}
