//! Computers and pairing.

use jiff::Timestamp;
use kingsentry_protocol::{ComputerId, ComputerStatus, Token};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Computer {
    pub id: ComputerId,
    /// Its host name, unless a person has named it or another computer has that name.
    pub name: String,
    pub status: ComputerStatus,
    pub online: bool,
    /// When it was paired, came online or went offline, whichever was last.
    pub since: Timestamp,
    pub revoked: bool,
    /// The one that `king-ai up` runs beside its server. It is the default; without it, the first paired is.
    pub is_built_in: bool,
    pub paired_at: Option<Timestamp>,
}

/// Makes a pairing code.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct OfferPairing {}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PairingOffer {
    pub code: Token,
    /// For `king-ai agent computer --pair`.
    pub locator: String,
    pub expires_at: Timestamp,
    /// The locator names a loopback address, which no other machine can reach.
    pub is_local_only: bool,
}

/// Its token stops working and its turns end. Its conversations wait until it is paired again or they
/// are moved. The built-in computer cannot be revoked while it runs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RevokeComputer {
    pub computer: ComputerId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RenameComputer {
    pub computer: ComputerId,
    pub name: String,
}

/// Forgets a revoked computer. Its conversations have none until they are moved.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RemoveComputer {
    pub computer: ComputerId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Health {
    /// The server's release.
    pub version: String,
    pub protocol: u32,
}
