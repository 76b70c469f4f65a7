//! OpenCode: one SQLite file, `opencode.db`, with a row for each part of a message.

use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::{env, io};

use kingsentry_hosts::{Host, parse_json};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

use super::{Format, Members as _, Storage};
use crate::session::Session;

pub(super) static FORMAT: Format = Format {
    host: Host::OpenCode,
    is_named: |file| {
        file.extension().is_some_and(|extension| extension == "db")
            && file.file_name().is_some_and(|name| name.as_bytes().starts_with(b"opencode"))
    },
    storage: Storage::Database {
        folder,
        read: |file, session| read(file, session).map_err(io::Error::other),
    },
};

/// Its indexes give this order, so SQLite need not sort the parts in a temporary file.
const PARTS: &str = "
    SELECT part.time_created, message.data ->> 'role', part.data
    FROM message CROSS JOIN part ON part.message_id = message.id
    WHERE message.session_id = ?1
    ORDER BY message.time_created, message.id, part.id";

fn folder(home: &Path) -> PathBuf {
    let data = env::var_os("XDG_DATA_HOME").filter(|path| !path.is_empty());
    data.map_or_else(|| home.join(".local/share"), PathBuf::from).join("opencode")
}

fn read(file: &Path, session: &mut Session<'_>) -> rusqlite::Result<()> {
    let database = open(file)?;
    let (mut sessions, mut parts) =
        (database.prepare("SELECT id, directory, parent_id FROM session")?, database.prepare(PARTS)?);
    let mut sessions = sessions.query([])?;
    while let Some(row) = sessions.next()? {
        let (id, directory, parent): (String, String, Option<String>) = row.try_into()?;
        session.restart();
        session.set_id(Some(parent.as_ref().unwrap_or(&id)));
        session.set_directory(Some(&directory));
        let mut parts = parts.query([&id])?;
        while let Some(row) = parts.next()? {
            let (time, role, part): (i64, Option<String>, String) = row.try_into()?;
            session.bytes_read().fetch_add(part.len() as u64, Ordering::Relaxed);
            session.set_time(Value::from(time).time(""));
            match parse_json(&part) {
                Ok(part) => read_part(part, role.as_deref() == Some("user"), parent.is_some(), session),
                Err(_) => session.skip_rows(1),
            }
        }
    }
    Ok(())
}

fn read_part(mut part: Value, is_users: bool, is_subagent: bool, session: &mut Session<'_>) {
    let arguments = part.take_at("/state/input");
    match part.name("/type") {
        "text" if is_users && (is_subagent || part.at("/synthetic") == true) => {
            session.attachment(part.at("/text"));
        }
        "text" if is_users => session.prompt(part.at("/text")),
        "tool" if part.name("/state/status") != "pending" => {
            let result = if part.has("/state/output") { "/state/output" } else { "/state/error" };
            session.call(part.name("/callID"), part.name("/tool"), arguments);
            session.result(part.name("/callID"), part.at(result));
        }
        _ => {}
    }
}

/// Even a reader makes a write-ahead log where there is none, unless it takes the file to be immutable.
fn open(file: &Path) -> rusqlite::Result<Connection> {
    let is_at_rest = !file.with_extension("db-wal").exists();
    let path = percent_encode(file.as_os_str().as_bytes(), NON_ALPHANUMERIC);
    let address = format!("file:{path}?immutable={is_at_rest}");
    Connection::open_with_flags(address, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)
}
