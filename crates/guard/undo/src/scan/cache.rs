//! The last listing of a project, with what the next scan needs to reuse it.

use std::fs;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use kingsentry_files::private;
use serde::{Deserialize, Serialize};

use super::Stamp;
use crate::Result;
use crate::content::ObjectId;
use crate::encoding::{decode, encode};
use crate::listing::Listing;
use crate::store::{Blob, Generations, name_for};

/// What a scan remembers of a path. It changes more often than the path does, so no checkpoint has it.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Memo {
    pub(super) stamp: Option<Stamp>,
    /// What the last commit has at this path.
    pub(super) head: Option<ObjectId>,
    /// Of the repository that begins in this folder: changes when its last commit may have.
    pub(super) repository: Option<Stamp>,
}

/// The start of the file. The encoded listing and then its memos follow.
#[derive(Serialize, Deserialize)]
struct Header {
    blob: Blob,
    listing_bytes: usize,
    memo_bytes: usize,
}

pub(super) struct Cache {
    name: PathBuf,
    /// Where it was found.
    file: Option<PathBuf>,
    bytes: Vec<u8>,
}

impl Cache {
    pub(super) fn load(generations: &Generations, project: &Path) -> Self {
        let name = Path::new("caches").join(name_for(project));
        let found = generations.places(&name).find_map(|file| Some((fs::read(&file).ok()?, file)));
        let (bytes, file) = found.unzip();
        Self { name, file, bytes: bytes.unwrap_or_default() }
    }

    /// Whether the current generation has all that the listing names.
    pub(super) fn is_current(&self, generations: &Generations) -> bool {
        self.file.as_ref().is_some_and(|file| file.starts_with(generations.current()))
    }

    /// `None` if there is none, or its writer was killed.
    pub(super) fn listing(&self) -> Option<Listing> {
        let (_, listing, mut memos) = self.parts()?;
        let mut listing: Listing = decode(listing).ok()?;
        for folder in &mut listing.folders {
            let entries = folder.entries.iter_mut().map(|entry| &mut entry.memo);
            for memo in [&mut folder.memo].into_iter().chain(entries) {
                (*memo, memos) = postcard::take_from_bytes(memos).ok()?;
            }
        }
        Some(listing)
    }

    /// Puts `listing` into the store and into the cache, where it differs from what they have.
    pub(super) fn replace(self, generations: &Generations, listing: &Listing) -> Result<Blob> {
        let (encoded, mut memos) = (encode(listing)?, Vec::new());
        for folder in &listing.folders {
            for memo in [&folder.memo].into_iter().chain(folder.entries.iter().map(|entry| &entry.memo)) {
                memos = postcard::to_extend(memo, memos).map_err(std::io::Error::other)?;
            }
        }
        let blob = match self.parts().filter(|(_, old, _)| self.is_current(generations) && *old == encoded) {
            Some((blob, _, old_memos)) if old_memos == memos => return Ok(blob),
            Some((blob, ..)) => blob,
            None => generations.put_encoded(&encoded)?,
        };
        let header = Header { blob, listing_bytes: encoded.len(), memo_bytes: memos.len() };
        generations.count_growth(self.bytes.len() as u64, (encoded.len() + memos.len()) as u64)?;
        // Renaming onto a file makes ext4 write its data out at once, which would take longer than the scan.
        self.file.iter().try_for_each(fs::remove_file)?;
        let mut file = private::create_new(&generations.current().join(&self.name))?;
        [encode(&header)?, encoded, memos].iter().try_for_each(|part| file.write_all(part))?;
        Ok(header.blob)
    }

    fn parts(&self) -> Option<(Blob, &[u8], &[u8])> {
        let (header, rest) = postcard::take_from_bytes::<Header>(&self.bytes).ok()?;
        let (listing, memos) = rest.split_at_checked(header.listing_bytes)?;
        (memos.len() == header.memo_bytes).then_some((header.blob, listing, memos))
    }
}
