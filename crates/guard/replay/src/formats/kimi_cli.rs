//! Kimi CLI: `sessions/MD5_OF_FOLDER/ID/wire.jsonl`, and one for each subagent below that.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use kingsentry_hosts::{Host, parse_json};
use serde_json::Value;

use super::{Format, Members as _, Storage, find_above};
use crate::rows::Rows;
use crate::session::Session;

pub(super) static FORMAT: Format = Format {
    host: Host::KimiCli,
    is_named: |file| file.ends_with("wire.jsonl"),
    storage: Storage::JsonLines {
        folders: &["sessions"],
        recognises: |row| row.has("/message/type") && row.has("/message/payload"),
        read,
    },
};

fn read(file: &Path, rows: &mut Rows<'_>, session: &mut Session<'_>) -> io::Result<()> {
    locate(file, session);
    // Its arguments may go on in the next rows.
    let mut open_call: Option<Value> = None;
    while let Some(mut row) = rows.read::<Value>()? {
        let payload = row.take_at("/message/payload");
        let kind = row.name("/message/type");
        if kind == "ToolCallPart" {
            if let Some(start) = open_call.as_mut().and_then(|call| call.pointer_mut("/function/arguments")) {
                *start = [start.name(""), payload.name("/arguments_part")].concat().into();
            }
            continue;
        }
        finish(open_call.take(), session);
        session.set_time(row.time("/timestamp"));
        match kind {
            "TurnBegin" | "SteerInput" => session.prompt(payload.at("/user_input")),
            "ToolCall" => open_call = Some(payload),
            "ToolResult" => session.result(payload.name("/tool_call_id"), payload.at("/return_value/output")),
            _ => {}
        }
    }
    finish(open_call, session);
    Ok(())
}

fn finish(call: Option<Value>, session: &mut Session<'_>) {
    if let Some(mut call) = call {
        let arguments = call.take_arguments("/function/arguments");
        session.call(call.name("/id"), call.name("/function/name"), arguments);
    }
}

/// `kimi.json` lists the folders that it has worked in.
fn locate(file: &Path, session: &mut Session<'_>) -> Option<()> {
    let (home, list) = find_above(file, "kimi.json")?;
    let mut folders = file.strip_prefix(home.join("sessions")).ok()?.iter().map(OsStr::to_str);
    let digest = folders.next()??;
    session.set_id(folders.next()?);
    let known = parse_json(&list).ok()?.take_items("/work_dirs");
    let mut paths = known.iter().filter_map(|entry| entry.text("/path"));
    session.set_directory(paths.find(|path| format!("{:x}", md5::compute(path)) == digest));
    Some(())
}
