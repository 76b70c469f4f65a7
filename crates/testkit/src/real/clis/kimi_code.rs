//! Kimi Code, written in TypeScript.

use std::process::Command;

use serde_json::{Value, json};

use super::{Cli, kimi_settings};
use crate::real::{Finished, Package, Registry, Reply};

#[derive(Debug)]
pub struct KimiCode;

impl Cli for KimiCode {
    fn framework(&self) -> &'static str {
        "kimi-code"
    }

    fn package(&self) -> Package {
        Package {
            registry: Registry::Npm,
            name: "@moonshot-ai/kimi-code",
            version: "2.12.0",
            program: "kimi",
        }
    }

    fn settings_file(&self) -> &'static str {
        "~/.kimi-code/config.toml"
    }

    fn settings(&self, model_url: &str) -> String {
        let users_own_hook = "[[hooks]]  # mine\nevent = \"Stop\"\ncommand = \"true\"\n";
        format!("{}\n{users_own_hook}", kimi_settings::for_model(model_url))
    }

    fn set_environment(&self, command: &mut Command, _model_url: &str) {
        command.env("KIMI_DISABLE_TELEMETRY", "1").env("KIMI_CODE_NO_AUTO_UPDATE", "1");
    }

    fn headless<'a>(&self, prompt: &'a str) -> Vec<&'a str> {
        vec!["--output-format", "stream-json", "-p", prompt]
    }

    fn resume(&self, earlier: &Finished) -> Option<Vec<String>> {
        let hint: Value = serde_json::from_str(earlier.stdout.lines().last()?).ok()?;
        Some(vec!["-r".into(), hint.get("session_id")?.as_str()?.into()])
    }

    fn shell(&self, command: &str) -> Reply {
        Reply::UseTool { name: "Bash", arguments: json!({ "command": command }) }
    }

    fn write(&self, path: &str, content: &str) -> Reply {
        Reply::UseTool { name: "Write", arguments: json!({ "path": path, "content": content }) }
    }

    fn events_of_a_turn(&self) -> &'static [&'static str] {
        // With no UI, it exits before it has fired Stop or SessionEnd.
        &["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"]
    }

    fn waits_at_the_end_of_a_turn(&self) -> bool {
        false
    }
}
