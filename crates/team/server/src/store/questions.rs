//! The questions that computers owe an answer to.

use jiff::Timestamp;
use kingsentry_protocol::{AgentId, Answered, ComputerId, ConversationId, RequestId};
use serde::{Deserialize, Serialize};

use super::sql::{args, json};
use super::{Reader, Topic, Writer};
use crate::error::Result;

/// A question that was put to a computer. It is forgotten at its deadline.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PendingQuestion {
    pub(crate) id: RequestId,
    pub(crate) computer: ComputerId,
    pub(crate) order: u64,
    /// Absent for a question about the computer itself.
    pub(crate) conversation: Option<ConversationId>,
    pub(crate) purpose: Purpose,
    pub(crate) deadline: Timestamp,
    pub(crate) answer: Option<Answered>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Purpose {
    Diff,
    Losses,
    Signals,
    Merge {
        by: String,
    },
    Review {
        by: String,
    },
    Measure,
    /// The last measuring before the summary is sent.
    Summary,
    Undo {
        agent: AgentId,
        by: String,
    },
    Triage {
        message: u64,
        /// Whose tokens it uses.
        payer: Option<AgentId>,
    },
}

impl Reader {
    pub(crate) async fn question(&mut self, id: &RequestId) -> Result<Option<PendingQuestion>> {
        self.record("SELECT body FROM questions WHERE tenant = $1 AND id = $2", args![id]).await
    }
}

impl Writer {
    pub(crate) async fn save_question(&mut self, asked: &PendingQuestion) -> Result<()> {
        let topic = if asked.answer.is_some() { Topic::answers(&self.tenant) } else { Topic::clock() };
        self.topics.insert(topic);
        let sql =
            "INSERT INTO questions VALUES ($1, $2, $3, $4) ON CONFLICT (tenant, id) DO UPDATE SET body = $4";
        self.execute(sql, args![&asked.id, asked.deadline, json(asked)?]).await
    }

    pub(crate) async fn take_overdue_questions(&mut self) -> Result<Vec<PendingQuestion>> {
        let now = self.now;
        self.records("DELETE FROM questions WHERE tenant = $1 AND deadline <= $2 RETURNING body", args![now])
            .await
    }
}
