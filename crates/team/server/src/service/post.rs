//! Adding to a conversation. The caller saves the conversation.

use kingsentry_protocol::{AgentId, Attachment, Author, MAX_TEXT_BYTES, Message, MessageId, Notice, RunId};
use serde_json::Value;

use crate::error::Result;
use crate::rules::conversation::{ConversationState, TALK_CAP, Wake};
use crate::rules::gate;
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

    /// For a notice that has a [`Notice::sentence`].
    pub(super) fn of(notice: Notice) -> Result<Self> {
        let text = notice.sentence().map(|sentence| sentence.to_string()).unwrap_or_default();
        Self::notice(notice, text)
    }

    /// Posts it without waking anyone.
    pub(super) async fn post(self, db: &mut Writer, conversation: &mut ConversationState) -> Result<Message> {
        self.store(db, conversation, Vec::new()).await
    }

    pub(super) async fn post_to(
        self,
        db: &mut Writer,
        conversation: &mut ConversationState,
        to: Vec<AgentId>,
        wake: Wake,
    ) -> Result<Message> {
        let message = self.store(db, conversation, to).await?;
        for agent in &message.to {
            conversation.address(agent, message.number, wake);
        }
        enforce_cap(db, conversation).await?;
        Ok(message)
    }

    async fn store(
        self,
        db: &mut Writer,
        conversation: &mut ConversationState,
        to: Vec<AgentId>,
    ) -> Result<Message> {
        let Self { id, author, mut text, mut data, attachments, run } = self;
        let masked = gate::mask(&mut text);
        data.iter_mut().for_each(gate::mask_data);
        let message = Message {
            id,
            conversation: conversation.id.clone(),
            number: conversation.last_number + 1,
            at: db.now,
            author,
            text,
            data,
            attachments,
            to,
            run,
            masked,
            withheld: None,
        };
        db.add_message(&message).await?;
        conversation.record(&message);
        Ok(message)
    }
}

pub(super) async fn enforce_cap(db: &mut Writer, conversation: &mut ConversationState) -> Result<()> {
    if conversation.enforce_cap() {
        Draft::of(Notice::Paused { after: TALK_CAP })?.post(db, conversation).await?;
    }
    Ok(())
}
