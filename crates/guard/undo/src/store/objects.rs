//! Bytes, stored under their digest.
//!
//! Long contents are cut into chunks at places that the bytes themselves decide, so a new version of
//! a database or of a listing adds only the chunks that changed.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use fastcdc::v2020::FastCDC;
use kingsentry_files::{private, replace};
use lz4_flex::block::{compress_prepend_size, decompress_size_prepended};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Generations, HISTORY, name_for, paths_in};
use crate::content::{Content, Digest};
use crate::encoding::{decode, encode};
use crate::{Error, Result};

/// Contents up to this size are one chunk.
const WHOLE_BYTES: u64 = 16 * 1024;
const MIN_AVERAGE_CHUNK: usize = 8 * 1024;
const MAX_AVERAGE_CHUNK: usize = 1 << 20;
/// Their digests fill one block of the disk.
const CHUNKS_IN_A_LIST: usize = 256;
/// A value up to this size goes into the log itself, since a file would take a whole block.
const INLINE_BYTES: usize = 1024;

/// An encoded value, as the log refers to it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Blob {
    /// In base64.
    Inline(String),
    Stored(Content),
}

impl Generations {
    pub(crate) fn put(&self, bytes: &[u8]) -> io::Result<Content> {
        let content = Content::of(bytes);
        if content.size <= WHOLE_BYTES {
            // Reading back one small chunk costs little more than looking for it.
            let name = chunk_name(content.digest);
            if !self.inherit(&name) || self.get(content).is_err() {
                self.write_file(&name, &compress_prepend_size(bytes))?;
            }
        } else if !self.has(&list_name(content.digest)) {
            let average = (bytes.len() / CHUNKS_IN_A_LIST)
                .next_power_of_two()
                .clamp(MIN_AVERAGE_CHUNK, MAX_AVERAGE_CHUNK);
            let mut list = Vec::new();
            for cut in FastCDC::new(bytes, average / 4, average, average * 4) {
                let chunk = bytes.get(cut.offset..cut.offset + cut.length).unwrap_or_default();
                let digest = Digest::of(chunk);
                self.put_chunk(digest, chunk)?;
                list.extend(digest.0);
            }
            // The list comes last, so that whoever finds it knows that its chunks are there.
            self.put_file(&list_name(content.digest), || list)?;
        }
        Ok(content)
    }

    /// What turns out to be damaged is dropped, so that no later checkpoint relies on it.
    pub(crate) fn get(&self, content: Content) -> Result<Vec<u8>> {
        self.assemble(content).or_else(|_| {
            self.drop_damaged(content)?;
            self.assemble(content)
        })
    }

    /// Stops at a file that cannot be read, since that may well be whole.
    fn drop_damaged(&self, content: Content) -> io::Result<()> {
        let lists = self.copies(&list_name(content.digest))?;
        let listed = lists.iter().flat_map(|(_, list)| list.as_chunks().0).map(|digest| Digest(*digest));
        for digest in listed.chain([content.digest]) {
            for (place, bytes) in self.copies(&chunk_name(digest))? {
                if !decompress_size_prepended(&bytes).is_ok_and(|bytes| Digest::of(&bytes) == digest) {
                    fs::remove_file(place)?;
                }
            }
        }
        if self.assemble(content).is_err() {
            lists.iter().try_for_each(|(place, _)| fs::remove_file(place))?;
        }
        // A cache says that its files are saved. It is emptied, since a running scan expects to find it.
        for folder in self.places("caches") {
            paths_in(&folder)?
                .iter()
                .try_for_each(|cache| File::options().write(true).open(cache)?.set_len(0))?;
        }
        Ok(())
    }

    fn copies(&self, name: &Path) -> io::Result<Vec<(PathBuf, Vec<u8>)>> {
        let places = self.places(name).filter(|place| place.exists());
        places.map(|place| fs::read(&place).map(|bytes| (place, bytes))).collect()
    }

    fn assemble(&self, content: Content) -> Result<Vec<u8>> {
        let bytes = if content.size <= WHOLE_BYTES {
            self.get_chunk(content.digest)?
        } else {
            let mut bytes = Vec::new();
            for digest in self.read(&list_name(content.digest))?.as_chunks().0 {
                bytes.append(&mut self.get_chunk(Digest(*digest))?);
            }
            bytes
        };
        if Content::of(&bytes) == content { Ok(bytes) } else { Err(Error::Damaged) }
    }

