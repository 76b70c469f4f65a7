//! What differs between the coding CLIs, one module each.

mod claude_code;
mod codex;
mod copilot_cli;
mod gemini_cli;
mod grok;
mod kimi_cli;
mod kimi_code;
mod kimi_settings;
mod opencode;
mod pi;
mod qwen_code;

use std::process::Command;

pub use claude_code::ClaudeCode;
pub use codex::Codex;
pub use copilot_cli::CopilotCli;
pub use gemini_cli::GeminiCli;
pub use grok::Grok;
pub use kimi_cli::KimiCli;
pub use kimi_code::KimiCode;
pub use opencode::OpenCode;
pub use pi::Pi;
pub use qwen_code::QwenCode;
use serde_json::Value;

use super::{Finished, Package, Reply};

/// Every CLI that `cargo xtask test` installs.
pub const ALL_CLIS: &[&dyn Cli] =
    &[&KimiCli, &KimiCode, &ClaudeCode, &Codex, &GeminiCli, &Grok, &CopilotCli, &OpenCode, &QwenCode, &Pi];

pub trait Cli: Sync {
    /// Its name in `clawsentry init`.
    fn framework(&self) -> &'static str;

    fn package(&self) -> Package;

    /// Where it keeps the user's settings, starting with `~/`.
    fn settings_file(&self) -> &'static str;

    /// Settings as a user might have them, with no guard, for the scripted model at `model_url`.
    fn settings(&self, model_url: &str) -> String;

    /// Sets the variables that keep it off the network, and any that lead it to `model_url`.
    fn set_environment(&self, command: &mut Command, model_url: &str);

    /// What starts a headless turn, before any other argument of that turn.
    fn subcommand(&self) -> Option<&'static str> {
        None
    }

    /// Arguments for one turn with no UI and the CLI's own approvals off.
    fn headless<'a>(&self, prompt: &'a str) -> Vec<&'a str>;

    /// Arguments that, added to [`Cli::headless`], carry on the session of an `earlier` run.
    fn resume(&self, earlier: &Finished) -> Option<Vec<String>>;

    /// How its model runs a shell command.
    fn shell(&self, command: &str) -> Reply;

    /// How its model writes a file.
    fn write(&self, path: &str, content: &str) -> Reply;

    /// The hook events of a headless turn with one successful tool call.
    fn events_of_a_turn(&self) -> &'static [&'static str];

    /// Has it put all its tools before the model at once, and keep none back until they are searched for.
    fn offer_every_tool(&self, _command: &mut Command) {}

    /// What its hooks call the tool that the model knows as `tool`. `None` if they never see it.
    fn hook_name<'a>(&self, tool: &'a str) -> Option<&'a str> {
        Some(tool)
    }

    /// Whether a headless turn waits for its last hook, through which the model can be told of a finding.
    fn waits_at_the_end_of_a_turn(&self) -> bool {
        true
    }

    /// With no UI, that is.
    fn shows_why_a_prompt_is_refused(&self) -> bool {
        true
    }
}

/// The first string under `key` in a run's lines of JSON.
fn first_field(run: &Finished, key: &str) -> Option<String> {
    let field = |line| Some(serde_json::from_str::<Value>(line).ok()?.get(key)?.as_str()?.to_owned());
    run.stdout.lines().find_map(field)
}
