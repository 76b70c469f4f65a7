//! Decisions that only a person can make.

use kingsentry_protocol::CardId;
use kingsentry_protocol::host::HumanDecision;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GetDecisions {}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Decisions {
    /// All that are open and the latest others, the oldest first.
    pub decisions: Vec<HumanDecision>,
}

/// The first answer stands; a different later one gets 409.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct AnswerDecision {
    pub card: CardId,
    pub approved: bool,
    /// For whoever asked.
    pub note: Option<String>,
}
