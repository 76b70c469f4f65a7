//! Reads a file of JSON lines from its end, and only as far as is asked for.

use std::fs::File;
use std::io;
use std::marker::PhantomData;
use std::os::unix::fs::FileExt as _;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::BLOCK_BYTES;
use crate::json;

/// Lines that are not a `T`, such as torn ones, are passed over.
#[derive(Debug)]
pub struct NewestFirst<T> {
    file: File,
    /// How many bytes of the file lie before the buffer.
    unread: u64,
    buffer: Vec<u8>,
    kind: PhantomData<T>,
}

impl<T> NewestFirst<T> {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { unread: file.metadata()?.len(), file, buffer: Vec::new(), kind: PhantomData })
    }

    fn previous_line(&mut self) -> io::Result<Option<Vec<u8>>> {
        loop {
            if let Some(newline) = self.buffer.iter().rposition(|&byte| byte == b'\n') {
                return Ok(Some(self.buffer.split_off(newline)));
            }
            if self.unread == 0 {
                return Ok((!self.buffer.is_empty()).then(|| self.buffer.split_off(0)));
            }
            // Growing with the buffer keeps the time linear in a line of any length.
            let size = BLOCK_BYTES.max(self.buffer.len()).min(self.unread.try_into().unwrap_or(usize::MAX));
            let mut block = vec![0; size];
            self.unread -= size as u64;
            self.file.read_exact_at(&mut block, self.unread)?;
            block.append(&mut self.buffer);
            self.buffer = block;
        }
    }
}

impl<T: DeserializeOwned> Iterator for NewestFirst<T> {
    type Item = io::Result<T>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.previous_line().transpose()?.map(|line| json::parse(&line)) {
                Ok(Ok(record)) => return Some(Ok(record)),
                Ok(Err(_)) => {}
                Err(error) => return Some(Err(error)),
            }
        }
    }
}
