//! Qwen Code: `projects/FOLDER/chats/ID.jsonl`, with messages of the Gemini API.

use std::io;
use std::path::Path;

use kingsentry_hosts::Host;
use serde_json::Value;

use super::{Format, Members as _, Storage, gemini, is_json_lines};
use crate::rows::Rows;
use crate::session::Session;

pub(super) static FORMAT: Format = Format {
    host: Host::QwenCode,
    is_named: is_json_lines,
    storage: Storage::JsonLines {
        folders: &["projects"],
        recognises: |row| row.has("/sessionId") && row.has("/message/parts"),
        read,
    },
};

fn read(_: &Path, rows: &mut Rows<'_>, session: &mut Session<'_>) -> io::Result<()> {
    while let Some(mut row) = rows.read::<Value>()? {
        session.set_id(row.text("/sessionId"));
        session.set_directory(row.text("/cwd"));
        session.set_time(row.time("/timestamp"));
        let is_persons =
            row.name("/type") == "user" && row.text("/provenance").is_none_or(|it| it == "real_user");
        gemini::read_parts(row.take_items("/message/parts"), is_persons, session);
    }
    Ok(())
}
