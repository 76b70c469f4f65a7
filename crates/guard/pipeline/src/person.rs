//! What only the person may decide. The journal gets a record of each decision.

use std::io;

use jiff::Timestamp;
use kingsentry_journal::{Answer, ApprovalStep, Record, Request, Session, Stage};
use kingsentry_judge::AlwaysAllow;
use kingsentry_messages::{Message, approval as say};
use serde_json::json;

use crate::{Home, PolicyEditError};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Choice {
    Once,
    Always,
    Refuse { reason: Option<String> },
}

#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
pub enum AnswerError {
    Unknown(String),
    NotApproved(String),
    OnlyOnce,
    Policy(PolicyEditError),
    Store(io::Error),
}

impl AnswerError {
    pub fn message(&self) -> Message {
        match self {
            Self::Unknown(code) => say::unknown_code(code.escape_debug().to_string()),
            Self::NotApproved(code) => say::no_unused_approval(code.escape_debug().to_string()),
            Self::OnlyOnce => say::only_once(),
            Self::Policy(error) => error.message(),
            Self::Store(error) => say::not_stored(error.to_string()),
        }
    }
}

impl From<io::Error> for AnswerError {
    fn from(error: io::Error) -> Self {
        Self::Store(error)
    }
}

impl Home {
    /// Answers the request that has `code`, and returns it.
    pub fn answer(&self, code: &str, choice: Choice) -> Result<Request, AnswerError> {
        self.answer_as(code, choice, None)
    }

    /// Where several people can answer, the journal says who did.
    pub fn answer_as(&self, code: &str, choice: Choice, by: Option<&str>) -> Result<Request, AnswerError> {
        match choice {
            Choice::Once => self.give(code, Answer::Approved, by),
            Choice::Refuse { reason } => {
                self.give(code, Answer::Refused { reason: reason.filter(|text| !text.trim().is_empty()) }, by)
            }
            Choice::Always => self.allow_always(code, by),
        }
    }

    /// Refuses all that waits, or those of `codes` that do, and returns how many that was.
    pub fn refuse_all(&self, codes: Option<&[String]>, reason: Option<&str>) -> Result<usize, AnswerError> {
        let mut count = 0;
        let waiting = self.approvals().waiting(Timestamp::now())?.into_iter().map(|request| request.code);
        for code in waiting.filter(|code| codes.is_none_or(|codes| codes.contains(code))) {
            match self.answer(&code, Choice::Refuse { reason: reason.map(str::to_owned) }) {
                Err(AnswerError::Unknown(_)) => {}
                refused => count += refused.map(|_| 1)?,
            }
        }
        Ok(count)
    }

    /// Takes back an approval that no call has used yet.
    pub fn withdraw(&self, code: &str) -> Result<Request, AnswerError> {
        let request = self.approvals().withdraw(code, Timestamp::now())?;
        let request = request.ok_or_else(|| AnswerError::NotApproved(code.to_owned()))?;
        let approval = Some(ApprovalStep { code: request.code.clone(), stage: Stage::Refused });
        self.note(Record { approval, ..request.record.follow_up("Withdraw") });
        Ok(request)
    }

    fn allow_always(&self, code: &str, by: Option<&str>) -> Result<Request, AnswerError> {
        let request = self.approvals().find(code, Timestamp::now())?;
        let Request { record, always_allow: entries, .. } =
            request.ok_or_else(|| AnswerError::Unknown(code.to_owned()))?;
        if entries.is_empty() {
            return Err(AnswerError::OnlyOnce);
        }
        self.add_allow_entries(&entries).map_err(AnswerError::Policy)?;
        self.note(signed(
            Record { payload: json!({ "entries": entries }), ..record.follow_up("AlwaysAllow") },
            by,
        ));
        let request = self.give(code, Answer::AlwaysAllowed, by)?;
        // Other requests for no more than this would not be made now.
        for other in self.approvals().waiting(Timestamp::now()).unwrap_or_default() {
            if !other.always_allow.is_empty()
                && other.always_allow.iter().all(|entry| entries.contains(entry))
            {
                let _ = self.give(&other.code, Answer::AlwaysAllowed, by);
            }
        }
        Ok(request)
    }

    fn give(&self, code: &str, answer: Answer, by: Option<&str>) -> Result<Request, AnswerError> {
        let (event, stage, reason) = match &answer {
            Answer::Approved | Answer::AlwaysAllowed => ("Approve", Stage::Approved, None),
            Answer::Refused { reason } => ("Refuse", Stage::Refused, reason.clone()),
        };
        let request = self.approvals().answer(code, answer, by, Timestamp::now())?;
        let request = request.ok_or_else(|| AnswerError::Unknown(code.to_owned()))?;
        let approval = Some(ApprovalStep { code: request.code.clone(), stage });
        self.note(signed(Record { approval, reason, ..request.record.follow_up(event) }, by));
        Ok(request)
    }

    /// Takes an `[[always_allow]]` entry back. Returns whether there was one.
    pub fn revoke(&self, entry: &AlwaysAllow) -> Result<bool, PolicyEditError> {
        let was_there = self.remove_allow_entry(entry)?;
        if was_there {
            self.note(Record {
                directory: entry.project.to_string_lossy().into_owned(),
                command: Some(format!("{} on {}", entry.rule, entry.target)),
                payload: json!({ "entries": [entry] }),
                ..Record::own("Revoke")
            });
        }
        Ok(was_there)
    }

    /// Ends the caution of `session`, whose id is `id`.
    pub fn release(&self, session: &Session, id: &str) -> io::Result<()> {
        session.update(|state| state.memory.release())?;
        let command = Some(format!("clawsentry release {id}"));
        self.note(Record { session: id.to_owned(), command, ..Record::own("Release") });
        Ok(())
    }

    /// As with a verdict, the decision stands even if the journal cannot be written.
    pub(crate) fn note(&self, record: Record) {
        let _ = self.journal().append(&record.seal());
    }
}

fn signed(mut record: Record, by: Option<&str>) -> Record {
    if let Some((payload, by)) = record.payload.as_object_mut().zip(by) {
        payload.insert("by".to_owned(), by.into());
    }
    record
}
