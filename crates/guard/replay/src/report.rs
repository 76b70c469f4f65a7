//! What a replay has found. No secret is in it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use kingsentry_judge::{Effect, Verdict};
use serde::Serialize;

/// Each list has the newest first.
#[derive(Debug, Serialize)]
pub struct Report {
    pub version: u32,
    pub counts: Counts,
    /// The calls and prompts that would have been stopped.
    pub stops: Vec<Stop>,
    /// The calls whose basis is [`Basis::UnsavedWork`].
    pub possible_stops: Vec<Stop>,
    pub secrets: Vec<Secret>,
    /// Only with a policy on trial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<Change>>,
    pub skipped_files: Vec<SkippedFile>,
}

/// These also count what a full list leaves out.
#[derive(Debug, Default, Serialize)]
pub struct Counts {
    /// By host.
    pub sessions: BTreeMap<&'static str, u64>,
    pub calls: u64,
    pub prompts: u64,
    pub stops: u64,
    pub possible_stops: u64,
    pub interrupted_sessions: u64,
    pub secrets: u64,
    pub changes: u64,
    pub skipped_rows: u64,
}

/// Where in the transcripts something happened.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Place {
    pub time: Option<Timestamp>,
    pub host: &'static str,
    pub session: String,
    pub transcript: String,
    pub directory: String,
    /// `None` for a prompt.
    pub tool: Option<String>,
    /// The command, or else the tool's target.
    pub command: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Stop {
    #[serde(flatten)]
    pub place: Place,
    pub verdict: Verdict,
    pub basis: Basis,
    /// What the policy objects to, the gravest first.
    pub effects: Vec<Effect>,
}

/// What a verdict, or the finding of a secret, rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// The transcript alone.
    Transcript,
    /// Files or repositories as they are now, which may differ from how they were.
    TodaysDisk,
    /// The call would lose nothing today. The verdict holds if its target was unsaved work then.
    UnsavedWork,
}

/// A secret that reached a model.
#[derive(Debug, Serialize)]
pub struct Secret {
    /// The name that it has in the project's secret files, or else its kind.
    pub kind: String,
    /// [`Basis::TodaysDisk`] if only those files give it away.
    pub basis: Basis,
    /// Enough to tell it from the person's others, and no more.
    pub masked: String,
    pub times: u64,
    /// The last of those times.
    #[serde(flatten)]
    pub place: Place,
}

/// A verdict that the policy on trial would alter.
#[derive(Debug, Serialize)]
pub struct Change {
    pub before: Verdict,
    pub after: Verdict,
    /// Under the stricter of the two.
    #[serde(flatten)]
    pub stop: Stop,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct SkippedFile {
    pub path: String,
    pub cause: String,
}

impl Stop {
    pub(crate) fn edit_texts(&mut self, edit: impl Fn(&mut String)) {
        self.place.command.iter_mut().for_each(&edit);
        for effect in &mut self.effects {
            effect.edit_texts(&edit);
        }
    }
}
