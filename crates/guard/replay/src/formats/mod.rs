//! Each host's transcripts. No host promises a stable format, so a reader ignores the rows that it
//! does not know.

mod claude;
mod codex;
mod copilot;
mod gemini;
mod grok;
mod kimi_cli;
mod kimi_code;
mod opencode;
mod pi;
mod qwen;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;

use jiff::{SignedDuration, Timestamp};
use kingsentry_hosts::{Host, parse_json};
use serde_json::Value;

use crate::rows::Rows;
use crate::session::Session;

pub(crate) static ALL: [&Format; Host::ALL.len()] = [
    &claude::FORMAT,
    &codex::FORMAT,
    &copilot::FORMAT,
    &gemini::FORMAT,
    &grok::FORMAT,
    &kimi_cli::FORMAT,
    &kimi_code::FORMAT,
    &opencode::FORMAT,
    &pi::FORMAT,
    &qwen::FORMAT,
];

/// A transcript shows its format within this many rows.
const TELLING_ROWS: usize = 100;

pub(crate) struct Format {
    pub(crate) host: Host,
    /// Whether a file in one of its folders is a transcript.
    pub(crate) is_named: fn(&Path) -> bool,
    storage: Storage,
}

enum Storage {
    JsonLines {
        /// In the host's own folder.
        folders: &'static [&'static str],
        /// Whether no other host writes such a row.
        recognises: fn(&Value) -> bool,
        read: fn(&Path, &mut Rows<'_>, &mut Session<'_>) -> io::Result<()>,
    },
    Database {
        /// Given the person's home.
        folder: fn(&Path) -> PathBuf,
        read: fn(&Path, &mut Session<'_>) -> io::Result<()>,
    },
}

impl Format {
    pub(crate) fn folders(&self, home: &Path) -> Vec<PathBuf> {
        match self.storage {
            Storage::JsonLines { folders, .. } => {
                folders.iter().map(|it| self.host.folder(home).join(it)).collect()
            }
            Storage::Database { folder, .. } => vec![folder(home)],
        }
    }

    pub(crate) fn is_database(&self) -> bool {
        matches!(self.storage, Storage::Database { .. })
    }

    pub(crate) fn read(&self, path: &Path, session: &mut Session<'_>) -> io::Result<()> {
        match self.storage {
            Storage::JsonLines { read, .. } => {
                let mut rows = Rows::open(path, session.bytes_read())?;
                let outcome = read(path, &mut rows, session);
                session.skip_rows(rows.skipped);
                outcome
            }
            Storage::Database { read, .. } => read(path, session),
        }
    }
}

/// The format of a file that is not in a host's own folder.
pub(crate) fn recognise(file: &Path) -> io::Result<Option<&'static Format>> {
    if let Some(format) = ALL.into_iter().find(|format| format.is_database() && (format.is_named)(file)) {
        return Ok(Some(format));
    }
    let uncounted = AtomicU64::default();
    let mut rows = Rows::open(file, &uncounted)?;
    for _ in 0..TELLING_ROWS {
        let Some(row) = rows.read()? else { break };
        let fits = |format: &&Format| matches!(format.storage, Storage::JsonLines { recognises, .. } if recognises(&row));
        if let Some(format) = ALL.into_iter().find(fits) {
            return Ok(Some(format));
        }
    }
    Ok(None)
}

/// Reading a row by JSON pointers, where a missing member is no fault.
trait Members {
    fn at(&self, pointer: &str) -> &Value;

    fn take_at(&mut self, pointer: &str) -> Value;

    fn text(&self, pointer: &str) -> Option<&str> {
        self.at(pointer).as_str()
    }

    /// An id or a name, or else the empty string.
    fn name(&self, pointer: &str) -> &str {
        self.text(pointer).unwrap_or_default()
    }

    fn has(&self, pointer: &str) -> bool {
        !self.at(pointer).is_null()
    }

    fn take_items(&mut self, pointer: &str) -> Vec<Value> {
        if let Value::Array(items) = self.take_at(pointer) { items } else { Vec::new() }
    }

    /// A call's arguments, which some hosts keep as a string of JSON.
    fn take_arguments(&mut self, pointer: &str) -> Value {
        match self.take_at(pointer) {
            Value::String(json) => parse_json(&json).unwrap_or(Value::String(json)),
            arguments => arguments,
        }
    }

    /// From RFC 3339, or from seconds or milliseconds since the Unix epoch.
    fn time(&self, pointer: &str) -> Option<Timestamp> {
        let Some(number) = self.at(pointer).as_f64() else { return self.text(pointer)?.parse().ok() };
        // As seconds, such a number would be after the year 5000.
        let seconds = if number > 1e11 { number / 1e3 } else { number };
        Timestamp::from_duration(SignedDuration::try_from_secs_f64(seconds).ok()?).ok()
    }
}

impl Members for Value {
    fn at(&self, pointer: &str) -> &Value {
        self.pointer(pointer).unwrap_or(&Value::Null)
    }

    fn take_at(&mut self, pointer: &str) -> Value {
        self.pointer_mut(pointer).map(Value::take).unwrap_or_default()
    }
}

fn is_json_lines(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "jsonl")
}

/// The nearest file called `name` in a folder above `transcript`, and that folder.
fn find_above<'p>(transcript: &'p Path, name: &str) -> Option<(&'p Path, String)> {
    let (folder, file) = transcript
        .ancestors()
        .skip(1)
        .find_map(|folder| Some((folder, File::open(folder.join(name)).ok()?)))?;
    Some((folder, io::read_to_string(file).ok()?))
}

/// What [`find_above`] finds, or else null.
fn json_above(transcript: &Path, name: &str) -> Value {
    find_above(transcript, name).and_then(|(_, text)| parse_json(&text).ok()).unwrap_or_default()
}
