//! The rows of a JSON Lines file, one in memory at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use kingsentry_hosts::{MAX_PAYLOAD_BYTES, parse_json};
use ruzstd::decoding::StreamingDecoder;
use serde::de::DeserializeOwned;

const BUFFER_BYTES: usize = 256 << 10;

/// A shorter row cannot hold enough values to fill the memory, so they need not be counted first.
const SHORT_ROW_BYTES: usize = 256 << 10;

pub(crate) struct Rows<'a> {
    input: Box<dyn BufRead + 'a>,
    line: Vec<u8>,
    /// Lines that are torn, too long, or of another shape.
    pub(crate) skipped: u64,
}

struct CountingReader<'a> {
    file: File,
    bytes_read: &'a AtomicU64,
}

impl<'a> Rows<'a> {
    pub(crate) fn open(path: &Path, bytes_read: &'a AtomicU64) -> io::Result<Self> {
        let file =
            BufReader::with_capacity(BUFFER_BYTES, CountingReader { file: File::open(path)?, bytes_read });
        let input: Box<dyn BufRead> = if path.extension().is_some_and(|extension| extension == "zst") {
            Box::new(BufReader::new(StreamingDecoder::new(file).map_err(io::Error::other)?))
        } else {
            Box::new(file)
        };
        Ok(Self { input, line: Vec::new(), skipped: 0 })
    }

    /// Members that `Row` does not name cost no memory, and they are most of a transcript.
    pub(crate) fn read<Row: DeserializeOwned>(&mut self) -> io::Result<Option<Row>> {
        loop {
            self.line.clear();
            self.line.shrink_to(SHORT_ROW_BYTES);
            match self.input.by_ref().take(MAX_PAYLOAD_BYTES as u64).read_until(b'\n', &mut self.line)? {
                0 => return Ok(None),
                MAX_PAYLOAD_BYTES if !self.line.ends_with(b"\n") => _ = self.input.skip_until(b'\n')?,
                _ if self.line.trim_ascii().is_empty() => continue,
                _ if let Some(row) = parse(&self.line) => return Ok(Some(row)),
                _ => {}
            }
            self.skipped += 1;
        }
    }
}

fn parse<Row: DeserializeOwned>(line: &[u8]) -> Option<Row> {
    let quickly = (line.len() < SHORT_ROW_BYTES).then(|| serde_json::from_slice(line).ok()).flatten();
    quickly.or_else(|| {
        let text = String::from_utf8_lossy(line);
        serde_json::from_value(parse_json(text.trim_start_matches('\u{feff}')).ok()?).ok()
    })
}

impl Read for CountingReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.bytes_read.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
