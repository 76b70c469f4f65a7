//! What the server tells or asks a computer, apart from turns.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::signals::{AlertFilter, Signals};
use crate::{
    Agent, AgentId, ConversationId, Decision, Diff, Done, Measured, Merge, Message, Place, Placed, Refusal,
    RequestId, ReviewAction, Reviewed, RunId, Teammate, Undo, UndoPlan, call,
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NumberedOrder {
    /// Rises, with gaps. The last one taken goes in [`Poll::after`](crate::Poll::after).
    pub number: u64,
    pub order: Order,
}

/// After a restart an order may come twice.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Order {
    /// End the turn's processes and finish it as stopped. Ignore a run that is not running.
    Stop { run: RunId },
    /// Give the guard a person's answer at once. If the call is no longer held, the server also wakes
    /// the agent to try it again.
    Decide {
        code: String,
        decision: Decision,
        reason: Option<String>,
        /// The person's name.
        by: String,
    },
    /// Work this out beside the turns, and send an [`Answer`].
    Ask { request: RequestId, question: Box<Question> },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Question {
    /// What has the conversation changed?
    Diff {
        conversation: ConversationId,
        place: Place,
    },
    /// Merge the conversation's branch into the workspace's, without touching the person's edits.
    Merge {
        conversation: ConversationId,
        place: Place,
        /// A tag such as `zh`, for the sentences in the answer.
        #[serde(default)]
        language: String,
    },
    Review {
        of: Placed,
        action: ReviewAction,
        language: String,
    },
    /// How large is each one's diff, and could it be merged?
    Measure {
        all: Vec<Placed>,
    },
    /// Take back what a turn has changed, or say what that would do.
    Undo(Undo),
    /// What would the guard's request with this code lose, with nothing left out?
    Losses {
        code: String,
    },
    Triage(Box<Triage>),
    /// What has the trade daemon in this home raised, and how are its sources?
    Signals(AlertFilter),
}

/// Asks a small model who should take a person's message that names nobody. If that fails or takes
/// over 30 seconds, the first of the team does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Triage {
    /// Whose engine and small model to use.
    pub agent: Agent,
    pub team: Vec<Teammate>,
    /// The few messages before it.
    pub earlier: Vec<Message>,
    pub message: Message,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub request: RequestId,
    pub answer: Answered,
}
call!(Answer, "/api/computer/answer", Done);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub enum Answered {
    Diff(Diff),
    Merge(Merge),
    Review(Reviewed),
    Measure(Vec<Measured>),
    Undo(UndoPlan),
    Losses(Box<crate::CallPreview>),
    Triage(TriageVerdict),
    Signals(Signals),
    /// Why there is no answer.
    Failed(String),
    /// Why the computer will not do as asked, for the person who asked.
    Refused(Refusal),
}

impl Answered {
    pub fn refused(cause: &impl Display) -> Self {
        Self::Refused(Refusal::of(cause))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TriageVerdict {
    /// Empty if the message needs no answer.
    pub wake: Vec<AgentId>,
    pub reason: String,
    #[serde(default)]
    pub usage: crate::Usage,
}
