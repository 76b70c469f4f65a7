//! What the guard asks, and what a person answers.

use jiff::Timestamp;
use kingsentry_preview::CallPreview;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{CardId, Done, Reversible, RunId, Translations, call};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Ask {
    /// The guard's code for the request. Asking again with the code of an open card renews that card.
    pub code: String,
    pub tool: String,
    /// The command or the path, redacted.
    pub input: String,
    pub directory: String,
    /// What would be lost.
    pub reason: String,
    #[serde(default, skip_serializing_if = "Translations::is_empty")]
    pub zh: Translations,
    pub rules: Vec<String>,
    /// Until when the call waits. Absent if it has been refused already.
    pub held_until: Option<Timestamp>,
    /// When the guard forgets the request.
    pub expires_at: Timestamp,
    /// Whether [`Decision::AlwaysAllow`] is on offer.
    pub can_always_allow: bool,
    #[serde(default)]
    pub reversible: Option<Reversible>,
    /// All that would be lost, abridged. A card that 0.2.0 made has none.
    #[serde(default)]
    pub preview: Option<Box<CallPreview>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// This call, once.
    Approve,
    /// This call, and from now on what its preview's `always_allow` says.
    AlwaysAllow,
    Refuse,
}

/// A person's answer to a card. The first answer stands; a different later one gets 409.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Settle {
    pub card: CardId,
    pub decision: Decision,
    /// For the agent to read.
    pub reason: Option<String>,
}
call!(Settle, "/api/cards/settle", Done);

/// A computer's news that the guard has had an answer to a request, from any screen, or has dropped it.
/// The guard's word stands, even over an answer that a card has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReportAnswer {
    pub run: RunId,
    pub code: String,
    /// `None` if the request has gone stale.
    pub decision: Option<Decision>,
    pub reason: Option<String>,
    pub by: String,
    /// Whether the call was waiting, and so has had the answer.
    pub was_held: bool,
}
call!(ReportAnswer, "/api/computer/answered", AnswerReported);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnswerReported {
    /// If not, the report of the ask itself may still be on its way.
    pub has_card: bool,
}
