//! Reviewing and landing the work on a conversation's branch.

use kingsentry_protocol::{ConversationId, DiffSize, MessageId, Obstacle, RequestId, ReviewAction};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Review {
    /// It is cleared when an agent is asked for more.
    pub outcome: Option<ReviewOutcome>,
    /// The address of its latest one.
    pub pull_request: Option<String>,
    /// As it was last measured.
    pub size: Option<DiffSize>,
    /// What was then in the way of a merge.
    pub obstacle: Option<Obstacle>,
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

/// Asks the conversation's computer; 503 if that is offline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ReviewBranch {
    pub id: RequestId,
    pub conversation: ConversationId,
    pub action: ReviewAction,
    /// A tag such as `zh`, for the sentences in the answer.
    #[serde(default)]
    pub language: String,
}

/// They become one message, to the agent that worked last.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SendComments {
    pub id: MessageId,
    pub conversation: ConversationId,
    #[serde(default)]
    pub comments: Vec<LineComment>,
    /// About the work as a whole.
    #[serde(default)]
    pub note: String,
    /// Also asks the agent to clear this, if an agent can.
    pub resolve: Option<Obstacle>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LineComment {
    pub path: String,
    pub line: u32,
    /// Whether the diff removes the line. Its number is then the old file's.
    #[serde(default)]
    pub is_removed: bool,
    /// The line itself, since its number changes as the work goes on.
    pub code: Option<String>,
    pub text: String,
}
