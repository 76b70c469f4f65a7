//! What the judge carries from one call of a session to the next.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use kingsentry_messages::{Language, Message, call};
use serde::{Deserialize, Serialize};

use crate::Judgement;

/// How long a session stays under suspicion after tool output planted instructions or showed a secret.
const CAUTION_SECONDS: u64 = 30 * 60;

/// Notes are few in real use. The oldest make room, so the 5,000th call costs what the first did.
const MAX_NOTES: usize = 256;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    notes: VecDeque<Note>,
    caution: Option<Caution>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caution {
    /// Seconds since the Unix epoch.
    pub until: u64,
    /// The message in English.
    pub cause: String,
    /// Absent from what 0.2.0 stored.
    #[serde(default)]
    pub message: Option<Message>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Note {
    pub(crate) path: PathBuf,
    pub(crate) mark: Mark,
}

/// Something about a path that looking at it would not reveal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mark {
    HoldsSecret,
    Downloaded,
    /// Unsaved work was moved here, so the place is no longer scratch space.
    HoldsWork,
    /// It holds an older version of a tracked file, as `git show` prints one.
    OldVersion,
    LossRefused,
    ReadRefused,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Lesson {
    Marked(Note),
    /// The call leaves nothing of what was at this path.
    Cleared(PathBuf),
    /// True if the call is refused.
    Refused(Note),
    Suspicious {
        cause: Message,
    },
}

/// What became of a judged call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Ran,
    Refused,
}

impl Judgement {
    /// Whether [`Memory::learn`] could change anything, so that most calls need not lock the memory.
    pub fn has_lessons(&self) -> bool {
        !self.lessons.is_empty()
    }
}

impl Caution {
    /// Another release may have stored it, and then its English has to do.
    pub fn reason(&self) -> Message {
        let known = self.message.clone().filter(|message| message.try_render(Language::English).is_some());
        known.unwrap_or_else(|| call::verbatim(&self.cause))
    }
}

impl Memory {
    pub fn learn(&mut self, judgement: &Judgement, fate: Fate, now: u64) {
        for lesson in &judgement.lessons {
            match (lesson, fate) {
                // A refused copy or download is remembered too, as the person may then make it.
                (Lesson::Marked(note), _) | (Lesson::Refused(note), Fate::Refused) => self.note(note),
                (Lesson::Cleared(path), Fate::Ran) => self.notes.retain(|note| !note.path.starts_with(path)),
                (Lesson::Suspicious { cause }, _) => {
                    let (until, message) = (now + CAUTION_SECONDS, Some(cause.clone()));
                    self.caution = Some(Caution { until, cause: cause.to_string(), message });
                }
                _ => {}
            }
        }
    }

    pub fn caution(&self, now: u64) -> Option<&Caution> {
        self.caution.as_ref().filter(|caution| now < caution.until)
    }

    /// The person has looked at the finding and trusts the session again.
    pub fn release(&mut self) {
        self.caution = None;
    }

    pub(crate) fn notes(&self) -> impl Iterator<Item = &Note> {
        self.notes.iter()
    }

    pub(crate) fn has(&self, path: &Path, mark: Mark) -> bool {
        self.notes.iter().any(|note| note.mark == mark && path.starts_with(&note.path))
    }

    fn note(&mut self, note: &Note) {
        self.notes.retain(|known| known != note);
        if self.notes.len() == MAX_NOTES {
            // Downloads are by far the most common note, and must not push a copied secret out.
            let oldest = self.notes.iter().position(|known| known.mark == Mark::Downloaded);
            self.notes.remove(oldest.unwrap_or(0));
        }
        self.notes.push_back(note.clone());
    }
}
