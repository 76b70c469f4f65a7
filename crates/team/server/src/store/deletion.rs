//! Deleting a thing together with its copies: in the stream's log, in receipts and in orders to computers.

use kingsentry_protocol::{Attachment, Author, ConversationId, Message, Notice, RunId, TurnEvent, Withheld};

use super::sql::{args, json};
use super::{Writer, search};
use crate::api::{Change, RunEvent};
use crate::error::Result;

/// The rest of a statement about the rows whose JSON holds the text `$2`, in either dialect.
macro_rules! holding {
    ($start:literal) => {
        concat!($start, " WHERE tenant = $1 AND replace(body, $2, '') <> body")
    };
}

const COPIES: [&str; 2] = [holding!("DELETE FROM receipts"), holding!("DELETE FROM orders")];

/// Each takes a conversation's id, and they run in this order.
const BY_CONVERSATION: [&str; 7] = [
    "DELETE FROM run_events WHERE tenant = $1 AND run IN (SELECT id FROM runs WHERE tenant = $1 AND conversation = $2)",
    "DELETE FROM cards WHERE tenant = $1 AND run IN (SELECT id FROM runs WHERE tenant = $1 AND conversation = $2)",
    "DELETE FROM runs WHERE tenant = $1 AND conversation = $2",
    "DELETE FROM messages WHERE tenant = $1 AND conversation = $2",
    "DELETE FROM tasks WHERE tenant = $1 AND conversation = $2",
    "DELETE FROM read_marks WHERE tenant = $1 AND conversation = $2",
    "DELETE FROM conversations WHERE tenant = $1 AND id = $2",
];

/// These have no column for the conversation.
const NAMING_A_CONVERSATION: [&str; 4] = [
    holding!("DELETE FROM verdicts"),
    holding!("DELETE FROM decisions"),
    holding!("DELETE FROM questions"),
    holding!("DELETE FROM agenda"),
];

impl Writer {
    /// Leaves its number, time and author, since a conversation's numbers have no gaps.
    pub(crate) async fn delete_message(&mut self, message: &Message, by: String) -> Result<()> {
        let author = match &message.author {
            Author::System { .. } => Author::System { notice: Box::new(Notice::Deleted) },
            author => author.clone(),
        };
        let remains = Message {
            author,
            text: String::new(),
            data: None,
            attachments: Vec::new(),
            masked: Vec::new(),
            withheld: Some(Withheld::Deleted { by }),
            ..message.clone()
        };
        let (conversation, number) = (&message.conversation, message.number);
        let in_log = |change| match change {
            Change::Message { message } if message.id == remains.id => {
                Some(Change::Message { message: Box::new(remains.clone()) })
            }
            // Its title and preview may quote the message. The caller saves it again.
            Change::Conversation { conversation: earlier } if earlier.id == *conversation => None,
            change => Some(change),
        };
        self.rewrite_log(conversation.as_str(), in_log).await?;
        self.replace_message(&remains).await?;
        search::remove(&mut self.reader.db, self.reader.tenant.as_str(), conversation, number..=number)
            .await?;
        for sql in COPIES {
            self.execute(sql, args![format!(r#""id":"{}""#, message.id).as_str()]).await?;
        }
        if let (Author::Agent { .. }, Some(run)) = (&message.author, &message.run) {
            self.delete_streamed_text(run).await?;
        }
        self.delete_unused(&message.attachments).await
    }

    pub(crate) async fn delete_conversation(&mut self, id: &ConversationId) -> Result<()> {
        let sql = r#"SELECT body FROM messages WHERE tenant = $1 AND conversation = $2 AND body LIKE '%"attachments":[{%'"#;
        let with_files: Vec<Message> = self.records(sql, args![id]).await?;
        for sql in BY_CONVERSATION {
            self.execute(sql, args![id]).await?;
        }
        for sql in COPIES.into_iter().chain(NAMING_A_CONVERSATION) {
            self.execute(sql, args![format!(r#""conversation":"{id}""#).as_str()]).await?;
        }
        for message in &with_files {
            self.delete_unused(&message.attachments).await?;
        }
        search::remove(&mut self.reader.db, self.reader.tenant.as_str(), id, 0..=u64::MAX).await?;
        self.rewrite_log(id.as_str(), |change| (change.conversation() != Some(id)).then_some(change)).await?;
        self.changes.push(Change::ConversationDeleted { id: id.clone() });
        Ok(())
    }

    /// What the agent said and thought while the turn ran. Its tool calls stay.
    pub(crate) async fn delete_streamed_text(&mut self, run: &RunId) -> Result<()> {
        let is_text =
            |entry: &RunEvent| matches!(entry.event, TurnEvent::Text { .. } | TurnEvent::Thinking { .. });
        for entry in self.run_events(run, 0, u64::MAX).await?.into_iter().filter(is_text) {
            let sql = "DELETE FROM run_events WHERE tenant = $1 AND run = $2 AND number = $3";
            self.execute(sql, args![run, entry.number]).await?;
        }
        let in_log = |mut change| {
            if let Change::RunEvents { run: its_run, events, .. } = &mut change
                && its_run == run
            {
                events.retain(|entry| !is_text(entry));
            }
            Some(change)
        };
        self.rewrite_log(run.as_str(), in_log).await
    }

    /// One upload can be sent with several messages.
    async fn delete_unused(&mut self, attachments: &[Attachment]) -> Result<()> {
        for Attachment { id, .. } in attachments {
            let sql = concat!(
                "DELETE FROM attachments WHERE tenant = $1 AND id = $3 AND NOT EXISTS (",
                holding!("SELECT 1 FROM messages"),
                ")"
            );
            self.execute(sql, args![format!(r#""id":"{id}","name""#).as_str(), id]).await?;
        }
        Ok(())
    }

    /// Changes the entries that mention `id`. Each keeps its number, so that streams go on through it.
    async fn rewrite_log(&mut self, id: &str, rewrite: impl Fn(Change) -> Option<Change>) -> Result<()> {
        let mut after = 0;
        loop {
            let sql = concat!(
                holding!("SELECT number, body FROM changes"),
                " AND number > $3 ORDER BY number LIMIT 100"
            );
            let rows = self.rows(sql, args![id, after]).await?;
            if rows.is_empty() {
                return Ok(());
            }
            for row in rows {
                after = row.number(0)?;
                let logged: Vec<Change> = row.record(1)?;
                let kept: Vec<_> = logged.iter().cloned().filter_map(&rewrite).collect();
                if kept != logged {
                    let sql = "UPDATE changes SET body = $3 WHERE tenant = $1 AND number = $2";
                    self.execute(sql, args![after, json(&kept)?]).await?;
                }
            }
        }
    }
}
