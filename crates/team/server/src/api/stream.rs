//! The state that a page starts from, and the changes to it.

use kingsentry_protocol::host::HumanDecision;
use kingsentry_protocol::{
    Agent, AgentId, ComputerId, ConversationId, Message, RequestId, RunId, Task, TaskId, TenantId,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Card, Computer, Conversation, MarkRead, Run, RunEvent, ScheduledPrompt};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GetOverview {}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Overview {
    /// Where to follow the stream from.
    pub cursor: u64,
    /// The name of who is logged in.
    pub person: String,
    pub tenant: TenantId,
    pub version: String,
    /// The latest first, archived ones included.
    pub conversations: Vec<Conversation>,
    /// This person's marks. A conversation without one is unread from its start.
    pub read: Vec<MarkRead>,
    pub agents: Vec<Agent>,
    pub default_agent: AgentId,
    pub default_team: Vec<AgentId>,
    pub computers: Vec<Computer>,
    pub open_cards: Vec<Card>,
    pub agenda: Vec<ScheduledPrompt>,
}

/// The query of `GET /api/stream`, which also takes `token`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct StreamQuery {
    /// A `Last-Event-ID` header takes its place.
    pub cursor: u64,
}

/// The `data` of one unnamed server-sent event, whose `id` is the cursor.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Changes {
    pub cursor: u64,
    pub changes: Vec<Change>,
}

/// Each gives the whole of a thing, new or changed, so it does no harm to apply one twice.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Change {
    Conversation {
        conversation: Box<Conversation>,
    },
    ConversationDeleted {
        id: ConversationId,
    },
    Message {
        message: Box<Message>,
    },
    Run {
        run: Box<Run>,
    },
    RunEvents {
        conversation: ConversationId,
        run: RunId,
        agent: AgentId,
        events: Vec<RunEvent>,
    },
    Card {
        card: Box<Card>,
    },
    Decision {
        decision: Box<HumanDecision>,
    },
    Task {
        task: Box<Task>,
    },
    TaskDeleted {
        conversation: ConversationId,
        task: TaskId,
    },
    Agent {
        agent: Box<Agent>,
    },
    AgentRemoved {
        id: AgentId,
    },
    Computer {
        computer: Box<Computer>,
    },
    ComputerRemoved {
        id: ComputerId,
    },
    #[serde(rename = "agenda_item")]
    Schedule {
        item: Box<ScheduledPrompt>,
    },
    #[serde(rename = "agenda_item_removed")]
    ScheduleRemoved {
        id: RequestId,
    },
    Read {
        person: String,
        mark: MarkRead,
    },
    /// The changes since the cursor are no longer kept. Load the overview and the timeline again.
    Reset,
}

impl Change {
    /// The one whose content this holds.
    pub(crate) fn conversation(&self) -> Option<&ConversationId> {
        match self {
            Self::Conversation { conversation } => Some(&conversation.id),
            Self::Message { message } => Some(&message.conversation),
            Self::Run { run } => Some(&run.conversation),
            Self::RunEvents { conversation, .. } | Self::TaskDeleted { conversation, .. } => {
                Some(conversation)
            }
            Self::Card { card } => Some(&card.conversation),
            Self::Decision { decision } => decision.conversation.as_ref(),
            Self::Task { task } => Some(&task.conversation),
            Self::Schedule { item } => Some(&item.conversation),
            Self::Read { mark, .. } => Some(&mark.conversation),
            Self::ConversationDeleted { .. }
            | Self::Agent { .. }
            | Self::Computer { .. }
            | Self::ScheduleRemoved { .. }
            | Self::AgentRemoved { .. }
            | Self::ComputerRemoved { .. }
            | Self::Reset => None,
        }
    }
}
