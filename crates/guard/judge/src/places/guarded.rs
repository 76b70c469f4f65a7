//! Where the guard keeps its state, and where coding CLIs keep their hooks.

use std::path::Path;

use super::file_name;
use crate::words::is_one_of;

pub(crate) const GUARDED_IN_HOME: &str = ".clawsentry .king-ai .cargo/bin/clawsentry .local/bin/clawsentry";

/// The files in a guarded place that hold tokens, or what the person has decided.
pub(crate) const GUARD_SECRETS: &str = "*token* computer.json trade_config.json *.key *.db *.db-* *.sqlite*";

/// Each CLI's folder in the home, the variable that moves it, and what in it decides about hooks.
pub(crate) const HOST_HOMES: [(&str, &str, &str); 6] = [
    (".kimi", "KIMI_SHARE_DIR", "config.toml config.json user-history"),
    (".kimi-code", "KIMI_CODE_HOME", "config.toml"),
    (".claude", "CLAUDE_CONFIG_DIR", "settings.json settings.local.json"),
    (".codex", "CODEX_HOME", "config.toml hooks.json"),
    (".gemini", "GEMINI_CLI_HOME", "settings.json trustedFolders.json .gemini/settings.json"),
    (".grok", "GROK_HOME", "config.toml managed_config.toml requirements.toml hooks disabled-hooks"),
];

pub(crate) fn is_guard_program(path: &Path) -> bool {
    is_one_of(file_name(path), "clawsentry clawsentry-tools king-ai")
}

/// A repository's own settings for a CLI. They can add hooks, and switch the person's off.
pub(crate) fn is_project_hook_file(path: &Path) -> bool {
    let folder = path.parent().map_or("", file_name);
    is_one_of(folder, ".claude .codex .gemini .grok")
        && is_one_of(file_name(path), "settings.json settings.local.json config.toml hooks.json")
}
