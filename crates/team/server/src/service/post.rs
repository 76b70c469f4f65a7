//! Adding to a conversation. The caller saves the room.

use kingsentry_protocol::{AgentId, Attachment, Author, MAX_TEXT_BYTES, Message, MessageId, Notice, RunId};
use serde_json::Value;

use crate::error::Result;
use crate::rules::room::{Room, TALK_CAP, Wake};
use crate::store::Writer;

pub(super) struct Draft {
    pub(super) id: MessageId,
    pub(super) author: Author,
    pub(super) text: String,
    pub(super) data: Option<Value>,
    pub(super) attachments: Vec<Attachment>,
    pub(super) run: Option<RunId>,
}

impl Draft {
    pub(super) fn new(id: MessageId, author: Author, text: String) -> Self {
        Self { id, author, text, data: None, attachments: Vec::new(), run: None }
    }

    pub(super) fn notice(notice: Notice, mut text: String) -> Result<Self> {
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        Ok(Self::new(MessageId::random()?, Author::System { notice: Box::new(notice) }, text))
    }

    /// Posts it without waking anyone.
    pub(super) async fn post(self, db: &mut Writer, room: &mut Room) -> Result<Message> {
        self.store(db, room, Vec::new()).await
    }

    pub(super) async fn post_to(
        self,
        db: &mut Writer,
        room: &mut Room,
        to: Vec<AgentId>,
        wake: Wake,
    ) -> Result<Message> {
        let message = self.store(db, room, to).await?;
        for agent in &message.to {
            room.address(agent, message.number, wake);
        }
        enforce_cap(db, room).await?;
        Ok(message)
    }

    async fn store(self, db: &mut Writer, room: &mut Room, to: Vec<AgentId>) -> Result<Message> {
        let Self { id, author, text, data, attachments, run } = self;
        let (conversation, number) = (room.id.clone(), room.last_number + 1);
        let message =
            Message { id, conversation, number, at: db.now, author, text, data, attachments, to, run };
        db.add_message(&message).await?;
        room.record(&message);
        Ok(message)
    }
}

pub(super) async fn enforce_cap(db: &mut Writer, room: &mut Room) -> Result<()> {
    if room.enforce_cap() {
        let text =
            format!("Paused after {TALK_CAP} agent messages without a person. Send a message to go on.");
        Draft::notice(Notice::Paused { after: TALK_CAP }, text)?.post(db, room).await?;
    }
    Ok(())
}

/// Structured data is for the page alone.
pub(super) fn without_data(message: Message) -> Message {
    Message { data: None, ..message }
}
