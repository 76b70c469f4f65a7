//! Claude Code: `projects/FOLDER/ID.jsonl`, and a file for each subagent below that.

use std::io;
use std::path::Path;

use kingsentry_hosts::Host;
use serde::Deserialize;
use serde_json::Value;

use super::{Format, Members as _, Storage, is_json_lines};
use crate::rows::Rows;
use crate::session::Session;

pub(super) static FORMAT: Format = Format {
    host: Host::ClaudeCode,
    is_named: is_json_lines,
    storage: Storage::JsonLines {
        folders: &["projects"],
        recognises: |row| row.has("/sessionId") && row.has("/message/content"),
        read,
    },
};

/// How the text starts that Claude Code itself sends as the person.
const NOT_TYPED: [&str; 6] = [
    "<local-command",
    "<command-",
    "<task-notification",
    "<bash-",
    "<system-reminder",
    "[Request interrupted",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row {
    r#type: String,
    session_id: Option<String>,
    cwd: Option<String>,
    timestamp: Value,
    message: Value,
    attachment: Value,
    is_meta: bool,
    is_sidechain: bool,
    is_compact_summary: bool,
}

fn read(_: &Path, rows: &mut Rows<'_>, session: &mut Session<'_>) -> io::Result<()> {
    while let Some(mut row) = rows.read::<Row>()? {
        session.set_id(row.session_id.as_deref());
        session.set_directory(row.cwd.as_deref());
        session.set_time(row.timestamp.time(""));
        let is_persons = !(row.is_meta || row.is_sidechain || row.is_compact_summary);
        let say = |session: &mut Session<'_>, text: &Value| {
            if is_persons && !NOT_TYPED.iter().any(|start| text.name("").trim_start().starts_with(start)) {
                session.prompt(text);
            } else {
                session.attachment(text);
            }
        };
        match (row.r#type.as_str(), row.message.take_at("/content")) {
            ("attachment", _) if row.attachment.name("/type") == "file" => {
                session.attachment(row.attachment.at("/content"));
            }
            ("user", text @ Value::String(_)) => say(session, &text),
            (author @ ("user" | "assistant"), Value::Array(blocks)) => {
                for mut block in blocks {
                    let input = block.take_at("/input");
                    match block.name("/type") {
                        "tool_use" => session.call(block.name("/id"), block.name("/name"), input),
                        "tool_result" => session.result(block.name("/tool_use_id"), block.at("/content")),
                        "text" if author == "user" => say(session, block.at("/text")),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}
