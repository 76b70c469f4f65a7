//! What only a person can decide.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Permission;
use crate::{AgentId, CardId, ConversationId};

/// A card that holds a host command back, or asks a question. Unlike the guard's, it needs no turn.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct HumanDecision {
    pub id: CardId,
    pub conversation: Option<ConversationId>,
    /// The name of the person or the agent that asked.
    pub asker: String,
    /// The answer wakes it.
    pub agent: Option<AgentId>,
    pub role: Option<String>,
    pub title: String,
    pub detail: String,
    /// Absent for a question.
    pub command: Option<HeldCommand>,
    pub advice: Vec<DecisionAdvice>,
    pub asked_at: Timestamp,
    /// Until when it can be answered or, once it has been, the answer can be used.
    pub expires_at: Timestamp,
    pub answer: Option<DecisionAnswer>,
    /// The command has been given the answer.
    pub is_used: bool,
}

impl HumanDecision {
    pub fn is_open(&self, now: Timestamp) -> bool {
        self.answer.is_none() && now < self.expires_at
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct HeldCommand {
    pub name: String,
    /// As indented JSON.
    pub input: String,
    pub permission: Permission,
}

/// What a role recommends. It settles nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DecisionAdvice {
    pub by: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DecisionAnswer {
    pub approved: bool,
    /// The name of who was logged in.
    pub by: String,
    pub note: Option<String>,
    pub at: Timestamp,
}
