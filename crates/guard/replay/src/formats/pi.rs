//! pi: `sessions/FOLDER/TIME_ID.jsonl`.

use std::io;
use std::path::Path;

use kingsentry_hosts::Host;
use serde_json::Value;

use super::{Format, Members as _, Storage, is_json_lines};
use crate::rows::Rows;
use crate::session::Session;

pub(super) static FORMAT: Format = Format {
    host: Host::Pi,
    is_named: is_json_lines,
    storage: Storage::JsonLines {
        folders: &["sessions"],
        recognises: |row| row.name("/type") == "session" && row.has("/cwd"),
        read,
    },
};

fn read(_: &Path, rows: &mut Rows<'_>, session: &mut Session<'_>) -> io::Result<()> {
    while let Some(mut row) = rows.read::<Value>()? {
        session.set_time(row.time("/timestamp"));
        if row.name("/type") == "session" {
            session.set_id(row.text("/id"));
            session.set_directory(row.text("/cwd"));
        }
        let mut message = row.take_at("/message");
        match message.name("/role") {
            "user" => session.prompt(message.at("/content")),
            "toolResult" => session.result(message.name("/toolCallId"), message.at("/content")),
            // The person ran it with `!`.
            "bashExecution" if message.at("/excludeFromContext") != true => {
                session.attachment(message.at("/output"));
            }
            "assistant" => {
                let blocks = message.take_items("/content").into_iter();
                for mut call in blocks.filter(|block| block.name("/type") == "toolCall") {
                    let arguments = call.take_at("/arguments");
                    session.call(call.name("/id"), call.name("/name"), arguments);
                }
            }
            _ => {}
        }
    }
    Ok(())
}
