//! What differs between the hosts' routes.

use super::{Script, scripts};

#[derive(Debug)]
pub(crate) struct Routing {
    pub(super) way: Way,
    /// Finds the agent's command in the words that follow the shell's `-c`.
    pub(super) unwrap: fn(&[&str]) -> Option<Script>,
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
    /// The hook puts a line before each command.
    Prefix,
}

const USUAL: Routing = Routing {
    way: Way::Prefix,
    unwrap: |_| None,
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
