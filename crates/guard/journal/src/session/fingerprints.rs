//! What a session has read, as fingerprints. Only a call that sends data or writes instructions looks here.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write as _};

use kingsentry_files::log;
use kingsentry_judge::Fingerprint;

use super::Session;

/// Eight bytes for each, the lowest first. The number in the names is the format's version.
const FILES: [&str; 2] = ["read-1.bin", "read-1.older.bin"];

/// Each file covers some 8 MB of outside text, which is many times what a model can hold.
const MAX_FILE_BYTES: u64 = 4 << 20;

impl Session {
    pub fn add_fingerprints(&self, fingerprints: &[Fingerprint]) -> io::Result<()> {
        if fingerprints.is_empty() {
            return Ok(());
        }
        let _lock = self.lock()?;
        let [newer, older] = FILES.map(|name| self.folder.join(name));
        if fs::metadata(&newer).is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
            fs::rename(&newer, older)?;
        }
        let mut file = log::create(&newer)?;
        // A write that was cut short must not shift all that follow.
        let length = file.metadata()?.len();
        let padding = (length..length.next_multiple_of(8)).map(|_| 0);
        file.write_all(
            &padding.chain(fingerprints.iter().flat_map(|it| it.0.to_le_bytes())).collect::<Vec<_>>(),
        )
    }

    pub(super) fn has_any_fingerprint(&self, fingerprints: &[Fingerprint]) -> bool {
        let wanted: HashSet<_> = fingerprints.iter().map(|it| it.0.to_le_bytes()).collect();
        let mut stored = FILES.iter().filter_map(|name| fs::read(self.folder.join(name)).ok());
        !wanted.is_empty() && stored.any(|bytes| bytes.as_chunks().0.iter().any(|it| wanted.contains(it)))
    }
}
