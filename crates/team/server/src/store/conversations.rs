//! Conversations, their messages and their tasks.

use std::ops::RangeInclusive;

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{ConversationId, Message, MessageId, TaskId};

use super::sql::{Row, args, json};
use super::{Reader, Writer, search};
use crate::api::{Change, MarkRead};
use crate::error::{Error, Result};
use crate::rules::board::TaskRecord;
use crate::rules::conversation::ConversationState;

impl Reader {
    pub(crate) async fn find_conversation(
        &mut self,
        id: &ConversationId,
    ) -> Result<Option<ConversationState>> {
        self.record("SELECT body FROM conversations WHERE tenant = $1 AND id = $2", args![id]).await
    }

    pub(crate) async fn conversation(&mut self, id: &ConversationId) -> Result<ConversationState> {
        self.find_conversation(id).await?.ok_or_else(|| Error::NotFound(say::conversation(id)))
    }

    /// The latest first.
    pub(crate) async fn conversations(&mut self) -> Result<Vec<ConversationState>> {
        let mut conversations: Vec<ConversationState> =
            self.records("SELECT body FROM conversations WHERE tenant = $1", args![]).await?;
        conversations.sort_by_key(|conversation| std::cmp::Reverse(conversation.updated_at));
        Ok(conversations)
    }

    pub(crate) async fn conversations_without_computer(&mut self) -> Result<Vec<ConversationState>> {
        self.records("SELECT body FROM conversations WHERE tenant = $1 AND computer IS NULL", args![]).await
    }

    pub(crate) async fn find_message(&mut self, id: &MessageId) -> Result<Option<Message>> {
        self.record("SELECT body FROM messages WHERE tenant = $1 AND id = $2", args![id]).await
    }

    pub(crate) async fn messages(
        &mut self,
        conversation: &ConversationId,
        numbers: RangeInclusive<u64>,
    ) -> Result<Vec<Message>> {
        let sql = "SELECT body FROM messages
            WHERE tenant = $1 AND conversation = $2 AND number BETWEEN $3 AND $4 ORDER BY number";
        self.records(sql, args![conversation, *numbers.start(), *numbers.end()]).await
    }

    pub(crate) async fn read_marks(&mut self, person: &str) -> Result<Vec<MarkRead>> {
        let sql = "SELECT conversation, number FROM read_marks WHERE tenant = $1 AND person = $2";
        let read =
            |row: &Row| Ok(MarkRead { conversation: row.get::<&str>(0)?.parse()?, number: row.number(1)? });
        self.rows(sql, args![person]).await?.iter().map(read).collect()
    }

    pub(crate) async fn task_records(&mut self, conversation: &ConversationId) -> Result<Vec<TaskRecord>> {
        let sql = "SELECT body FROM tasks WHERE tenant = $1 AND conversation = $2 ORDER BY id";
        self.records(sql, args![conversation]).await
    }
}

impl Writer {
    pub(crate) async fn save_conversation(&mut self, conversation: &ConversationState) -> Result<()> {
        self.changes.push(Change::Conversation { conversation: Box::new(conversation.view()) });
        let waiting_since = conversation.waiting_since();
        // Another job may be waiting for this one to be merged or discarded.
        let is_reviewed = conversation.review.outcome.is_some();
        if let Some(computer) =
            conversation.computer.as_ref().filter(|_| waiting_since.is_some() || is_reviewed)
        {
            self.nudge(computer);
        }
        let sql = "INSERT INTO conversations VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (tenant, id) DO UPDATE SET computer = $3, waiting_since = $4, body = $5";
        self.execute(
            sql,
            args![&conversation.id, conversation.computer.as_ref(), waiting_since, json(conversation)?],
        )
        .await
    }

    pub(crate) async fn add_message(&mut self, message: &Message) -> Result<()> {
        self.changes.push(Change::Message { message: Box::new(message.clone()) });
        search::insert_indexed(&mut self.reader.db, self.reader.tenant.as_str(), message).await
    }

    /// The search index is left as it is.
    pub(crate) async fn replace_message(&mut self, message: &Message) -> Result<()> {
        self.changes.push(Change::Message { message: Box::new(message.clone()) });
        let sql = "UPDATE messages SET body = $3 WHERE tenant = $1 AND id = $2";
        self.execute(sql, args![&message.id, json(message)?]).await
    }

    pub(crate) async fn mark_read(&mut self, person: &str, mark: MarkRead) -> Result<()> {
        let sql = "INSERT INTO read_marks VALUES ($1, $2, $3, $4)
            ON CONFLICT (tenant, person, conversation) DO UPDATE SET number = $4 WHERE read_marks.number < $4
            RETURNING number";
        if self.number(sql, args![person, &mark.conversation, mark.number]).await?.is_some() {
            self.changes.push(Change::Read { person: person.to_owned(), mark });
        }
        Ok(())
    }

    pub(crate) async fn delete_task(&mut self, conversation: &ConversationId, task: TaskId) -> Result<()> {
        self.changes.push(Change::TaskDeleted { conversation: conversation.clone(), task });
        let sql = "DELETE FROM tasks WHERE tenant = $1 AND conversation = $2 AND id = $3";
        self.execute(sql, args![conversation, u64::from(task.0)]).await
    }

    pub(crate) async fn save_task(&mut self, record: &TaskRecord) -> Result<()> {
        let task = &record.task;
        self.changes.push(Change::Task { task: Box::new(task.clone()) });
        let sql = "INSERT INTO tasks VALUES ($1, $2, $3, $4)
            ON CONFLICT (tenant, conversation, id) DO UPDATE SET body = $4";
        self.execute(sql, args![&task.conversation, u64::from(task.id.0), json(record)?]).await
    }
}
