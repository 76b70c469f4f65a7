//! What the guard asks, and what a person answers.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{CardId, Done, Reversible, call};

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
    pub rules: Vec<String>,
    /// Until when the call waits. Absent if it has been refused already.
    pub held_until: Option<Timestamp>,
    /// When the guard forgets the request.
    pub expires_at: Timestamp,
    /// Whether [`Decision::AlwaysAllow`] is on offer.
    pub can_always_allow: bool,
    #[serde(default)]
    pub reversible: Option<Reversible>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// This call, once.
    Approve,
    /// This call, and from now on its rule for this target and project.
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
