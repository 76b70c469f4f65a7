//! The names of the environment variables that the daemon reads and sets.

use std::env;

pub const CONFIG_DIR: &str = "KING_AI_CONFIG_DIR";
pub const SERVER_URL: &str = "KING_AI_SERVER_URL";
pub const ALLOW_HTTP: &str = "KING_AI_ALLOW_HTTP";
pub const WORKSPACES: &str = "KING_AI_WORKSPACES";
pub const WORKSPACE_ROOT: &str = "KING_AI_AGENT_WORKSPACE_ROOT";
pub const HOLD: &str = "KING_AI_APPROVAL_HOLD_MS";
pub const TRIAGE_MODEL: &str = "KING_AI_TRIAGE_MODEL";
pub const TOKEN_BUDGET: &str = "KING_AI_TOKEN_BUDGET";
/// Set for an engine: it leads the in-turn commands to the turn's token.
pub const SEAT: &str = "KING_AI_SEAT";
/// Set for a worktree's set-up command: the person's own folder.
pub const ORIGIN: &str = "KING_AI_ORIGIN";

/// A blank value counts as none.
pub fn text(name: &str) -> Option<String> {
    env::var_os(name).map(|value| value.to_string_lossy().trim().to_owned()).filter(|text| !text.is_empty())
}
