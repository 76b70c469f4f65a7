//! What differs between the hosts' routes.

use std::env;
use std::path::Path;

use super::{Script, scripts};
use crate::Host;

#[derive(Debug)]
pub(crate) struct Routing {
    pub(super) way: Way,
    /// Finds the agent's command in the words that follow the shell's `-c`.
    pub(super) unwrap: fn(&[&str]) -> Option<Script>,
    /// For a host that also starts its hooks through the launcher: whether the shell's arguments are a
    /// hook's. It is given the person's home.
    pub(super) is_hook: fn(&[&str], &Path) -> bool,
    /// A variable that `is_hook` goes by, and that a run must therefore not inherit.
    pub(super) sign: Option<&'static str>,
    /// What the host's own scripts write to, in its folder.
    pub(super) own_folder: Option<&'static str>,
    /// The usual variables for its model's key.
    pub(super) key_variables: &'static str,
    /// The table of its `config.toml` whose members name further ones in `env_key`.
    pub(super) provider_table: Option<&'static str>,
    pub(super) key_files: &'static [&'static str],
    pub(super) shows_notices: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    /// A variable names the shell, and the host's settings can set it.
    ShellVariable,
    /// The host's settings give its shell a start-up file.
    StartupSetting,
    /// The host always starts `/bin/bash`, which must find the start-up file in the host's environment.
    StartupVariable,
    /// The host starts the first `bash` on `PATH`.
    SearchPath,
    /// This variable names the shell, for hooks too, and no setting can set it.
    RunVariable(&'static str),
    /// Our plug-in gives the host its shell.
    Plugin,
    /// The hook puts a line before each command.
    Prefix,
}

const USUAL: Routing = Routing {
    way: Way::Prefix,
    unwrap: |_| None,
    is_hook: |_, _| false,
    sign: None,
    own_folder: None,
    key_variables: "",
    provider_table: None,
    key_files: &[],
    shows_notices: true,
};

pub(crate) const CLAUDE_CODE: Routing = Routing {
    way: Way::ShellVariable,
    unwrap: scripts::claude,
    own_folder: Some("shell-snapshots"),
    key_variables: "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN",
    ..USUAL
};

pub(crate) const CODEX: Routing = Routing {
    key_variables: "OPENAI_API_KEY CODEX_API_KEY",
    provider_table: Some("model_providers"),
    // A snapshot has the whole environment.
    key_files: &[".env", "shell_snapshots"],
    ..USUAL
};

pub(crate) const GROK: Routing = Routing {
    way: Way::StartupSetting,
    unwrap: scripts::grok,
    key_variables: "XAI_API_KEY GROK_API_KEY",
    provider_table: Some("model"),
    ..USUAL
};

pub(crate) const GEMINI_CLI: Routing = Routing {
    way: Way::SearchPath,
    unwrap: scripts::gemini,
    is_hook: |words, home| scripts::is_in_settings(Host::GeminiCli, words, home),
    key_variables: "GEMINI_API_KEY GOOGLE_API_KEY",
    key_files: &[".env"],
    ..USUAL
};

pub(crate) const KIMI_CLI: Routing = Routing {
    way: Way::StartupVariable,
    unwrap: scripts::unwrapped,
    key_variables: "KIMI_API_KEY KIMI_MODEL_API_KEY",
    shows_notices: false,
    ..USUAL
};

pub(crate) const KIMI_CODE: Routing = Routing { unwrap: scripts::kimi_code, ..KIMI_CLI };

pub(super) const COPILOT_SHELL: &str = "COPILOT_BASH_PATH";
/// Copilot CLI gives this variable only to its hooks.
const COPILOT_HOOK: &str = "COPILOT_HOOK_DIR";
/// Qwen Code gives this variable only to the agent's commands.
const QWEN_COMMAND: &str = "QWEN_CODE";

pub(crate) const COPILOT_CLI: Routing = Routing {
    way: Way::RunVariable(COPILOT_SHELL),
    unwrap: scripts::unwrapped,
    is_hook: |words, _| env::var_os(COPILOT_HOOK).is_some() || scripts::is_copilots_look_at_profile(words),
    sign: Some(COPILOT_HOOK),
    key_variables: "COPILOT_GITHUB_TOKEN COPILOT_PROVIDER_API_KEY COPILOT_PROVIDER_BEARER_TOKEN",
    ..USUAL
};

pub(crate) const QWEN_CODE: Routing = Routing {
    way: Way::SearchPath,
    unwrap: scripts::qwen,
    is_hook: |words, home| {
        env::var_os(QWEN_COMMAND).is_none() && scripts::is_in_settings(Host::QwenCode, words, home)
    },
    sign: Some(QWEN_COMMAND),
    key_variables: "ANTHROPIC_API_KEY BAILIAN_CODING_PLAN_API_KEY DASHSCOPE_API_KEY GEMINI_API_KEY OPENAI_API_KEY",
    ..USUAL
};

/// For the hosts that have no provider of their own.
const KEYS_OF_ANY_PROVIDER: &str = "ANTHROPIC_API_KEY DEEPSEEK_API_KEY GEMINI_API_KEY GOOGLE_GENERATIVE_AI_API_KEY \
    GROQ_API_KEY MISTRAL_API_KEY MOONSHOT_API_KEY OPENAI_API_KEY OPENCODE_API_KEY \
    OPENCODE_SERVER_PASSWORD OPENROUTER_API_KEY XAI_API_KEY";

pub(crate) const OPENCODE: Routing =
    Routing { way: Way::Plugin, unwrap: scripts::unwrapped, key_variables: KEYS_OF_ANY_PROVIDER, ..USUAL };

pub(crate) const PI: Routing =
    Routing { key_variables: KEYS_OF_ANY_PROVIDER, key_files: &["models.json"], ..USUAL };
