//! Computers and pairing.

use jiff::Timestamp;
use kingsentry_protocol::{ComputerId, ComputerStatus, Token};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Computer {
    pub id: ComputerId,
    pub status: ComputerStatus,
    pub online: bool,
    /// When it was paired, came online or went offline, whichever was last.
    pub since: Timestamp,
    pub revoked: bool,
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
}

/// Its token stops working and its turns end. Its conversations wait for it to be paired again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RevokeComputer {
    pub computer: ComputerId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Health {
    /// The server's release.
    pub version: String,
    pub protocol: u32,
}
