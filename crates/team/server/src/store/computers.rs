//! Computers, their orders, and the questions that they owe an answer to.

use jiff::Timestamp;
use kingsentry_protocol::{
    Answered, ComputerId, ComputerStatus, ConversationId, NumberedOrder, Order, RequestId, TenantId,
};
use serde::{Deserialize, Serialize};

use super::sql::{args, json};
use super::{Reader, Store, TokenHash, Topic, Writer};
use crate::api::{Change, Computer};
use crate::error::{Error, Result};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Device {
    pub(crate) id: ComputerId,
    pub(crate) token: TokenHash,
    pub(crate) status: ComputerStatus,
    pub(crate) since: Timestamp,
    /// Set while it is online. Its turns are its own until then.
    pub(crate) lease_until: Option<Timestamp>,
    pub(crate) revoked: bool,
    pub(crate) last_order: u64,
}

impl Device {
    pub(crate) fn is_online(&self) -> bool {
        self.lease_until.is_some()
    }

    pub(crate) fn view(&self) -> Computer {
        let Self { id, status, since, revoked, .. } = self.clone();
        Computer { id, status, online: self.is_online(), since, revoked }
    }
}

/// A question that was put to a computer. It is forgotten at its deadline.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Inquiry {
    pub(crate) id: RequestId,
    pub(crate) computer: ComputerId,
    pub(crate) order: u64,
    pub(crate) conversation: ConversationId,
    pub(crate) purpose: Purpose,
    pub(crate) deadline: Timestamp,
    pub(crate) answer: Option<Answered>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Purpose {
    Diff,
    Merge { by: String },
    Triage { message: u64 },
}

impl Store {
    /// The earliest lease, deadline or agenda item of any tenant.
    pub(crate) async fn next_due(&self) -> Result<Option<(TenantId, Timestamp)>> {
        let sql = "SELECT tenant, lease_until AS due FROM computers WHERE lease_until IS NOT NULL
            UNION ALL SELECT tenant, deadline FROM questions
            UNION ALL SELECT tenant, next_at FROM agenda WHERE next_at IS NOT NULL
            ORDER BY due LIMIT 1";
        let rows = self.connection().await?.rows(sql, args![]).await?;
        let Some(row) = rows.first() else { return Ok(None) };
        let due = Timestamp::from_millisecond(row.get(1)?).unwrap_or(Timestamp::MAX);
        Ok(Some((row.get::<&str>(0)?.parse()?, due)))
    }
}

impl Reader {
    pub(crate) async fn find_device(&mut self, id: &ComputerId) -> Result<Option<Device>> {
        self.record("SELECT body FROM computers WHERE tenant = $1 AND id = $2", args![id]).await
    }

    pub(crate) async fn device(&mut self, id: &ComputerId) -> Result<Device> {
        self.find_device(id).await?.ok_or_else(|| Error::NotFound(format!("computer `{id}`")))
    }

    pub(crate) async fn devices(&mut self) -> Result<Vec<Device>> {
        self.records("SELECT body FROM computers WHERE tenant = $1 ORDER BY id", args![]).await
    }

    pub(crate) async fn orders(&mut self, computer: &ComputerId) -> Result<Vec<NumberedOrder>> {
        let sql = "SELECT body FROM orders WHERE tenant = $1 AND computer = $2 ORDER BY number LIMIT 100";
        self.records(sql, args![computer]).await
    }

    pub(crate) async fn inquiry(&mut self, id: &RequestId) -> Result<Option<Inquiry>> {
        self.record("SELECT body FROM questions WHERE tenant = $1 AND id = $2", args![id]).await
    }
}

impl Writer {
    pub(crate) async fn save_device(&mut self, device: &Device) -> Result<()> {
        self.changes.push(Change::Computer { computer: Box::new(device.view()) });
        self.topics.insert(Topic::clock());
        self.save_device_quietly(device).await
    }

    /// For a change that no page shows.
    pub(crate) async fn save_device_quietly(&mut self, device: &Device) -> Result<()> {
        let sql = "INSERT INTO computers VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (tenant, id) DO UPDATE SET token_hash = $3, lease_until = $4, body = $5";
        self.execute(sql, args![&device.id, &device.token, device.lease_until, json(device)?]).await
    }

    /// Makes the computer's open poll look for work.
    pub(crate) fn nudge(&mut self, computer: &ComputerId) {
        self.topics.insert(Topic::work(&self.reader.tenant, computer));
    }

    /// Returns the order's number.
    pub(crate) async fn order(&mut self, computer: &ComputerId, order: Order) -> Result<u64> {
        let mut device = self.device(computer).await?;
        device.last_order += 1;
        self.save_device_quietly(&device).await?;
        let number = device.last_order;
        let arguments = args![computer, number, json(&NumberedOrder { number, order })?];
        self.execute("INSERT INTO orders VALUES ($1, $2, $3, $4)", arguments).await?;
        self.nudge(computer);
        Ok(number)
    }

    pub(crate) async fn drop_orders(&mut self, computer: &ComputerId, first: u64, last: u64) -> Result<()> {
        let sql = "DELETE FROM orders WHERE tenant = $1 AND computer = $2 AND number BETWEEN $3 AND $4";
        self.execute(sql, args![computer, first, last]).await
    }

    pub(crate) async fn save_inquiry(&mut self, inquiry: &Inquiry) -> Result<()> {
        let topic = if inquiry.answer.is_some() { Topic::answers(&self.tenant) } else { Topic::clock() };
        self.topics.insert(topic);
        let sql =
            "INSERT INTO questions VALUES ($1, $2, $3, $4) ON CONFLICT (tenant, id) DO UPDATE SET body = $4";
        self.execute(sql, args![&inquiry.id, inquiry.deadline, json(inquiry)?]).await
    }

    pub(crate) async fn take_overdue_inquiries(&mut self) -> Result<Vec<Inquiry>> {
        let now = self.now;
        self.records("DELETE FROM questions WHERE tenant = $1 AND deadline <= $2 RETURNING body", args![now])
            .await
    }
}
