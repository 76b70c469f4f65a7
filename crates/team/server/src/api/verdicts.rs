//! The guard's verdicts on the team's turns, from every computer.

use jiff::Timestamp;
use kingsentry_protocol::{AgentId, CardId, ComputerId, ConversationId, RunId, Translations, Verdict};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Settlement;

/// One call reads a bounded number of verdicts, so a page may be short, or empty, and still have a `next`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SearchVerdicts {
    /// Each of its words must be somewhere in the tool, input, rules or reason.
    pub query: Option<String>,
    pub kind: Option<VerdictKind>,
    pub computer: Option<ComputerId>,
    pub agent: Option<AgentId>,
    /// Those at or after this time.
    pub since: Option<Timestamp>,
    /// Those before this time.
    pub until: Option<Timestamp>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    /// 50 by default, and at most 200.
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct VerdictPage {
    /// The latest first.
    pub verdicts: Vec<VerdictEntry>,
    /// Absent once everything has been searched.
    pub next: Option<String>,
    /// How far back the search has come, if it stopped before the page was full.
    pub searched_to: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct VerdictEntry {
    pub id: String,
    pub at: Timestamp,
    pub kind: VerdictKind,
    pub computer: ComputerId,
    pub agent: AgentId,
    pub conversation: ConversationId,
    pub run: RunId,
    /// The number of the message that the run's card follows.
    pub after_message: u64,
    /// `prompt` for a prompt, whose input is empty.
    pub tool: String,
    pub input: String,
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Translations::is_empty")]
    pub zh: Translations,
    pub rules: Vec<String>,
    /// The guard's code, if it asked.
    pub code: Option<String>,
    pub card: Option<CardId>,
    /// The card's answer. It may have come after the call was refused for want of one.
    pub settled: Option<Settlement>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum VerdictKind {
    Allowed,
    /// The call waits for a person, or its turn ended while it did.
    Asked,
    Approved,
    Refused,
    Denied,
}

impl VerdictKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allowed => "allowed",
            Self::Asked => "asked",
            Self::Approved => "approved",
            Self::Refused => "refused",
            Self::Denied => "denied",
        }
    }
}

impl From<Verdict> for VerdictKind {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Allowed => Self::Allowed,
            Verdict::Approved => Self::Approved,
            Verdict::Refused => Self::Refused,
            Verdict::Denied => Self::Denied,
        }
    }
}
