//! Kimi Code: `sessions/FOLDER/ID/agents/AGENT/wire.jsonl`.

use std::io;
use std::path::Path;

use kingsentry_hosts::Host;
use serde_json::Value;

use super::{Format, Members as _, Storage, json_above};
use crate::rows::Rows;
use crate::session::Session;

pub(super) static FORMAT: Format = Format {
    host: Host::KimiCode,
    is_named: |file| file.ends_with("wire.jsonl"),
    storage: Storage::JsonLines {
        folders: &["sessions"],
        recognises: |row| matches!(row.name("/type"), "turn.prompt" | "context.append_loop_event"),
        read,
    },
};

fn read(file: &Path, rows: &mut Rows<'_>, session: &mut Session<'_>) -> io::Result<()> {
    let state = json_above(file, "state.json");
    session.set_id(state.text("/id"));
    session.set_directory(state.text("/cwd").or(state.text("/workDir")));
    while let Some(mut row) = rows.read::<Value>()? {
        session.set_time(row.time("/time"));
        let arguments = row.take_arguments("/event/args");
        let id = row.name("/event/toolCallId");
        match (row.name("/type"), row.name("/event/type")) {
            ("turn.prompt" | "turn.steer", _) => session.prompt(row.at("/input")),
            ("context.append_loop_event", "tool.call") => {
                session.call(id, row.name("/event/name"), arguments);
            }
            ("context.append_loop_event", "tool.result") => {
                session.result(id, row.at("/event/result/output"));
            }
            _ => {}
        }
    }
    Ok(())
}
