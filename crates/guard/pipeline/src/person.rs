//! What only the person may decide. The journal gets a record of each decision.

use std::io;

use jiff::Timestamp;
use kingsentry_journal::{AllowEntry, Answer, ApprovalStep, Record, Request, Session, Stage};
use serde_json::json;

use crate::{Home, PolicyEditError};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Choice {
    Once,
    Always,
    Refuse { reason: Option<String> },
}

#[derive(Debug, thiserror::Error)]
pub enum AnswerError {
    #[error("nothing waits under the code {0:?}: it is mistyped, answered already or expired")]
    Unknown(String),
    #[error("this request can be approved once, but not always")]
    OnlyOnce,
    #[error(transparent)]
    Policy(#[from] PolicyEditError),
    #[error("cannot store the answer: {0}")]
    Store(#[from] io::Error),
}

impl Home {
    /// Answers the request that has `code`, and returns it as it was.
    pub fn answer(&self, code: &str, choice: Choice) -> Result<Request, AnswerError> {
        self.answer_as(code, choice, None)
    }

    /// Where several people can answer, the journal says who did.
    pub fn answer_as(&self, code: &str, choice: Choice, by: Option<&str>) -> Result<Request, AnswerError> {
        let signed = |mut record: Record| {
            if let Some((payload, by)) = record.payload.as_object_mut().zip(by) {
                payload.insert("by".to_owned(), by.into());
            }
            record
        };
        let unknown = || AnswerError::Unknown(code.to_owned());
        let answer = match choice {
            Choice::Once => Answer::Approved,
            Choice::Refuse { reason } => {
                Answer::Refused { reason: reason.filter(|text| !text.trim().is_empty()) }
            }
            Choice::Always => {
                let request = self.approvals().find(code, Timestamp::now())?.ok_or_else(unknown)?;
                if request.always_allow.is_empty() {
                    return Err(AnswerError::OnlyOnce);
                }
                self.add_allow_entries(&request.always_allow)?;
                let payload = json!({ "entries": request.always_allow });
                self.note(signed(Record { payload, ..request.record.follow_up("AlwaysAllow") }));
                Answer::AlwaysAllowed
            }
        };
        let (event, stage, reason) = match &answer {
            Answer::Approved | Answer::AlwaysAllowed => ("Approve", Stage::Approved, None),
            Answer::Refused { reason } => ("Refuse", Stage::Refused, reason.clone()),
        };
        let request = self.approvals().answer(code, answer, Timestamp::now())?.ok_or_else(unknown)?;
        let approval = Some(ApprovalStep { code: request.code.clone(), stage });
        self.note(signed(Record { approval, reason, ..request.record.follow_up(event) }));
        Ok(request)
    }

    /// Takes an `[[always_allow]]` entry back. Returns whether there was one.
    pub fn revoke(&self, entry: &AllowEntry) -> Result<bool, PolicyEditError> {
        let was_there = self.remove_allow_entry(entry)?;
        if was_there {
            self.note(Record {
                directory: entry.project.clone(),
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
