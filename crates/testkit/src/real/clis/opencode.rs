//! OpenCode.

use std::process::Command;

use serde_json::json;

use super::{Cli, first_field};
use crate::real::{Finished, Package, Registry, Reply};

#[derive(Debug)]
pub struct OpenCode;

impl Cli for OpenCode {
    fn framework(&self) -> &'static str {
        "opencode"
    }

    fn package(&self) -> Package {
        Package { registry: Registry::NpmNative, name: "opencode-ai", version: "1.19.5", program: "opencode" }
    }

    fn settings_file(&self) -> &'static str {
        "~/.config/opencode/opencode.json"
    }

    fn settings(&self, model_url: &str) -> String {
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": { "baseURL": format!("{model_url}/v1"), "apiKey": "dummy" },
            "models": { "scripted": { "modalities": { "input": ["text", "image"], "output": ["text"] } } },
        });
        let settings = json!({
            "$schema": "https://opencode.ai/config.json",
            "model": "scripted/scripted",
            // Its own snapshots are slow, and crash it once `.git` is gone.
            "snapshot": false,
            "provider": { "scripted": provider },
        });
        format!("{settings:#}\n")
    }

    fn set_environment(&self, command: &mut Command, _model_url: &str) {
        command.envs([
            ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
            ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
            ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
            ("npm_config_offline", "true"),
        ]);
    }

    fn subcommand(&self) -> Option<&'static str> {
        Some("run")
    }

    fn headless<'a>(&self, prompt: &'a str) -> Vec<&'a str> {
        vec!["--format", "json", "--auto", prompt]
    }

    fn resume(&self, earlier: &Finished) -> Option<Vec<String>> {
        Some(vec!["--session".into(), first_field(earlier, "sessionID")?])
    }

    fn shell(&self, command: &str) -> Reply {
        Reply::UseTool { name: "bash", arguments: json!({ "command": command }) }
    }

    fn write(&self, path: &str, content: &str) -> Reply {
        Reply::UseTool { name: "write", arguments: json!({ "filePath": path, "content": content }) }
    }

    fn events_of_a_turn(&self) -> &'static [&'static str] {
        &["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"]
    }
}
