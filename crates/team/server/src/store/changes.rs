//! The numbered log that streams resume from, and the receipts that make a resend harmless.

use std::mem;

use jiff::SignedDuration;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::sql::{args, json};
use super::{Reader, Topic, Writer, relay};
use crate::api::{Change, Changes};
use crate::error::Result;

/// A page that is further behind loads everything again.
const KEPT_CHANGES: u64 = 20_000;
/// The most entries that [`Reader::changes_after`] gives, as its statement says.
pub(crate) const LOG_PAGE: usize = 100;
const PRUNE_EVERY: u64 = 100;
const RECEIPT_LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);

macro_rules! append {
    () => {
        "INSERT INTO changes VALUES ($1, COALESCE((SELECT MAX(number) FROM changes WHERE tenant = $1), 0) + 1, $2)
            RETURNING number"
    };
}

impl Reader {
    pub(crate) async fn cursor(&mut self) -> Result<u64> {
        Ok(self.number("SELECT MAX(number) FROM changes WHERE tenant = $1", args![]).await?.unwrap_or(0))
    }

    /// The next few entries, or a reset if the log does not go on from `cursor`.
    pub(crate) async fn changes_after(&mut self, cursor: u64) -> Result<Vec<Changes>> {
        // If PostgreSQL's planner saw the cursor, it would plan each call anew once the log is long.
        let sql = "SELECT number, body FROM changes
            WHERE tenant = $1 AND number > (SELECT $2) ORDER BY number LIMIT 100";
        let rows = self.rows(sql, args![cursor]).await?;
        let goes_on = match rows.first().map(|row| row.number(0)).transpose()? {
            Some(first) => first == cursor + 1,
            None => cursor <= self.cursor().await?,
        };
        if !goes_on {
            return Ok(vec![Changes { cursor: self.cursor().await?, changes: vec![Change::Reset] }]);
        }
        rows.iter().map(|row| Ok(Changes { cursor: row.number(0)?, changes: row.record(1)? })).collect()
    }

    /// The reply that the request with this key has already had.
    pub(crate) async fn receipt<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>> {
        self.record("SELECT body FROM receipts WHERE tenant = $1 AND id = $2", args![key]).await
    }
}

impl Writer {
    pub(crate) async fn keep_receipt(&mut self, key: &str, reply: &(impl Serialize + Sync)) -> Result<()> {
        let now = self.now;
        self.execute("DELETE FROM receipts WHERE tenant = $1 AND made_at < $2", args![now - RECEIPT_LIFE])
            .await?;
        self.execute("INSERT INTO receipts VALUES ($1, $2, $3, $4)", args![key, now, json(reply)?]).await
    }

    /// Logs an entry without changes, at which a stream checks its login again.
    pub(crate) async fn log_revocation(&mut self) -> Result<()> {
        self.topics.insert(Topic::changes(&self.reader.tenant));
        self.log(&[], None).await
    }

    /// A `notification` for other replicas goes along, which saves a round trip.
    pub(super) async fn log_changes(&mut self, notification: Option<String>) -> Result<()> {
        let changes = mem::take(&mut self.changes);
        self.log(&changes, notification).await
    }

    async fn log(&mut self, changes: &[Change], notification: Option<String>) -> Result<()> {
        let mut arguments = args![json(&changes)?];
        let sql = if let Some(notification) = notification {
            arguments.extend(args![relay::CHANNEL, notification.as_str()]);
            concat!(append!(), ", pg_notify($3, $4)")
        } else {
            append!()
        };
        let number = self.number(sql, arguments).await?.unwrap_or(0);
        if number > KEPT_CHANGES && number.is_multiple_of(PRUNE_EVERY) {
            let sql = "DELETE FROM changes WHERE tenant = $1 AND number <= $2";
            self.execute(sql, args![number - KEPT_CHANGES]).await?;
        }
        Ok(())
    }
}
