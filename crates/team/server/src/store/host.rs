//! Decisions that host commands wait for.

use jiff::Timestamp;
use kingsentry_messages::refusal as say;
use kingsentry_protocol::CardId;
use kingsentry_protocol::host::HumanDecision;

use super::sql::{args, json};
use super::{Reader, Writer};
use crate::api::Change;
use crate::error::{Error, Result};

impl Reader {
    pub(crate) async fn decision(&mut self, id: &CardId) -> Result<HumanDecision> {
        let found =
            self.record("SELECT body FROM decisions WHERE tenant = $1 AND id = $2", args![id]).await?;
        found.ok_or_else(|| Error::NotFound(say::card(id)))
    }

    /// The live one about this.
    pub(crate) async fn decision_on(&mut self, digest: &str) -> Result<Option<HumanDecision>> {
        let now = self.now;
        let sql = "SELECT body FROM decisions WHERE tenant = $1 AND live_until > $2 AND digest = $3";
        self.record(sql, args![now, digest]).await
    }

    /// The live ones and the last 50, the oldest first.
    pub(crate) async fn decisions(&mut self) -> Result<Vec<HumanDecision>> {
        let now = self.now;
        let sql = "SELECT body, asked_at FROM decisions WHERE tenant = $1 AND live_until > $2
            UNION SELECT body, asked_at FROM (
                SELECT body, asked_at FROM decisions WHERE tenant = $1 ORDER BY asked_at DESC LIMIT 50
            ) AS latest
            ORDER BY asked_at";
        self.records(sql, args![now]).await
    }
}

impl Writer {
    pub(crate) async fn add_decision(&mut self, decision: &HumanDecision, digest: &str) -> Result<()> {
        self.changes.push(Change::Decision { decision: Box::new(decision.clone()) });
        let arguments = args![&decision.id, digest, decision.asked_at, live_until(decision), json(decision)?];
        self.execute("INSERT INTO decisions VALUES ($1, $2, $3, $4, $5, $6)", arguments).await
    }

    pub(crate) async fn save_decision(&mut self, decision: &HumanDecision) -> Result<()> {
        self.changes.push(Change::Decision { decision: Box::new(decision.clone()) });
        let sql = "UPDATE decisions SET live_until = $3, body = $4 WHERE tenant = $1 AND id = $2";
        self.execute(sql, args![&decision.id, live_until(decision), json(decision)?]).await
    }
}

/// A decision is live while it waits for a person, or its answer for its command.
fn live_until(decision: &HumanDecision) -> Option<Timestamp> {
    let is_live = decision.answer.is_none() || decision.command.is_some() && !decision.is_used;
    is_live.then_some(decision.expires_at)
}
