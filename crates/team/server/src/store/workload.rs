//! All that a computer's poll looks at, read in one statement.

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{ComputerId, NumberedOrder};

use super::sql::args;
use super::{ComputerState, Reader};
use crate::error::{Error, Result};
use crate::rules::conversation::ConversationState;
use crate::rules::lease::Lease;

const WORKLOAD: &str =
    "SELECT 'computer' AS kind, lease_until AS place, body FROM computers WHERE tenant = $1 AND id = $2
    UNION ALL SELECT 'run', after_message, body FROM runs WHERE tenant = $1 AND running_on = $2
    UNION ALL SELECT 'conversation', waiting_since, body FROM conversations
        WHERE tenant = $1 AND computer = $2 AND waiting_since > 0
    UNION ALL SELECT 'order', number, body FROM (
        SELECT number, body FROM orders WHERE tenant = $1 AND computer = $2 ORDER BY number LIMIT 100
    ) AS first_orders
    ORDER BY place";

pub(crate) struct Workload {
    pub(crate) computer: ComputerState,
    /// The turns that it is running.
    pub(crate) leases: Vec<Lease>,
    /// Where a turn could start, the longest waiting first.
    pub(crate) conversations: Vec<ConversationState>,
    /// The first that it has not acknowledged.
    pub(crate) orders: Vec<NumberedOrder>,
}

impl Reader {
    pub(crate) async fn workload(&mut self, id: &ComputerId) -> Result<Workload> {
        let (mut computer, mut leases, mut conversations, mut orders) =
            (None, Vec::new(), Vec::new(), Vec::new());
        for row in self.rows(WORKLOAD, args![id]).await? {
            match row.get(0)? {
                "computer" => computer = Some(row.record(2)?),
                "run" => leases.push(row.record(2)?),
                "conversation" => conversations.push(row.record(2)?),
                _ => orders.push(row.record(2)?),
            }
        }
        let computer: ComputerState = computer.ok_or_else(|| Error::NotFound(say::computer(id)))?;
        self.computers.insert(id.clone(), computer.clone());
        Ok(Workload { computer, leases, conversations, orders })
    }
}
