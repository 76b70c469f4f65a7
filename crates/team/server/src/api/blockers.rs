//! Why work does not start.

use std::fmt;

use jiff::Timestamp;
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
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoComputer => f.write_str(
                "no computer is paired for this conversation; run `king-ai up`, or pair and choose one in the page",
            ),
            Self::ComputerRevoked { name } => {
                write!(f, "the computer {name} was revoked; pair it again, or move the conversation in the page")
            }
            Self::ComputerOffline { name } => {
                write!(f, "the computer {name} is offline; run `king-ai agent computer` on it")
            }
            Self::ComputerBusy { name } => write!(f, "the computer {name} runs as many turns as it can"),
            Self::NoEngine { name } => write!(f, "the agent's coding CLI is not installed on {name}"),
            Self::FolderNotOffered { folder } => write!(f, "the computer no longer offers {folder}"),
            Self::FolderBusy { .. } => f.write_str("another conversation is working in the same folder"),
            Self::AgentLeft { agent } => write!(f, "{agent} has left the conversation"),
            Self::AgentPaused { agent } => write!(f, "{agent} is disabled"),
            Self::OutOfTokens { agent } => write!(f, "{agent} has no tokens left today"),
            Self::BackingOff { agent, until } => write!(f, "the engine of {agent} is not available, and the work resumes at {until:.0}"),
            Self::AgentBusy { agent, .. } => write!(f, "{agent} is working in as many conversations as it may"),
            Self::EarlierJob { conversation } => write!(f, "the job {conversation} is not done"),
            Self::Suspended => f.write_str("the login of the person who saved it was revoked; save it again in the page"),
        }
    }
}
