//! The names that bytes have in the store and in git.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha1::Sha1;
use sha2::{Digest as _, Sha256};

/// The first half of a SHA-256.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Digest(pub(crate) [u8; 16]);

/// Stands for some bytes, wherever they are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Content {
    pub(crate) digest: Digest,
    pub size: u64,
}

/// The id of a git object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ObjectId {
    Sha1([u8; 20]),
    Sha256([u8; 32]),
}

impl Digest {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).first_chunk().copied().unwrap_or_default())
    }
}

impl Content {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self { digest: Digest::of(bytes), size: bytes.len() as u64 }
    }
}

impl ObjectId {
    pub(crate) fn parse(hex: &[u8]) -> Option<Self> {
        let digit = |byte: u8| u8::try_from(char::from(byte).to_digit(16)?).ok();
        let mut bytes = [0; 32];
        for (byte, [high, low]) in bytes.iter_mut().zip(hex.as_chunks().0) {
            *byte = digit(*high)? << 4 | digit(*low)?;
        }
        match hex.len() {
            40 => bytes.first_chunk().copied().map(Self::Sha1),
            64 => Some(Self::Sha256(bytes)),
            _ => None,
        }
    }

    /// Whether this is the id of the blob that holds exactly `bytes`.
    pub(crate) fn names(&self, bytes: &[u8]) -> bool {
        let header = format!("blob {}\0", bytes.len());
        match self {
            Self::Sha1(id) => *Sha1::new_with_prefix(header).chain_update(bytes).finalize() == *id,
            Self::Sha256(id) => *Sha256::new_with_prefix(header).chain_update(bytes).finalize() == *id,
        }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes: &[u8] = match self {
            Self::Sha1(bytes) => bytes,
            Self::Sha256(bytes) => bytes,
        };
        bytes.iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
    }
}
