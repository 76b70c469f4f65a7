//! All that a computer's poll looks at, read in one statement.

use kingsentry_protocol::{ComputerId, NumberedOrder};

use super::sql::args;
use super::{Device, Reader};
use crate::error::{Error, Result};
use crate::rules::lease::Lease;
use crate::rules::room::Room;

const DESK: &str =
    "SELECT 'computer' AS kind, lease_until AS place, body FROM computers WHERE tenant = $1 AND id = $2
    UNION ALL SELECT 'run', after_message, body FROM runs WHERE tenant = $1 AND running_on = $2
    UNION ALL SELECT 'room', waiting_since, body FROM conversations
        WHERE tenant = $1 AND computer = $2 AND waiting_since > 0
    UNION ALL SELECT 'order', number, body FROM (
        SELECT number, body FROM orders WHERE tenant = $1 AND computer = $2 ORDER BY number LIMIT 100
    ) AS first_orders
    ORDER BY place";

pub(crate) struct Desk {
    pub(crate) device: Device,
    /// The turns that it is running.
    pub(crate) leases: Vec<Lease>,
    /// Where a turn could start, the longest waiting first.
    pub(crate) rooms: Vec<Room>,
    /// The first that it has not acknowledged.
    pub(crate) orders: Vec<NumberedOrder>,
}

impl Reader {
    pub(crate) async fn desk(&mut self, computer: &ComputerId) -> Result<Desk> {
        let (mut device, mut leases, mut rooms, mut orders) = (None, Vec::new(), Vec::new(), Vec::new());
        for row in self.rows(DESK, args![computer]).await? {
            match row.get(0)? {
                "computer" => device = Some(row.record(2)?),
                "run" => leases.push(row.record(2)?),
                "room" => rooms.push(row.record(2)?),
                _ => orders.push(row.record(2)?),
            }
        }
        let device: Device = device.ok_or_else(|| Error::NotFound(format!("computer `{computer}`")))?;
        self.devices.insert(computer.clone(), device.clone());
        Ok(Desk { device, leases, rooms, orders })
    }
}
