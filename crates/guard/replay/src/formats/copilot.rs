//! Copilot CLI: `session-state/ID/events.jsonl`.

use std::io;
use std::path::Path;

use kingsentry_hosts::Host;
use serde_json::Value;

use super::{Format, Members as _, Storage};
use crate::rows::Rows;
use crate::session::Session;

pub(super) static FORMAT: Format = Format {
    host: Host::CopilotCli,
    is_named: |file| file.ends_with("events.jsonl"),
    storage: Storage::JsonLines {
        folders: &["session-state"],
        recognises: |row| row.name("/type") == "session.start" && row.has("/data/sessionId"),
        read,
    },
};

fn read(_: &Path, rows: &mut Rows<'_>, session: &mut Session<'_>) -> io::Result<()> {
    while let Some(mut row) = rows.read::<Value>()? {
        session.set_time(row.time("/timestamp"));
        let mut data = row.take_at("/data");
        let arguments = data.take_at("/arguments");
        match row.name("/type") {
            "session.start" | "session.resume" => {
                session.set_id(data.text("/sessionId"));
                session.set_directory(data.text("/context/cwd"));
            }
            "session.context_changed" => session.set_directory(data.text("/cwd")),
            "user.message" => session.prompt(data.at("/content")),
            "tool.execution_start" => {
                session.call(data.name("/toolCallId"), data.name("/toolName"), arguments);
            }
            "tool.execution_complete" => {
                let result = if data.has("/result") { "/result/content" } else { "/error/message" };
                session.result(data.name("/toolCallId"), data.at(result));
            }
            _ => {}
        }
    }
    Ok(())
}
