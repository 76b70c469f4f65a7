//! Requests for the person's approval. They are files, so they work with no gateway.
//!
//! Every change happens under one lock, which is what lets an approval admit exactly one call.

mod digest;
mod ending;
mod hold;
mod request;
mod watcher;

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub use digest::{CallDigest, Digester, Stakes};
pub use ending::{Ending, Recipient};
pub use hold::Hold;
use jiff::{SignedDuration, Timestamp};
use kingsentry_files::{json, lock, private};
use kingsentry_judge::AlwaysAllow;
use kingsentry_preview::CallPreview;
pub use request::{Answer, Request};
use request::{Details, RequestFile};
pub use watcher::{Watcher, WatcherLock};

use crate::{Record, Sealed, Version, seal_text};

/// Long enough for what an agent asked in the evening to be there in the morning.
pub const REQUEST_LIFE: SignedDuration = SignedDuration::from_hours(24);
/// How long an approval waits for its retry.
pub const APPROVAL_LIFE: SignedDuration = SignedDuration::from_mins(15);
/// Past this, the oldest unanswered requests make room.
pub const MAX_REQUESTS: usize = 200;

/// Without the characters that are mistaken for each other.
const CODE_ALPHABET: &[u8; 30] = b"23456789ABCDEFGHJKMNPQRSTVWXYZ";
const CODE_LENGTH: usize = 6;

#[derive(Debug, Clone)]
pub struct Approvals {
    folder: PathBuf,
}

/// What the guard puts to the person.
#[derive(Debug)]
pub struct Question {
    /// What a retry must have in common with the call: its CLI, its project and what it runs.
    pub digest: CallDigest,
    /// The name that a request of version 1 has for this very call.
    pub exact_digest: CallDigest,
    pub stakes: Stakes,
    /// The request is stale once all of these are gone.
    pub subjects: Vec<PathBuf>,
    pub record: Sealed,
    pub preview: CallPreview,
    pub always_allow: Vec<AlwaysAllow>,
    pub recipient: Option<Recipient>,
    /// Until when the caller will wait for the answer, if at all.
    pub hold_until: Option<Timestamp>,
}

#[derive(Debug)]
pub enum AskOutcome {
    /// The person had approved this code. That approval is now used up.
    Granted(String),
    /// The person can approve this code for a retry.
    Offered(String),
    Held(Hold),
}

impl Approvals {
    /// The approvals in the guard's state folder. Touches no file.
    pub fn new(state: &Path) -> Self {
        Self { folder: state.join("approvals") }
    }

    /// Uses up an approval of these losses, or else asks for one.
    pub fn ask(&self, question: Question, now: Timestamp) -> io::Result<AskOutcome> {
        let stakes = Some(self.digest(&question.stakes)?);
        let _lock = self.lock()?;
        let request_files = self.request_files()?;
        let digests = [question.digest.as_str(), question.exact_digest.as_str()];
        let alike = request_files.iter().filter(|file| digests.contains(&file.digest.as_str()));
        // A held request, and its answer, belong to the call that holds it.
        let alike =
            alike.filter_map(|file| Some((file, file.load(now).filter(|it| it.held_until.is_none())?)));
        let (mut unanswered, mut outdated) = (None, Vec::new());
        for (file, request) in alike {
            let is_covered = || {
                request.stakes.is_none()
                    || file.details().is_some_and(|it| question.stakes.is_subset(&it.stakes))
            };
            let is_same_call = (&request.record.command, &request.record.directory)
                == (&question.record.command, &question.record.directory);
            if request.is_unused_approval() && is_covered() {
                return file.remove().map(|()| AskOutcome::Granted(file.code.clone()));
            } else if request.answer.is_none() && request.stakes == stakes {
                unanswered = Some(file.code.clone());
            } else if is_same_call && request.stakes.is_some() && request.stakes != stakes {
                outdated.push(file);
            }
        }
        // The same call now loses something else, so what the person was shown of it no longer holds.
        outdated.into_iter().try_for_each(RequestFile::discard)?;
        let code = match unanswered {
            Some(code) => code,
            None => make_room(&self.request_files()?, now).and_then(|()| new_code(&request_files))?,
        };

        let file = RequestFile::new(&self.folder, &question.digest, code);
        let request = Request {
            version: Version,
            code: file.code.clone(),
            record: Record::clone(&question.record),
            preview: Some(question.preview.abridged()),
            always_allow: question.always_allow,
            held_until: question.hold_until,
            expires: now + REQUEST_LIFE,
            recipient: question.recipient,
            stakes,
            subjects: question.subjects,
            answer: None,
        };
        let details = Details { version: Version, stakes: question.stakes, preview: question.preview };
        json::save_unsynced(&file.details_path(), &details)?;
        json::save_unsynced(&file.path, &request)?;
        match question.hold_until {
            Some(_) => Hold::begin(self.clone(), file).map(AskOutcome::Held),
            None => Ok(AskOutcome::Offered(file.code)),
        }
    }

    /// The unanswered requests: held ones first, and then the newest.
    pub fn waiting(&self, now: Timestamp) -> io::Result<Vec<Request>> {
        self.list(now, is_unanswered)
    }

