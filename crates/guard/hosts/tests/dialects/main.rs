//! Claude Code, Codex, Gemini CLI and Grok, through the crate's public interface.

#![cfg(test)]

mod config;
mod payloads;
mod replies;
mod round_trip;

use kingsentry_hosts::{Event, Host, Places};
use serde_json::{Value, json};

const HOSTS: [Host; 4] = [Host::ClaudeCode, Host::Codex, Host::GeminiCli, Host::Grok];

fn decode(host: Host, payload: &Value) -> Event {
    let folder = tempfile::tempdir().unwrap();
    host.decode(payload.to_string().as_bytes(), Places { home: folder.path(), state: folder.path() })
}

fn call(host: Host, tool: &str, input: &Value) -> Value {
    let event = if host == Host::GeminiCli { "BeforeTool" } else { "PreToolUse" };
    json!({ "hook_event_name": event, "session_id": "s", "cwd": "/work", "tool_name": tool, "tool_input": input })
}