    pub(crate) fn put_encoded(&self, bytes: &[u8]) -> Result<Blob> {
        if bytes.len() <= INLINE_BYTES {
            Ok(Blob::Inline(BASE64_STANDARD.encode(bytes)))
        } else {
            Ok(Blob::Stored(self.put(bytes)?))
        }
    }

    pub(crate) fn put_value(&self, value: &impl Serialize) -> Result<Blob> {
        self.put_encoded(&encode(value)?)
    }

    pub(crate) fn get_value<T: DeserializeOwned>(&self, blob: &Blob) -> Result<T> {
        decode(&match blob {
            Blob::Inline(text) => BASE64_STANDARD.decode(text).or(Err(Error::Damaged))?,
            Blob::Stored(content) => self.get(*content)?,
        })
    }

    /// Keeps a file of git's object database by a hard link. Fails where that cannot be made.
    pub(crate) fn link_object(&self, object: &Path) -> io::Result<()> {
        let name = object_place(object);
        self.link(object, &name).or_else(|error| if self.inherit(&name) { Ok(()) } else { Err(error) })
    }

    pub(crate) fn copy_object(&self, object: &Path, mut source: File) -> io::Result<()> {
        self.make_room(source.metadata()?.len())?;
        let mut draft = tempfile::NamedTempFile::new_in(self.current())?;
        io::copy(&mut source, draft.as_file_mut())?;
        self.link(draft.path(), &object_place(object))
    }

    pub(crate) fn open_object(&self, object: &Path) -> Result<File> {
        self.places(object_place(object)).find_map(|place| File::open(place).ok()).ok_or(Error::Damaged)
    }

    fn put_chunk(&self, digest: Digest, bytes: &[u8]) -> io::Result<()> {
        self.put_file(&chunk_name(digest), || compress_prepend_size(bytes))
    }

    fn get_chunk(&self, digest: Digest) -> Result<Vec<u8>> {
        decompress_size_prepended(&self.read(&chunk_name(digest))?).or(Err(Error::Damaged))
    }

    fn put_file(&self, name: &Path, bytes: impl FnOnce() -> Vec<u8>) -> io::Result<()> {
        if self.inherit(name) { Ok(()) } else { self.write_file(name, &bytes()) }
    }

    fn write_file(&self, name: &Path, bytes: &[u8]) -> io::Result<()> {
        self.make_room(bytes.len() as u64)?;
        replace::unsynced(&self.current().join(name), bytes)
    }

    fn has(&self, name: &Path) -> bool {
        is_whole(&self.current().join(name))
    }

    /// Whether the current generation has `name`, if need be through a new link to an older one's.
    fn inherit(&self, name: &Path) -> bool {
        let mut older = self.places(name).skip(1).filter(|place| is_whole(place));
        self.has(name) || older.any(|place| self.link(&place, name).is_ok() && self.has(name))
    }

    fn link(&self, original: &Path, name: &Path) -> io::Result<()> {
        let place = self.current().join(name);
        match private::with_folder(&place, || fs::hard_link(original, &place)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            linked => linked,
        }
    }

    fn read(&self, name: &Path) -> Result<Vec<u8>> {
        let mut copies = self.places(name).filter_map(|place| fs::read(place).ok());
        copies.find(|bytes| !bytes.is_empty()).ok_or(Error::Damaged)
    }
}

/// Where a generation keeps `path`, which is an `objects` folder of git's or a file in one.
pub(crate) fn object_place(path: &Path) -> PathBuf {
    let database = path.ancestors().find(|folder| folder.ends_with("objects")).unwrap_or(path);
    Path::new(HISTORY).join(name_for(database)).join(path.strip_prefix(database).unwrap_or(Path::new("")))
}

/// A power cut can leave a file that was renamed into place empty.
fn is_whole(file: &Path) -> bool {
    fs::metadata(file).is_ok_and(|file| file.len() > 0)
}

fn chunk_name(digest: Digest) -> PathBuf {
    format!("chunks/{digest}").into()
}

fn list_name(digest: Digest) -> PathBuf {
    format!("lists/{digest}").into()
}
