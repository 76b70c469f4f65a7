//! Why work does not start.

use std::fmt;

use jiff::Timestamp;
use kingsentry_messages::{Message, turn as say};
use kingsentry_protocol::{AgentId, ConversationId, RequestId};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GetBlockers {}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Blockers {
    /// For each agent that waits in a conversation, unless its turn is about to start.
    pub turns: Vec<WaitingTurn>,
    /// For each schedule that could not run if it were due now.
    pub schedules: Vec<BlockedSchedule>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct WaitingTurn {
    pub conversation: ConversationId,
    pub agent: AgentId,
    pub blocker: Blocker,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BlockedSchedule {
    pub id: RequestId,
    pub blocker: Blocker,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Blocker {
    NoComputer,
    ComputerRevoked {
        name: String,
    },
    ComputerOffline {
        name: String,
    },
    /// It runs as many turns as it can.
    ComputerBusy {
        name: String,
    },
    NoEngine {
        name: String,
    },
    FolderNotOffered {
        folder: String,
    },
    /// Another conversation works in place in the same folder.
    FolderBusy {
        conversation: ConversationId,
    },
    AgentLeft {
        agent: AgentId,
    },
    AgentPaused {
        agent: AgentId,
    },
    OutOfTokens {
        agent: AgentId,
    },
    /// Its engine is rate-limited, out of quota or down. The work resumes by itself.
    BackingOff {
        agent: AgentId,
        until: Timestamp,
    },
    /// It works in as many conversations as it may, such as that one.
    AgentBusy {
        agent: AgentId,
        conversation: ConversationId,
    },
    /// The job comes after that one, which is not done.
    EarlierJob {
        conversation: ConversationId,
    },
    /// The login of the person who saved the schedule was revoked.
    Suspended,
}

impl fmt::Display for Blocker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(formatter)
    }
}

impl Blocker {
    pub(crate) fn message(&self) -> Message {
        match self {
            Self::NoComputer => say::no_computer(),
            Self::ComputerRevoked { name } => say::computer_revoked(name),
            Self::ComputerOffline { name } => say::computer_offline(name),
            Self::ComputerBusy { name } => say::computer_busy(name),
            Self::NoEngine { name } => say::no_engine(name),
            Self::FolderNotOffered { folder } => say::folder_not_offered(folder),
            Self::FolderBusy { .. } => say::folder_busy(),
            Self::AgentLeft { agent } => say::agent_left(agent),
            Self::AgentPaused { agent } => say::agent_paused(agent),
            Self::OutOfTokens { agent } => say::out_of_tokens(agent),
            Self::BackingOff { agent, until } => say::backing_off(agent, format!("{until:.0}")),
            Self::AgentBusy { agent, .. } => say::agent_busy(agent),
            Self::EarlierJob { conversation } => say::earlier_job(conversation),
            Self::Suspended => say::suspended(),
        }
    }
}
