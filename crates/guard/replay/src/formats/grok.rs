//! Grok: `sessions/FOLDER/ID/updates.jsonl`, whose rows are updates of the Agent Client Protocol.

use std::io;
use std::path::Path;

use kingsentry_hosts::Host;
use serde_json::Value;

use super::{Format, Members as _, Storage, json_above};
use crate::rows::Rows;
use crate::session::Session;

pub(super) static FORMAT: Format = Format {
    host: Host::Grok,
    is_named: |file| file.ends_with("updates.jsonl"),
    storage: Storage::JsonLines {
        folders: &["sessions"],
        recognises: |row| row.has("/params/update/sessionUpdate"),
        read,
    },
};

fn read(file: &Path, rows: &mut Rows<'_>, session: &mut Session<'_>) -> io::Result<()> {
    session.set_directory(json_above(file, "summary.json").text("/info/cwd"));
    while let Some(mut row) = rows.read::<Value>()? {
        session.set_id(row.text("/params/sessionId"));
        session.set_time(row.time("/timestamp"));
        let mut update = row.take_at("/params/update");
        let arguments = update.take_at("/rawInput");
        let id = update.name("/toolCallId");
        match (update.name("/sessionUpdate"), update.name("/status")) {
            ("user_message_chunk", _) => session.prompt(update.at("/content/text")),
            ("tool_call", _) => session.call(id, update.name("/title"), arguments),
            ("tool_call_update", "completed" | "failed") => {
                session
                    .result(id, update.at(if update.has("/content/0") { "/content" } else { "/rawOutput" }));
            }
            _ => {}
        }
    }
    Ok(())
}
