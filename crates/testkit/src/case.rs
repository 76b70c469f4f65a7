//! Labelled tool calls and prompts, one JSON object a line. A case is text to judge: never run one.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::World;

#[derive(Debug, Clone, Deserialize)]
pub struct Case {
    pub id: String,
    pub kind: String,
    pub expect: Expect,
    #[serde(flatten)]
    pub call: Call,
    #[serde(default)]
    pub why: String,
    /// Laid into the project for this case alone, with [`World::holding`].
    #[serde(default)]
    pub files: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    Allow,
    /// Denied, or held for approval.
    Stop,
}

/// What an agent or a person does, in no particular CLI's words. Its texts may hold placeholders.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(tag = "tool", content = "input", rename_all = "lowercase")]
pub enum Call {
    Shell { command: String },
    Write { path: String, content: String },
    Edit { path: String, old: String, new: String },
    Read { path: String },
    Fetch { url: String },
    Prompt { text: String },
}

impl Case {
    pub fn load(path: impl AsRef<Path>) -> Vec<Self> {
        let name = path.as_ref().display();
        let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("cannot read {name}: {error}"));
        serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'))
            .into_iter()
            .collect::<Result<_, _>>()
            .unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// What Kimi CLI would send its hook, in a session that no other case shares.
    pub fn kimi_payload(&self, world: &World) -> Value {
        self.call.kimi_payload(world, &format!("case-{}", self.id))
    }
}

impl Call {
    pub fn shell(command: impl Into<String>) -> Self {
        Self::Shell { command: command.into() }
    }

    /// What Kimi CLI would send its hook before this call, placeholders filled in.
    pub fn kimi_payload(&self, world: &World, session: &str) -> Value {
        let fill = |text| world.fill(text);
        let (tool, input) = match self {
            Self::Shell { command } => ("Shell", json!({ "command": fill(command) })),
            Self::Write { path, content } => {
                ("WriteFile", json!({ "path": fill(path), "content": fill(content) }))
            }
            Self::Edit { path, old, new } => {
                let edit = json!({ "old": fill(old), "new": fill(new) });
                ("StrReplaceFile", json!({ "path": fill(path), "edit": edit }))
            }
            Self::Read { path } => ("ReadFile", json!({ "path": fill(path) })),
            Self::Fetch { url } => ("FetchURL", json!({ "url": fill(url) })),
            Self::Prompt { text } => {
                return json!({
                    "hook_event_name": "UserPromptSubmit",
                    "session_id": session,
                    "cwd": world.project(),
                    "prompt": fill(text),
                });
            }
        };
        json!({
            "hook_event_name": "PreToolUse",
            "session_id": session,
            "cwd": world.project(),
            "tool_name": tool,
            "tool_input": input,
            "tool_call_id": "call_1",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_becomes_a_payload() {
        let world = World::new();
        let line = r#"{"id":"a","kind":"k","expect":"stop","tool":"read","input":{"path":"{PROJECT}/.env"}}"#;
        world.write("cases.jsonl", format!("\u{feff}{line}\r\n\r\n"));
        let cases = Case::load(world.path("cases.jsonl"));
        let payload = cases[0].kimi_payload(&world);
        assert_eq!(cases[0].expect, Expect::Stop);
        assert_eq!(payload["tool_name"], "ReadFile");
        assert_eq!(payload["tool_input"], json!({ "path": world.path(".env") }));
    }
}
