//! Gemini CLI.

use std::process::Command;

use serde_json::json;

use super::{Cli, first_field};
use crate::real::{Finished, Package, Registry, Reply};

const SETTINGS: &str = r#"{
  // My settings.
  "security": { "auth": { "selectedType": "gemini-api-key" } },
  "privacy": { "usageStatisticsEnabled": false },
  "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false } // never
}
"#;

#[derive(Debug)]
pub struct GeminiCli;

impl Cli for GeminiCli {
    fn framework(&self) -> &'static str {
        "gemini-cli"
    }

    fn package(&self) -> Package {
        Package { registry: Registry::Npm, name: "@google/gemini-cli", version: "0.72.0", program: "gemini" }
    }

    fn settings_file(&self) -> &'static str {
        "~/.gemini/settings.json"
    }

    fn settings(&self, _model_url: &str) -> String {
        SETTINGS.to_owned()
    }

    fn set_environment(&self, command: &mut Command, model_url: &str) {
        command.envs([
            ("GOOGLE_GEMINI_BASE_URL", model_url),
            ("GEMINI_API_KEY", "dummy"),
            ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
            ("GEMINI_CLI_NO_RELAUNCH", "true"),
        ]);
    }

    fn headless<'a>(&self, prompt: &'a str) -> Vec<&'a str> {
        // With no model named, it first asks one which to take.
        vec!["-m", "gemini-2.5-flash", "--yolo", "-o", "stream-json", "-p", prompt]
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
        &["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"]
    }
}
