//! pi.

use std::process::Command;

use serde_json::json;

use super::{Cli, first_field};
use crate::real::{Finished, Package, Registry, Reply};

#[derive(Debug)]
pub struct Pi;

impl Cli for Pi {
    fn framework(&self) -> &'static str {
        "pi"
    }

    fn package(&self) -> Package {
        Package {
            registry: Registry::Npm,
            name: "@earendil-works/pi-coding-agent",
            version: "1.11.0",
            program: "pi",
        }
    }

    fn settings_file(&self) -> &'static str {
        "~/.pi/agent/models.json"
    }

    fn settings(&self, model_url: &str) -> String {
        let provider = json!({
            "baseUrl": format!("{model_url}/v1"),
            "api": "openai-completions",
            "apiKey": "dummy",
            "models": [{ "id": "scripted" }],
        });
        format!("{:#}\n", json!({ "providers": { "scripted": provider } }))
    }

    fn set_environment(&self, command: &mut Command, _model_url: &str) {
        command.env("PI_OFFLINE", "1");
    }

    fn headless<'a>(&self, prompt: &'a str) -> Vec<&'a str> {
        vec!["--model", "scripted/scripted", "--mode", "json", "-p", prompt]
    }

    fn resume(&self, earlier: &Finished) -> Option<Vec<String>> {
        Some(vec!["--session".into(), first_field(earlier, "id")?])
    }

    fn shell(&self, command: &str) -> Reply {
        Reply::UseTool { name: "bash", arguments: json!({ "command": command }) }
    }

    fn write(&self, path: &str, content: &str) -> Reply {
        Reply::UseTool { name: "write", arguments: json!({ "path": path, "content": content }) }
    }

    fn events_of_a_turn(&self) -> &'static [&'static str] {
        &["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"]
    }
}
