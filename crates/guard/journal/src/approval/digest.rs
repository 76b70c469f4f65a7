//! Names a call, or one of its losses. Either may hold a password, so the hash is keyed against guessing.

use std::collections::BTreeSet;
use std::io;

use hmac::{Hmac, Mac as _};
use kingsentry_files::{json, private};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use super::Approvals;
use crate::Version;

/// The guard keeps agents from reading any file of its own that has `token` in its name.
const KEY_FILE: &str = "digest.token";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CallDigest(String);

/// Each thing that a call would lose, with its contents. An approval admits no call with any other.
pub type Stakes = BTreeSet<CallDigest>;

/// Makes many digests with one reading of the key.
#[derive(Clone)]
pub struct Digester(Hmac<Sha256>);

#[derive(Serialize, Deserialize)]
struct Key {
    version: Version,
    key: [u8; 32],
}

impl CallDigest {
    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

impl Digester {
    pub fn of(&self, value: &impl Serialize) -> io::Result<CallDigest> {
        Ok(self.of_bytes(&serde_json::to_vec(value)?))
    }

    pub fn of_bytes(&self, bytes: &[u8]) -> CallDigest {
        CallDigest(format!("{:.32x}", self.0.clone().chain_update(bytes).finalize().into_bytes()))
    }
}

impl Approvals {
    pub fn digest(&self, call: &impl Serialize) -> io::Result<CallDigest> {
        self.digester()?.of(call)
    }

    pub fn digester(&self) -> io::Result<Digester> {
        Ok(Digester(Hmac::new_from_slice(&self.key()?).map_err(|_| io::ErrorKind::InvalidData)?))
    }

    fn key(&self) -> io::Result<[u8; 32]> {
        let file = self.folder.join(KEY_FILE);
        let _lock = self.lock()?;
        if let Some(Key { key, .. }) = json::load_if_valid(&file) {
            return Ok(key);
        }
        let key = private::random()?;
        json::save_unsynced(&file, &Key { version: Version, key })?;
        Ok(key)
    }
}
