//! Qwen Code.

use std::process::Command;

use serde_json::json;

use super::{Cli, first_field};
use crate::real::{Finished, Package, Registry, Reply};

/// In a terminal of its own, it loses the output of a quick command on a busy machine.
const SETTINGS: &str = r#"{
  // My settings.
  "$version": 4,
  "security": { "auth": { "selectedType": "openai" } },
  "privacy": { "usageStatisticsEnabled": false },
  "tools": { "shell": { "enableInteractiveShell": false } },
  "memory": { "enableManagedAutoMemory": false },
  "general": { "enableAutoUpdate": false } // never
}
"#;

#[derive(Debug)]
pub struct QwenCode;

impl Cli for QwenCode {
    fn framework(&self) -> &'static str {
        "qwen-code"
    }

    fn package(&self) -> Package {
        Package { registry: Registry::Npm, name: "@qwen-code/qwen-code", version: "0.35.1", program: "qwen" }
    }

    fn settings_file(&self) -> &'static str {
        "~/.qwen/settings.json"
    }

    fn settings(&self, _model_url: &str) -> String {
        SETTINGS.to_owned()
    }

    fn set_environment(&self, command: &mut Command, model_url: &str) {
        command.envs([
            ("OPENAI_BASE_URL", format!("{model_url}/v1").as_str()),
            ("OPENAI_API_KEY", "dummy"),
            ("OPENAI_MODEL", "scripted"),
            ("QWEN_CODE_NO_RELAUNCH", "true"),
        ]);
    }

    fn headless<'a>(&self, prompt: &'a str) -> Vec<&'a str> {
        vec!["--yolo", "-o", "stream-json", "-p", prompt]
    }

    fn resume(&self, earlier: &Finished) -> Option<Vec<String>> {
        Some(vec!["--resume".into(), first_field(earlier, "session_id")?])
    }

    fn shell(&self, command: &str) -> Reply {
        Reply::UseTool { name: "run_shell_command", arguments: json!({ "command": command }) }
    }

    fn write(&self, path: &str, content: &str) -> Reply {
        Reply::UseTool { name: "write_file", arguments: json!({ "file_path": path, "content": content }) }
    }

    fn events_of_a_turn(&self) -> &'static [&'static str] {
        &["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"]
    }

    fn offer_every_tool(&self, command: &mut Command) {
        command.arg("--exclude-tools=tool_search");
    }
}
