//! What `king-ai chat` needs: [`Chat`] once, then [`Follow`] until there is an end.

use serde::{Deserialize, Serialize};

use crate::{
    AgentId, Ask, CardId, ConversationId, Location, Message, MessageId, Translations, TurnEvent, call,
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chat {
    pub id: MessageId,
    /// An id or a name. Without one, the conversation's own, or else the default agent.
    pub agent: Option<String>,
    /// An id or a title. Without one, the agent's default conversation at `location`, made if need be.
    pub conversation: Option<String>,
    pub text: String,
    /// Whether a person is there to answer asks.
    pub interactive: bool,
    /// Without one, the first folder of the default computer.
    pub location: Option<Location>,
}
call!(Chat, "/api/chat", Sent);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sent {
    pub message: Message,
    /// For the first [`Follow`].
    pub cursor: u64,
    /// The folder and the computer where the work happens, in words.
    pub workplace: String,
    #[serde(default, skip_serializing_if = "Translations::is_empty")]
    pub zh: Translations,
}

impl Sent {
    pub fn new(message: Message, cursor: u64, workplace: &kingsentry_messages::Message) -> Self {
        let mut zh = Translations::default();
        Self { message, cursor, workplace: zh.add(workplace), zh }
    }
}

/// Waits for what happens next. The server answers as soon as anything does, or after some seconds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Follow {
    pub conversation: ConversationId,
    /// The number of the message that was sent.
    pub message: u64,
    pub cursor: u64,
}
call!(Follow, "/api/chat/follow", Progress);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub events: Vec<ChatEvent>,
    pub cursor: u64,
    /// Set once nobody in the conversation has anything left to do.
    pub end: Option<End>,
    /// What a turn that has not begun for some seconds waits for, in words.
    pub waiting: Option<String>,
    #[serde(default, skip_serializing_if = "Translations::is_empty")]
    pub zh: Translations,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ChatEvent {
    Turn {
        agent: AgentId,
        event: TurnEvent,
    },
    /// A reply, which repeats the text that was streamed, or a notice. It has no structured data.
    Message {
        message: Message,
    },
    /// Answer it with [`Settle`](crate::Settle).
    Card {
        card: CardId,
        ask: Ask,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum End {
    Completed,
    Stopped,
    /// A turn failed, or none can start. The notice says why and what to do.
    Failed {
        notice: String,
    },
}