    /// The approvals that wait for their retry, the newest first.
    pub fn unused(&self, now: Timestamp) -> io::Result<Vec<Request>> {
        self.list(now, Request::is_unused_approval)
    }

    /// The unanswered request that has `code`, in any letter case.
    pub fn find(&self, code: &str, now: Timestamp) -> io::Result<Option<Request>> {
        Ok(self.with_code(code, now, is_unanswered)?.map(|(_, request)| request))
    }

    /// A request or an unused approval, with nothing left out of its preview.
    pub fn in_full(&self, code: &str, now: Timestamp) -> io::Result<Option<Request>> {
        let found =
            self.with_code(code, now, |request| is_unanswered(request) || request.is_unused_approval())?;
        Ok(found.map(|(file, request)| Request { preview: file.details().map(|it| it.preview), ..request }))
    }

    /// Returns the request, with the expiry of the answer. `None` if it is unknown, expired or
    /// answered already.
    pub fn answer(
        &self,
        code: &str,
        answer: Answer,
        by: Option<&str>,
        now: Timestamp,
    ) -> io::Result<Option<Request>> {
        let _lock = self.lock()?;
        let Some((file, request)) = self.with_code(code, now, is_unanswered)? else { return Ok(None) };
        let answer = match answer {
            Answer::Refused { reason } => Answer::Refused { reason: reason.map(seal_text) },
            approval => approval,
        };
        // A supervisor's agent may have to wait for its turn, and nobody is there to approve again.
        let life = if request.recipient.is_some() { REQUEST_LIFE } else { APPROVAL_LIFE };
        let request = Request { answer: Some(answer), expires: now + life, ..request };
        if request.held_until.is_some() || request.is_unused_approval() {
            json::save_unsynced(&file.path, &request)?;
        } else {
            file.remove()?;
        }
        request.announce(request.answer.as_ref(), by);
        Ok(Some(request))
    }

    /// Takes back an approval that has not been used. `None` if there is no such approval.
    pub fn withdraw(&self, code: &str, now: Timestamp) -> io::Result<Option<Request>> {
        let _lock = self.lock()?;
        let Some((file, request)) = self.with_code(code, now, Request::is_unused_approval)? else {
            return Ok(None);
        };
        file.remove()?;
        request.announce(Some(&Answer::Refused { reason: None }), None);
        Ok(Some(request))
    }

    /// Removes what has expired or gone stale. What cannot be removed now is tried again next time.
    pub fn prune(&self, now: Timestamp) {
        let mut files = self.request_files().unwrap_or_default();
        files.retain(|file| file.load(now).is_none());
        if let Some(Ok(_lock)) = (!files.is_empty()).then(|| self.lock()) {
            for file in files.iter().filter(|file| file.load(now).is_none()) {
                let _ = file.discard();
            }
        }
    }

    fn list(&self, now: Timestamp, is_wanted: fn(&Request) -> bool) -> io::Result<Vec<Request>> {
        let mut requests: Vec<_> =
            self.request_files()?.iter().filter_map(|file| file.load(now).filter(is_wanted)).collect();
        requests.sort_by_key(|request| Reverse((request.held_until.is_some(), request.record.time)));
        Ok(requests)
    }

    fn with_code(
        &self,
        code: &str,
        now: Timestamp,
        is_wanted: fn(&Request) -> bool,
    ) -> io::Result<Option<(RequestFile, Request)>> {
        let file = self.request_files()?.into_iter().find(|file| file.code.eq_ignore_ascii_case(code.trim()));
        Ok(file.and_then(|file| file.load(now).filter(is_wanted).map(|request| (file, request))))
    }

    fn lock(&self) -> io::Result<File> {
        lock::acquire(&self.folder.join("lock"))
    }

    fn request_files(&self) -> io::Result<Vec<RequestFile>> {
        match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            entries => Ok(entries?.filter_map(|entry| RequestFile::at(entry.ok()?.path())).collect()),
        }
    }
}

fn is_unanswered(request: &Request) -> bool {
    request.answer.is_none()
}

/// Frees a quarter of the room at a time, so that few calls have to read every request.
fn make_room(request_files: &[RequestFile], now: Timestamp) -> io::Result<()> {
    if request_files.len() < MAX_REQUESTS {
        return Ok(());
    }
    let mut spare: Vec<_> = request_files
        .iter()
        .filter_map(|request_file| match request_file.load(now) {
            None => Some((Timestamp::MIN, request_file)),
            Some(Request { held_until: None, answer: None, expires, .. }) => Some((expires, request_file)),
            Some(_) => None,
        })
        .collect();
    spare.sort_by_key(|(expires, _)| *expires);
    spare
        .iter()
        .take(request_files.len() - MAX_REQUESTS * 3 / 4)
        .try_for_each(|(_, request_file)| request_file.discard())
}

fn new_code(taken: &[RequestFile]) -> io::Result<String> {
    loop {
        let letter =
            |byte: u8| CODE_ALPHABET.get(usize::from(byte) % CODE_ALPHABET.len()).copied().map(char::from);
        let code: String = private::random::<CODE_LENGTH>()?.into_iter().filter_map(letter).collect();
        if taken.iter().all(|request_file| request_file.code != code) {
            return Ok(code);
        }
    }
}
