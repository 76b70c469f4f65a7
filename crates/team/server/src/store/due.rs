//! What the clock waits for, across tenants: leases, questions' deadlines and schedules.

use jiff::Timestamp;
use kingsentry_protocol::TenantId;

use super::Store;
use super::sql::args;
use crate::error::Result;

impl Store {
    /// The tenants with something that is due at `now`, or with a lease that ended by `lapsed`.
    pub(crate) async fn overdue(&self, now: Timestamp, lapsed: Option<Timestamp>) -> Result<Vec<TenantId>> {
        let sql = "SELECT tenant FROM computers WHERE lease_until <= $2
            UNION SELECT tenant FROM questions WHERE deadline <= $1
            UNION SELECT tenant FROM agenda WHERE next_at <= $1";
        let rows = self.connection().await?.rows(sql, args![now, lapsed]).await?;
        rows.iter().map(|row| Ok(row.get::<&str>(0)?.parse()?)).collect()
    }

    pub(crate) async fn next_due(&self, after: Timestamp) -> Result<Option<Timestamp>> {
        let sql = "SELECT MIN(due) FROM (
            SELECT MIN(lease_until) AS due FROM computers WHERE lease_until > $1
            UNION ALL SELECT MIN(deadline) FROM questions WHERE deadline > $1
            UNION ALL SELECT MIN(next_at) FROM agenda WHERE next_at > $1
        ) AS earliest";
        let due = self.connection().await?.number(sql, args![after]).await?;
        Ok(due.and_then(|due| Timestamp::from_millisecond(due.cast_signed()).ok()))
    }
}
