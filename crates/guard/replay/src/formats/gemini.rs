//! Gemini CLI: `tmp/PROJECT/chats/session-*.jsonl`. A message is written again whenever it changes.

use std::io;
use std::path::Path;

use kingsentry_hosts::Host;
use serde_json::Value;

use super::{Format, Members as _, Storage, find_above, is_json_lines};
use crate::rows::Rows;
use crate::session::Session;

pub(super) static FORMAT: Format = Format {
    host: Host::GeminiCli,
    is_named: |file| is_json_lines(file) && file.iter().any(|name| name == "chats"),
    storage: Storage::JsonLines {
        folders: &["tmp"],
        recognises: |row| row.has("/sessionId") && row.has("/projectHash"),
        read,
    },
};

fn read(file: &Path, rows: &mut Rows<'_>, session: &mut Session<'_>) -> io::Result<()> {
    session.set_directory(find_above(file, ".project_root").as_ref().map(|(_, root)| root.trim()));
    while let Some(mut row) = rows.read::<Value>()? {
        session.set_id(row.text("/sessionId"));
        session.set_time(row.time("/timestamp"));
        match row.name("/type") {
            "user" if row.at("/content").is_string() => session.prompt(row.at("/content")),
            "user" => read_parts(row.take_items("/content"), true, session),
            "gemini" => {
                for mut call in row.take_items("/toolCalls") {
                    read_call(&mut call, session);
                    read_parts(call.take_items("/result"), false, session);
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// The parts of one message of the Gemini API.
pub(super) fn read_parts(parts: Vec<Value>, is_persons: bool, session: &mut Session<'_>) {
    for mut part in parts {
        if let Some(call) = part.get_mut("functionCall") {
            read_call(call, session);
        } else if let Some(result) = part.get("functionResponse") {
            session.result(result.name("/id"), result.at("/response"));
        } else if is_persons && !part.name("/text").starts_with("<session_context>") {
            session.prompt(part.at("/text"));
        }
    }
}

fn read_call(call: &mut Value, session: &mut Session<'_>) {
    let arguments = call.take_at("/args");
    session.call(call.name("/id"), call.name("/name"), arguments);
}
