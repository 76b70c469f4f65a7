//! Reviewing and landing the work on a conversation's branch.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Review {
    /// It is cleared when an agent is asked for more.
    pub outcome: Option<ReviewOutcome>,
}

/// What a person has done with the work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReviewOutcome {
    Merged,
    /// It is in a pull request.
    Published,
    Discarded,
}
