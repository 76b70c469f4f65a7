//! Requests for the person's approval. They are files, so they work with no gateway.
//!
//! A request is named `DIGEST-CODE.json`. Every change happens under one lock, which is what lets
//! an approval admit exactly one call.

mod digest;
mod hold;
mod watcher;

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub use digest::CallDigest;
pub use hold::Hold;
use jiff::{SignedDuration, Timestamp};
use kingsentry_files::{json, lock, private};
use kingsentry_judge::AlwaysAllow;
use serde::{Deserialize, Serialize};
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
    pub digest: CallDigest,
    pub record: Sealed,
    pub always_allow: Vec<AllowEntry>,
    /// Until when the caller will wait for the answer, if at all.
    pub hold_until: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    version: Version,
    pub code: String,
    /// The call, as the journal would show it.
    pub record: Record,
    /// What would allow calls like this one for good. Empty if nothing would.
    pub always_allow: Vec<AllowEntry>,
    /// Set while the call waits in its hook.
    pub held_until: Option<Timestamp>,
    pub expires: Timestamp,
    answer: Option<Answer>,
}

/// An `[[always_allow]]` entry of the person's policy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AllowEntry {
    pub rule: String,
    pub target: String,
    pub project: String,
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

#[derive(Debug)]
pub enum AskOutcome {
    /// The person had approved this code. That approval is now used up.
    Granted(String),
    /// The person can approve this code for a retry.
    Offered(String),
    Held(Hold),
}

/// A request's file, known by its name alone.
#[derive(Debug)]
struct RequestFile {
    path: PathBuf,
    digest: String,
    code: String,
}

impl Approvals {
    /// The approvals in the guard's state folder. Touches no file.
    pub fn new(state: &Path) -> Self {
        Self { folder: state.join("approvals") }
    }

    /// Uses up an approval of this call, or else asks for one.
    pub fn ask(&self, question: Question, now: Timestamp) -> io::Result<AskOutcome> {
        let _lock = self.lock()?;
        let request_files = self.request_files()?;
        let mut unanswered = None;
        for request_file in
            request_files.iter().filter(|request_file| request_file.digest == question.digest.as_str())
        {
            // A held request, and its answer, belong to the call that holds it.
            match request_file
                .load(now)
                .filter(|request| request.held_until.is_none())
                .map(|request| request.answer)
            {
                Some(Some(Answer::Approved)) => {
                    return request_file.remove().map(|()| AskOutcome::Granted(request_file.code.clone()));
                }
                Some(None) => unanswered = Some(request_file.code.clone()),
                _ => {}
            }
        }
        let code = match unanswered {
            Some(code) => code,
            None => make_room(&request_files, now).and_then(|()| new_code(&request_files))?,
        };

        let digest = question.digest.as_str().to_owned();
        let request_file =
            RequestFile { path: self.folder.join(format!("{digest}-{code}.json")), digest, code };
        let request = Request {
            version: Version,
            code: request_file.code.clone(),
            record: Record::clone(&question.record),
            always_allow: question.always_allow,
            held_until: question.hold_until,
            expires: now + REQUEST_LIFE,
            answer: None,
        };
        json::save_unsynced(&request_file.path, &request)?;
        match question.hold_until {
            Some(_) => Hold::begin(self.clone(), request_file).map(AskOutcome::Held),
            None => Ok(AskOutcome::Offered(request_file.code)),
        }
    }

    /// The unanswered requests: held ones first, and then the newest.
    pub fn waiting(&self, now: Timestamp) -> io::Result<Vec<Request>> {
        let mut requests: Vec<_> = self
            .request_files()?
            .iter()
            .filter_map(|request_file| request_file.load_unanswered(now))
            .collect();
        requests.sort_by_key(|request| Reverse((request.held_until.is_some(), request.record.time)));
        Ok(requests)
    }

    /// The unanswered request that has `code`, in any letter case.
    pub fn find(&self, code: &str, now: Timestamp) -> io::Result<Option<Request>> {
        Ok(self.unanswered(code, now)?.map(|(_, request)| request))
    }

    /// Returns the request as it was. `None` if it is unknown, expired or answered already.
    pub fn answer(&self, code: &str, answer: Answer, now: Timestamp) -> io::Result<Option<Request>> {
        let _lock = self.lock()?;
        let Some((request_file, request)) = self.unanswered(code, now)? else { return Ok(None) };
        let answer = match answer {
            Answer::Refused { .. } | Answer::AlwaysAllowed if request.held_until.is_none() => {
                return request_file.remove().map(|()| Some(request));
            }
            Answer::Refused { reason } => Answer::Refused { reason: reason.map(seal_text) },
            approval => approval,
        };
        let answered = Request { answer: Some(answer), expires: now + APPROVAL_LIFE, ..request.clone() };
        json::save_unsynced(&request_file.path, &answered)?;
        Ok(Some(request))
    }

    /// What cannot be removed today is tried again tomorrow.
    pub(crate) fn prune(&self, now: Timestamp) {
        let request_files = self.request_files().unwrap_or_default();
        if let Some(Ok(_lock)) = (!request_files.is_empty()).then(|| self.lock()) {
            for request_file in request_files.iter().filter(|request_file| request_file.load(now).is_none()) {
                let _ = request_file.remove();
            }
        }
    }

    fn unanswered(&self, code: &str, now: Timestamp) -> io::Result<Option<(RequestFile, Request)>> {
        let request_file = self
            .request_files()?
            .into_iter()
            .find(|request_file| request_file.code.eq_ignore_ascii_case(code.trim()));
        Ok(request_file.and_then(|request_file| {
            request_file.load_unanswered(now).map(|request| (request_file, request))
        }))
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

impl RequestFile {
    fn at(path: PathBuf) -> Option<Self> {
        let (digest, code) = path.file_name()?.to_str()?.strip_suffix(".json")?.split_once('-')?;
        Some(Self { digest: digest.to_owned(), code: code.to_owned(), path })
    }

    /// `None` once it has expired. A hold whose hook has died counts as over.
    fn load(&self, now: Timestamp) -> Option<Request> {
        let mut request: Request = json::load_if_valid(&self.path)?;
        request.held_until.take_if(|_| !File::open(self.hold_path()).is_ok_and(|file| lock::is_held(&file)));
        (now < request.expires || request.held_until.is_some()).then_some(request)
    }

    fn load_unanswered(&self, now: Timestamp) -> Option<Request> {
        self.load(now).filter(|request| request.answer.is_none())
    }

    fn hold_path(&self) -> PathBuf {
        self.path.with_extension("hold")
    }

    fn remove(&self) -> io::Result<()> {
        let _ = fs::remove_file(self.hold_path());
        fs::remove_file(&self.path)
    }
}

impl From<&AlwaysAllow> for AllowEntry {
    fn from(entry: &AlwaysAllow) -> Self {
        let project = entry.project.to_string_lossy().into_owned();
        Self { rule: entry.rule.clone(), target: entry.target.clone(), project }
    }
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
        .try_for_each(|(_, request_file)| request_file.remove())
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
