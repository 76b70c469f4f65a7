//! One request, and its files.
//!
//! `DIGEST-CODE.json` is small, since every listing reads it. `DIGEST-CODE.details` has all the losses.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use kingsentry_files::{json, lock};
use kingsentry_judge::AlwaysAllow;
use kingsentry_preview::CallPreview;
use serde::{Deserialize, Serialize};

use super::{CallDigest, Recipient, Stakes};
use crate::{Record, Version};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub(super) version: Version<2>,
    pub code: String,
    /// The call, as the journal would show it.
    pub record: Record,
    /// Abridged. It quotes files, so it is for the person's own screens. Version 1 has none.
    #[serde(default)]
    pub preview: Option<CallPreview>,
    /// What would allow calls like this one for good. Empty if nothing would.
    pub always_allow: Vec<AlwaysAllow>,
    /// Set while the call waits in its hook.
    pub held_until: Option<Timestamp>,
    /// Of the request, or once it is approved, of the approval.
    pub expires: Timestamp,
    #[serde(default)]
    pub recipient: Option<Recipient>,
    /// Of all its stakes together. Version 1 has none, and is for one exact call whatever that loses.
    #[serde(default)]
    pub(super) stakes: Option<CallDigest>,
    /// The request is stale once all of these are gone.
    #[serde(default)]
    pub(super) subjects: Vec<PathBuf>,
    pub(super) answer: Option<Answer>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Approved,
    /// The policy now allows it, so no approval may stay behind to outlast that entry.
    AlwaysAllowed,
    Refused {
        reason: Option<String>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Details {
    pub(super) version: Version,
    pub(super) stakes: Stakes,
    pub(super) preview: CallPreview,
}

/// A request's file, known by its name alone.
#[derive(Debug)]
pub(super) struct RequestFile {
    pub(super) path: PathBuf,
    pub(super) digest: String,
    pub(super) code: String,
}

impl Request {
    pub(super) fn is_unused_approval(&self) -> bool {
        self.answer == Some(Answer::Approved) && self.held_until.is_none()
    }

    fn is_stale(&self) -> bool {
        let is_gone = |path: &PathBuf| path.symlink_metadata().is_err();
        self.answer.is_none() && !self.subjects.is_empty() && self.subjects.iter().all(is_gone)
    }
}

impl RequestFile {
    pub(super) fn new(folder: &Path, digest: &CallDigest, code: String) -> Self {
        let digest = digest.as_str().to_owned();
        Self { path: folder.join(format!("{digest}-{code}.json")), digest, code }
    }

    pub(super) fn at(path: PathBuf) -> Option<Self> {
        let (digest, code) = path.file_name()?.to_str()?.strip_suffix(".json")?.split_once('-')?;
        Some(Self { digest: digest.to_owned(), code: code.to_owned(), path })
    }

    /// `None` once it has expired or gone stale. A hold whose hook has died counts as over.
    pub(super) fn load(&self, now: Timestamp) -> Option<Request> {
        let mut request: Request = json::load_if_valid(&self.path)?;
        request.held_until.take_if(|_| !File::open(self.hold_path()).is_ok_and(|file| lock::is_held(&file)));
        (request.held_until.is_some() || (now < request.expires && !request.is_stale())).then_some(request)
    }

    pub(super) fn details(&self) -> Option<Details> {
        json::load_if_valid(&self.details_path())
    }

    pub(super) fn details_path(&self) -> PathBuf {
        self.path.with_extension("details")
    }

    pub(super) fn hold_path(&self) -> PathBuf {
        self.path.with_extension("hold")
    }

    pub(super) fn remove(&self) -> io::Result<()> {
        let _ = fs::remove_file(self.hold_path());
        let _ = fs::remove_file(self.details_path());
        fs::remove_file(&self.path)
    }

    /// Removes a request that is of no more use, and says so if it had no answer.
    pub(super) fn discard(&self) -> io::Result<()> {
        let request: Option<Request> = json::load_if_valid(&self.path);
        if let Some(request) = request.filter(|request| request.answer.is_none()) {
            request.announce(None, None);
        }
        self.remove()
    }
}
