//! Names one exact call. The call may hold a password, so the hash is keyed against guessing.

use std::io;

use hmac::{Hmac, Mac as _};
use kingsentry_files::{json, private};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use super::Approvals;
use crate::Version;

/// The guard keeps agents from reading any file of its own that has `token` in its name.
const KEY_FILE: &str = "digest.token";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallDigest(String);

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

impl Approvals {
    pub fn digest(&self, call: &impl Serialize) -> io::Result<CallDigest> {
        let mut hash =
            Hmac::<Sha256>::new_from_slice(&self.key()?).map_err(|_| io::ErrorKind::InvalidData)?;
        hash.update(&serde_json::to_vec(call)?);
        Ok(CallDigest(format!("{:.32x}", hash.finalize().into_bytes())))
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
