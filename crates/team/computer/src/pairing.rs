//! `computer.json`: which server this computer belongs to.

use kingsentry_messages::computer as say;
use kingsentry_protocol::{ComputerId, Locator, Pair, Paired, TenantId, Token};
use serde::{Deserialize, Serialize};

use crate::stored::{self, StoreError};
use crate::{AddressError, CallError, Client, Home, offer};

const FILE: &str = "computer.json";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pairing {
    pub server_url: String,
    pub computer_id: ComputerId,
    pub device_token: Token,
    pub tenant_id: Option<TenantId>,
    /// `king-ai up` made it, for the server in this home, whose port may change.
    #[serde(default)]
    pub is_local: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum PairError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{}", say::pairing_failed(.0))]
    Call(#[from] CallError),
}

impl Pairing {
    pub fn new(server_url: String, paired: Paired) -> Self {
        Self {
            server_url,
            computer_id: paired.computer,
            device_token: paired.device_token,
            tenant_id: Some(paired.tenant),
            is_local: false,
        }
    }

    pub fn load(home: &Home) -> Result<Option<Self>, StoreError> {
        stored::load(&home.join(FILE))
    }

    pub fn save(&self, home: &Home) -> Result<(), StoreError> {
        stored::save(&home.join(FILE), self)
    }

    /// Trades the code for a device token. Agents' homes, sessions and worktrees stay as they are.
    pub async fn obtain(home: &Home, server: Client, locator: Locator) -> Result<Self, PairError> {
        // One server's token is never shown to another.
        let previous = Self::load(home)?.filter(|old| old.is_with(&server)).map(|old| old.device_token);
        let server = server.in_tenant(locator.tenant);
        let paired =
            server.call(&Pair { code: locator.code, host_name: offer::host_name(), previous }).await?;
        let pairing = Self::new(server.server().to_owned(), paired);
        pairing.save(home)?;
        Ok(pairing)
    }

    pub fn is_with(&self, server: &Client) -> bool {
        self.server_url.trim_end_matches('/') == server.server()
    }

    pub fn client(&self, allows_http: bool) -> Result<Client, AddressError> {
        Ok(Client::new(&self.server_url, allows_http)?
            .logged_in(self.device_token.clone(), self.tenant_id.clone()))
    }
}
