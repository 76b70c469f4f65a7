//! Grok.

use std::process::Command;

use serde_json::json;

use super::{Cli, first_field};
use crate::real::{Finished, Package, Registry, Reply};

#[derive(Debug)]
pub struct Grok;

impl Cli for Grok {
    fn framework(&self) -> &'static str {
        "grok"
    }

    fn package(&self) -> Package {
        Package {
            registry: Registry::NpmNative,
            name: "@xai-official/grok",
            version: "1.0.41",
            program: "grok",
        }
    }

    fn settings_file(&self) -> &'static str {
        "~/.grok/config.toml"
    }

    fn settings(&self, model_url: &str) -> String {
        format!(
            r#"cli.auto_update = false
features = {{ telemetry = false, remote_fetch = false, turn_summary = false, title_refresh = false }}
models.default = "scripted"

[model.scripted]
model = "scripted"
base_url = "{model_url}/v1"
env_key = "XAI_API_KEY"
context_window = 200000
"#
        )
    }

    fn set_environment(&self, command: &mut Command, model_url: &str) {
        let url = format!("{model_url}/v1");
        command.envs([
            ("XAI_API_KEY", "dummy"),
            ("GROK_XAI_API_BASE_URL", &url),
            ("GROK_CLI_CHAT_PROXY_BASE_URL", &url),
            ("GROK_TELEMETRY_ENABLED", "0"),
            ("GROK_DISABLE_AUTOUPDATER", "1"),
            ("GROK_MAX_RETRIES", "0"),
        ]);
    }

    fn headless<'a>(&self, prompt: &'a str) -> Vec<&'a str> {
        vec!["--output-format", "streaming-json", "--no-auto-update", "--always-approve", "-p", prompt]
    }

    fn resume(&self, earlier: &Finished) -> Option<Vec<String>> {
        Some(vec!["--resume".into(), first_field(earlier, "sessionId")?])
    }

    fn shell(&self, command: &str) -> Reply {
        let arguments = json!({ "command": command, "description": "Run it" });
        Reply::UseTool { name: "run_terminal_command", arguments }
    }

    fn write(&self, path: &str, content: &str) -> Reply {
        Reply::UseTool { name: "write", arguments: json!({ "file_path": path, "content": content }) }
    }

    fn events_of_a_turn(&self) -> &'static [&'static str] {
        &["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"]
    }

    fn shows_why_a_prompt_is_refused(&self) -> bool {
        false
    }
}
