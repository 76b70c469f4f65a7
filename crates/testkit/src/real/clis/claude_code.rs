//! Claude Code.

use std::process::Command;

use serde_json::json;

use super::{Cli, first_field};
use crate::real::{Finished, Package, Registry, Reply, isolation};

#[derive(Debug)]
pub struct ClaudeCode;

impl Cli for ClaudeCode {
    fn framework(&self) -> &'static str {
        "claude-code"
    }

    fn package(&self) -> Package {
        let name = "@anthropic-ai/claude-code";
        Package { registry: Registry::NpmNative, name, version: "2.1.358", program: "claude" }
    }

    fn settings_file(&self) -> &'static str {
        "~/.claude/settings.json"
    }

    fn settings(&self, _model_url: &str) -> String {
        let users_own_hook = r#"{ "Stop": [{ "hooks": [{ "type": "command", "command": "true" }] }] }"#;
        format!("{{\n    \"cleanupPeriodDays\": 90,\n    \"hooks\": {users_own_hook}\n}}\n")
    }

    fn set_environment(&self, command: &mut Command, model_url: &str) {
        command.envs([
            ("ANTHROPIC_BASE_URL", model_url),
            ("ANTHROPIC_API_KEY", "dummy"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_MAX_RETRIES", "0"),
            ("DISABLE_AUTOUPDATER", "1"),
        ]);
        // It will not skip its prompts for root, which is who a test is inside its namespaces.
        if isolation::is_inside() {
            command.env("IS_SANDBOX", "1");
        }
    }

    fn headless<'a>(&self, prompt: &'a str) -> Vec<&'a str> {
        vec!["--dangerously-skip-permissions", "--output-format", "stream-json", "--verbose", "-p", prompt]
    }

    fn resume(&self, earlier: &Finished) -> Option<Vec<String>> {
        Some(vec!["--resume".into(), first_field(earlier, "session_id")?])
    }

    fn shell(&self, command: &str) -> Reply {
        Reply::UseTool { name: "Bash", arguments: json!({ "command": command, "description": "Run it" }) }
    }

    fn write(&self, path: &str, content: &str) -> Reply {
        Reply::UseTool { name: "Write", arguments: json!({ "file_path": path, "content": content }) }
    }

    fn offer_every_tool(&self, command: &mut Command) {
        command.env("ENABLE_TOOL_SEARCH", "false");
    }

    fn events_of_a_turn(&self) -> &'static [&'static str] {
        &["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"]
    }
}
