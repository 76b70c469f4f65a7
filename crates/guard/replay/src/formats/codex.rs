//! Codex: `sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl`, which it may compress later.

use std::io;
use std::path::Path;

use kingsentry_hosts::Host;
use serde_json::{Value, json};

use super::{Format, Members as _, Storage, is_json_lines};
use crate::rows::Rows;
use crate::session::Session;

pub(super) static FORMAT: Format = Format {
    host: Host::Codex,
    is_named: |file| is_json_lines(file) || file.to_string_lossy().ends_with(".jsonl.zst"),
    storage: Storage::JsonLines {
        folders: &["sessions", "archived_sessions"],
        recognises: |row| {
            matches!(row.name("/type"), "session_meta" | "response_item") && row.has("/payload")
        },
        read,
    },
};

fn read(_: &Path, rows: &mut Rows<'_>, session: &mut Session<'_>) -> io::Result<()> {
    while let Some(mut row) = rows.read::<Value>()? {
        session.set_time(row.time("/timestamp"));
        let mut payload = row.take_at("/payload");
        match (row.name("/type"), payload.name("/type")) {
            (kind @ ("session_meta" | "turn_context"), _) => {
                session.set_id(payload.text("/id").filter(|_| kind == "session_meta"));
                session.set_directory(payload.text("/cwd"));
            }
            // Its other messages from the user hold context that nobody typed.
            ("event_msg", "user_message") => session.prompt(payload.at("/message")),
            ("event_msg", "item_completed") if payload.name("/item/type") == "UserMessage" => {
                session.prompt(payload.at("/item/content"));
            }
            ("response_item", "function_call") => {
                call(session, payload.take_arguments("/arguments"), &payload);
            }
            ("response_item", "custom_tool_call") => {
                call(session, json!({ "input": payload.take_at("/input") }), &payload);
            }
            ("response_item", "local_shell_call") => call(session, payload.take_at("/action"), &payload),
            ("response_item", "function_call_output" | "custom_tool_call_output") => {
                session.result(payload.name("/call_id"), payload.at("/output"));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Its hooks know the shell and the patch tool under other names and arguments than its model does.
fn call(session: &mut Session<'_>, mut arguments: Value, item: &Value) {
    let (tool, command) = match item.text("/name").unwrap_or("local_shell") {
        "exec_command" => ("Bash", arguments.take_at("/cmd")),
        "shell_command" => ("Bash", arguments.take_at("/command")),
        "shell" | "local_shell" => {
            let words = arguments.take_items("/command");
            ("Bash", shlex::try_join(words.iter().filter_map(Value::as_str)).ok().into())
        }
        "apply_patch" => ("apply_patch", arguments.take_at("/input")),
        name => {
            let tool = match item.name("/namespace").trim_end_matches('_') {
                server if server.starts_with("mcp__") => format!("{server}__{name}"),
                _ => name.to_owned(),
            };
            return session.call(item.name("/call_id"), &tool, arguments);
        }
    };
    session.call_in(arguments.text("/workdir"), item.name("/call_id"), tool, json!({ "command": command }));
}
