//! Codex.

use std::fmt::Write as _;
use std::process::Command;

use serde_json::json;

use super::{Cli, first_field};
use crate::real::{Finished, Package, Registry, Reply};

#[derive(Debug)]
pub struct Codex;

impl Cli for Codex {
    fn framework(&self) -> &'static str {
        "codex"
    }

    fn package(&self) -> Package {
        Package { registry: Registry::Npm, name: "@openai/codex", version: "0.177.4", program: "codex" }
    }

    fn settings_file(&self) -> &'static str {
        "~/.codex/config.toml"
    }

    fn settings(&self, model_url: &str) -> String {
        // The other bundled models call tools from JavaScript.
        format!(
            r#"# My settings.
model = "gpt-5.5"
model_provider = "local"
check_for_update_on_startup = false
chatgpt_base_url = "{model_url}/"
analytics.enabled = false
features = {{ plugins = false, apps = false }}

[model_providers.local]
name = "local"
base_url = "{model_url}/v1"
wire_api = "responses"
env_key = "LOCAL_KEY"
"#
        )
    }

    fn set_environment(&self, command: &mut Command, _model_url: &str) {
        command.env("LOCAL_KEY", "dummy");
    }

    fn subcommand(&self) -> Option<&'static str> {
        Some("exec")
    }

    fn headless<'a>(&self, prompt: &'a str) -> Vec<&'a str> {
        vec!["--json", "--dangerously-bypass-approvals-and-sandbox", prompt]
    }

    fn resume(&self, earlier: &Finished) -> Option<Vec<String>> {
        Some(vec!["resume".into(), first_field(earlier, "thread_id")?])
    }

    fn shell(&self, command: &str) -> Reply {
        Reply::UseTool { name: "exec_command", arguments: json!({ "cmd": command }) }
    }

    fn write(&self, path: &str, content: &str) -> Reply {
        let mut patch = format!("*** Begin Patch\n*** Add File: {path}\n");
        for line in content.lines() {
            writeln!(patch, "+{line}").expect("a string takes any text");
        }
        Reply::UseTool { name: "apply_patch", arguments: (patch + "*** End Patch\n").into() }
    }

    fn hook_name<'a>(&self, tool: &'a str) -> Option<&'a str> {
        match tool {
            "exec_command" => Some("Bash"),
            // docs/hosts.md lists both as blind spots.
            "write_stdin" | "web_search" => None,
            _ => Some(tool),
        }
    }

    fn events_of_a_turn(&self) -> &'static [&'static str] {
        &["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"]
    }

    fn shows_why_a_prompt_is_refused(&self) -> bool {
        false
    }
}
