//! Kimi CLI, written in Python.

use std::process::Command;

use serde_json::json;

use super::{Cli, kimi_settings};
use crate::real::{Finished, Package, Registry, Reply};

#[derive(Debug)]
pub struct KimiCli;

impl Cli for KimiCli {
    fn framework(&self) -> &'static str {
        "kimi-cli"
    }

    fn package(&self) -> Package {
        // The last release that works: the next one only offers to install Kimi Code.
        Package { registry: Registry::PyPi, name: "kimi-cli", version: "1.51.0", program: "kimi" }
    }

    fn settings_file(&self) -> &'static str {
        "~/.kimi/config.toml"
    }

    fn settings(&self, model_url: &str) -> String {
        // The CLI writes this line itself, and will not start if `[[hooks]]` is added below it.
        format!("hooks = []\n{}", kimi_settings::for_model(model_url))
    }

    fn set_environment(&self, command: &mut Command, _model_url: &str) {
        command.env("KIMI_DISABLE_TELEMETRY", "1").env("KIMI_CLI_NO_AUTO_UPDATE", "1");
    }

    fn headless<'a>(&self, prompt: &'a str) -> Vec<&'a str> {
        vec!["--print", "--output-format", "stream-json", "-p", prompt]
    }

    fn resume(&self, earlier: &Finished) -> Option<Vec<String>> {
        let (_, hint) = earlier.stderr.split_once("kimi -r ")?;
        Some(vec!["-r".into(), hint.split_whitespace().next()?.into()])
    }

    fn shell(&self, command: &str) -> Reply {
        Reply::UseTool { name: "Shell", arguments: json!({ "command": command }) }
    }

    fn write(&self, path: &str, content: &str) -> Reply {
        Reply::UseTool { name: "WriteFile", arguments: json!({ "path": path, "content": content }) }
    }

    fn events_of_a_turn(&self) -> &'static [&'static str] {
        &["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"]
    }
}
