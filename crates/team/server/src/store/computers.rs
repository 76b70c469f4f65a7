//! Computers and their orders.

use jiff::Timestamp;
use kingsentry_messages::refusal as say;
use kingsentry_protocol::{ComputerId, ComputerStatus, NumberedOrder, Order, Token};
use serde::{Deserialize, Serialize};

use super::sql::{args, json};
use super::{Reader, TokenHash, Topic, Writer};
use crate::api::{Change, Computer};
use crate::error::{Error, Result};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ComputerState {
    pub(crate) id: ComputerId,
    pub(crate) token: TokenHash,
    pub(crate) status: ComputerStatus,
    pub(crate) since: Timestamp,
    /// Set while it is online. Its turns are its own until then.
    pub(crate) lease_until: Option<Timestamp>,
    pub(crate) revoked: bool,
    pub(crate) last_order: u64,
    /// In place of its host name.
    pub(crate) name: Option<String>,
    pub(crate) paired_at: Option<Timestamp>,
}

impl ComputerState {
    /// The id of the one that `king-ai up` runs.
    pub(crate) const BUILT_IN: &str = "local";

    pub(crate) fn is_built_in(&self) -> bool {
        self.id.as_str() == Self::BUILT_IN
    }

    pub(crate) fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.status.host_name)
    }

    /// Whether it has said what it offers. A computer does that soon after it is paired.
    pub(crate) fn has_reported(&self) -> bool {
        !self.status.version.is_empty()
    }

    pub(crate) fn offers(&self, folder: &str) -> bool {
        self.status.workspaces.iter().any(|workspace| workspace.path == folder)
    }

    pub(crate) fn is_online(&self) -> bool {
        self.lease_until.is_some()
    }

    /// For a call that outlasts the check at its start.
    pub(crate) fn check_token(&self, token: &Token) -> Result<()> {
        if self.revoked || self.token != TokenHash::of(token) {
            return Err(Error::Unauthorized(say::token_revoked()));
        }
        Ok(())
    }

    pub(crate) fn view(&self) -> Computer {
        let Self { id, status, since, revoked, paired_at, .. } = self.clone();
        let (name, online, is_built_in) = (self.name().to_owned(), self.is_online(), self.is_built_in());
        Computer { id, name, status, online, since, revoked, is_built_in, paired_at }
    }
}

impl Reader {
    pub(crate) async fn find_computer(&mut self, id: &ComputerId) -> Result<Option<ComputerState>> {
        if !self.computers.contains_key(id) {
            let found =
                self.record("SELECT body FROM computers WHERE tenant = $1 AND id = $2", args![id]).await?;
            self.computers.extend(found.map(|computer| (id.clone(), computer)));
        }
        Ok(self.computers.get(id).cloned())
    }

    pub(crate) async fn computer(&mut self, id: &ComputerId) -> Result<ComputerState> {
        self.find_computer(id).await?.ok_or_else(|| Error::NotFound(say::computer(id)))
    }

    /// The built-in one, and then the others as they were paired.
    pub(crate) async fn computers(&mut self) -> Result<Vec<ComputerState>> {
        let mut computers: Vec<ComputerState> =
            self.records("SELECT body FROM computers WHERE tenant = $1 ORDER BY id", args![]).await?;
        computers.sort_by_key(|computer| (!computer.is_built_in(), computer.paired_at));
        Ok(computers)
    }

    /// Those whose lease has run out.
    pub(crate) async fn lapsed_computers(&mut self) -> Result<Vec<ComputerState>> {
        let now = self.now;
        self.records("SELECT body FROM computers WHERE tenant = $1 AND lease_until <= $2", args![now]).await
    }
}

impl Writer {
    pub(crate) async fn save_computer(&mut self, computer: &ComputerState) -> Result<()> {
        self.changes.push(Change::Computer { computer: Box::new(computer.view()) });
        self.topics.insert(Topic::clock());
        self.save_computer_quietly(computer).await
    }

    /// For a change that no page shows.
    pub(crate) async fn save_computer_quietly(&mut self, computer: &ComputerState) -> Result<()> {
        self.computers.insert(computer.id.clone(), computer.clone());
        let sql = "INSERT INTO computers VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (tenant, id) DO UPDATE SET token_hash = $3, lease_until = $4, body = $5";
        self.execute(sql, args![&computer.id, &computer.token, computer.lease_until, json(computer)?]).await
    }

    pub(crate) async fn remove_computer(&mut self, id: &ComputerId) -> Result<()> {
        self.computers.remove(id);
        self.changes.push(Change::ComputerRemoved { id: id.clone() });
        self.drop_orders(id, 0, u64::MAX).await?;
        self.execute("DELETE FROM computers WHERE tenant = $1 AND id = $2", args![id]).await
    }

    /// Makes the computer's open poll look for work.
    pub(crate) fn nudge(&mut self, computer: &ComputerId) {
        self.topics.insert(Topic::work(&self.reader.tenant, computer));
    }

    /// Returns the order's number.
    pub(crate) async fn order(&mut self, id: &ComputerId, order: Order) -> Result<u64> {
        let mut computer = self.computer(id).await?;
        computer.last_order += 1;
        self.save_computer_quietly(&computer).await?;
        let number = computer.last_order;
        let arguments = args![id, number, json(&NumberedOrder { number, order })?];
        self.execute("INSERT INTO orders VALUES ($1, $2, $3, $4)", arguments).await?;
        self.nudge(id);
        Ok(number)
    }

    pub(crate) async fn drop_orders(&mut self, computer: &ComputerId, first: u64, last: u64) -> Result<()> {
        let sql = "DELETE FROM orders WHERE tenant = $1 AND computer = $2 AND number BETWEEN $3 AND $4";
        self.execute(sql, args![computer, first, last]).await
    }
}
