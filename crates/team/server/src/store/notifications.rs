//! The outboxes of notifications, and how far the stream's log has been read for them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use kingsentry_protocol::ConversationId;
use serde::{Deserialize, Serialize};

use super::sql::{args, json};
use super::{Reader, Writer};
use crate::error::Result;

pub(crate) type Outboxes = kingsentry_notify::State<Position>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Position {
    pub(crate) cursor: u64,
    /// The conversations in which a turn has completed since they last came to rest, and whether any of
    /// those did more than answer a message.
    pub(crate) under_way: BTreeMap<ConversationId, bool>,
    /// When the latest decision was asked for. A later change of it is no news.
    pub(crate) last_decision: Timestamp,
}

impl Reader {
    pub(crate) async fn outboxes(&mut self) -> Result<Outboxes> {
        Ok(self.record("SELECT body FROM outboxes WHERE tenant = $1", args![]).await?.unwrap_or_default())
    }
}

impl Writer {
    pub(crate) async fn save_outboxes(&mut self, outboxes: &Outboxes) -> Result<()> {
        let sql = "INSERT INTO outboxes VALUES ($1, $2) ON CONFLICT (tenant) DO UPDATE SET body = $2";
        self.execute(sql, args![json(outboxes)?]).await
    }
}
