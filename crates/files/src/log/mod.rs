//! Files of lines that only grow.
//!
//! A writer that is killed or runs out of space leaves half a line. That costs no other line: the
//! next writer ends it, and readers pass over it.

mod newest_first;
mod rotating;
mod tail;

use std::fs::File;
use std::io::{self, ErrorKind, Seek as _, Write as _};
use std::os::unix::fs::FileExt as _;
use std::path::Path;

pub use newest_first::NewestFirst;
pub use rotating::Rotating;
use serde::Serialize;
pub use tail::Tail;

use crate::private;

const BLOCK_BYTES: usize = 64 * 1024;
/// Each attempt after the first takes another writer dying at that very moment.
const MAX_ATTEMPTS: usize = 4;

/// Opens a log to add to it, and makes it and its folder if need be.
pub fn create(path: &Path) -> io::Result<File> {
    private::with_folder(path, || private::options().read(true).append(true).create(true).open(path))
}

/// Opens a log that exists, to add to it.
pub fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).open(path)
}

/// `value` as one line of JSON.
pub fn line(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}

/// Adds one line, safely beside any number of other writers and without waiting for one.
///
/// The kernel keeps an appending write in one piece. A line that turns out to have landed on half a
/// line has ended that, and is written again.
pub fn append(mut file: &File, line: &[u8]) -> io::Result<()> {
    for _ in 0..MAX_ATTEMPTS {
        if file.write(line)? < line.len() {
            return Err(ErrorKind::StorageFull.into());
        }
        if starts_a_line(file, file.stream_position()?.saturating_sub(line.len() as u64))? {
            return Ok(());
        }
    }
    Err(io::Error::other("other writers keep leaving unfinished lines"))
}

/// Adds lines while a lock keeps other writers out. A last line that lacks only its end is kept.
pub fn append_exclusively(mut file: &File, lines: &[u8]) -> io::Result<()> {
    if !starts_a_line(file, file.metadata()?.len())? {
        file.write_all(b"\n")?;
    }
    file.write_all(lines)
}

fn starts_a_line(file: &File, offset: u64) -> io::Result<bool> {
    let Some(before) = offset.checked_sub(1) else { return Ok(true) };
    let mut byte = [0];
    file.read_exact_at(&mut byte, before)?;
    Ok(byte == *b"\n")
}
