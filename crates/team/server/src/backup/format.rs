//! An export is lines of JSON: a header; for each table, its columns and then its rows; and a checksum.

use std::io::{BufRead, Read as _, Write};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use kingsentry_messages::{Message, database as say};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest as _, Sha256};

use crate::error::{Error, Result};

const FORMAT: &str = "king-ai export";
/// Of the lines. The tables in them go by the header's schema.
const VERSION: u32 = 1;
const MAX_HEADER_BYTES: u64 = 1 << 10;
/// Several times the longest row, which is an attachment's.
const MAX_LINE_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    #[serde(default)]
    schema: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Table {
    #[serde(rename = "table")]
    pub(crate) name: String,
    pub(crate) columns: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Cell {
    Null,
    Number(i64),
    Text(String),
    Bytes {
        #[serde(rename = "base64", serialize_with = "to_base64", deserialize_with = "from_base64")]
        bytes: Vec<u8>,
    },
}

impl Cell {
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Null | Self::Number(_) => 0,
            Self::Text(text) => text.len(),
            Self::Bytes { bytes } => bytes.len(),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Entry {
    Row(Vec<Cell>),
    Table(Table),
}

/// Of the lines before it, each with one line feed.
#[derive(Serialize, Deserialize)]
struct End {
    sha256: String,
}

pub(super) struct Writer<W> {
    out: W,
    digest: Sha256,
}

impl<W: Write> Writer<W> {
    pub(super) fn begin(out: W, schema: u64) -> Result<Self> {
        let mut writer = Self { out, digest: Sha256::new() };
        writer.line(&Header { format: FORMAT.to_owned(), version: VERSION, schema })?;
        Ok(writer)
    }

    pub(super) fn line(&mut self, value: &impl Serialize) -> Result<()> {
        let mut line = serde_json::to_vec(value).map_err(Error::Record)?;
        line.push(b'\n');
        self.digest.update(&line);
        Ok(self.out.write_all(&line)?)
    }

    pub(super) fn end(mut self) -> Result<()> {
        self.line(&End { sha256: format!("{:x}", self.digest.clone().finalize()) })?;
        Ok(self.out.flush()?)
    }
}

pub(super) struct Reader<R> {
    input: R,
    digest: Sha256,
    lines: u64,
    is_done: bool,
    pub(super) schema: u64,
}

impl<R: BufRead> Reader<R> {
    pub(super) fn begin(input: R) -> Result<Self> {
        let mut reader = Self { input, digest: Sha256::new(), lines: 0, is_done: false, schema: 0 };
        let line = reader.line(MAX_HEADER_BYTES)?.unwrap_or_default();
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        let header = serde_json::from_slice(line).ok().filter(|header: &Header| header.format == FORMAT);
        let Header { version, schema, .. } = header.ok_or_else(|| Error::Invalid(say::not_an_export()))?;
        if version != VERSION {
            return Err(Error::Version(say::other_format(version, VERSION)));
        }
        reader.digest.update(line);
        reader.schema = schema;
        Ok(reader)
    }

    /// `None` only once the whole file has proved sound, or after an error.
    pub(super) fn next(&mut self) -> Result<Option<Entry>> {
        if self.is_done {
            return Ok(None);
        }
        let entry = self.entry();
        self.is_done = !matches!(entry, Ok(Some(_)));
        entry
    }

    fn entry(&mut self) -> Result<Option<Entry>> {
        let line = self.line(MAX_LINE_BYTES)?.ok_or_else(|| damaged(say::cut_short()))?;
        if let Ok(entry) = serde_json::from_slice(&line) {
            self.digest.update(&line);
            return Ok(Some(entry));
        }
        let unreadable = |_| damaged(say::unreadable_line(self.lines));
        let End { sha256 } = serde_json::from_slice(&line).map_err(unreadable)?;
        if sha256 != format!("{:x}", self.digest.finalize_reset()) {
            return Err(damaged(say::wrong_checksum()));
        }
        self.line(MAX_HEADER_BYTES)?.map_or(Ok(None), |_| Err(damaged(say::trailing_data())))
    }

    /// The next that is not blank, with a line feed whatever it ended in.
    fn line(&mut self, most: u64) -> Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        while line.is_empty() {
            if self.input.by_ref().take(most).read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
            self.lines += 1;
            line.truncate(line.trim_ascii_end().len());
        }
        line.push(b'\n');
        Ok(Some(line))
    }
}

fn damaged(how: Message) -> Error {
    Error::Invalid(say::damaged(how))
}

fn to_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&STANDARD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
}
