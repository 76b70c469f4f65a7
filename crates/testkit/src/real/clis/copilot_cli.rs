//! GitHub Copilot CLI.

use std::process::Command;

use serde_json::json;

use super::{Cli, first_field};
use crate::real::{Finished, Package, Registry, Reply};

#[derive(Debug)]
pub struct CopilotCli;

impl Cli for CopilotCli {
    fn framework(&self) -> &'static str {
        "copilot-cli"
    }

    fn package(&self) -> Package {
        Package {
            registry: Registry::NpmNative,
            name: "@github/copilot",
            version: "1.0.102",
            program: "copilot",
        }
    }

    fn settings_file(&self) -> &'static str {
        "~/.copilot/settings.json"
    }

    fn settings(&self, _model_url: &str) -> String {
        "{\n  \"autoUpdate\": false\n}\n".to_owned()
    }

    fn set_environment(&self, command: &mut Command, model_url: &str) {
        command.envs([
            ("COPILOT_OFFLINE", "true"),
            ("COPILOT_PROVIDER_BASE_URL", &format!("{model_url}/v1")),
            ("COPILOT_PROVIDER_API_KEY", "dummy"),
            ("COPILOT_MODEL", "scripted"),
        ]);
        // It would otherwise unpack 200 MB into each throw-away home.
        command.env("COPILOT_PKG_CACHE_HOME", self.package().folder().join("unpacked"));
    }

    fn headless<'a>(&self, prompt: &'a str) -> Vec<&'a str> {
        vec!["--allow-all", "--output-format", "json", "-p", prompt]
    }

    fn resume(&self, earlier: &Finished) -> Option<Vec<String>> {
        Some(vec![format!("--resume={}", first_field(earlier, "sessionId")?)])
    }

    fn shell(&self, command: &str) -> Reply {
        Reply::UseTool { name: "bash", arguments: json!({ "command": command, "description": "Run it" }) }
    }

    fn write(&self, path: &str, content: &str) -> Reply {
        Reply::UseTool { name: "create", arguments: json!({ "path": path, "file_text": content }) }
    }

    fn events_of_a_turn(&self) -> &'static [&'static str] {
        &["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"]
    }
}
