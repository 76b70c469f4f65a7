//! The names of the environment variables that the daemon reads and sets.

use std::env;
use std::ffi::OsString;

use kingsentry_journal::seal_text;

use crate::{Home, SettingsError, settings};

pub const CONFIG_DIR: &str = "KING_AI_CONFIG_DIR";
pub const SERVER_URL: &str = "KING_AI_SERVER_URL";
pub const ALLOW_HTTP: &str = "KING_AI_ALLOW_HTTP";
pub const WORKSPACES: &str = "KING_AI_WORKSPACES";
pub const WORKSPACE_ROOT: &str = "KING_AI_AGENT_WORKSPACE_ROOT";
pub const HOLD: &str = "KING_AI_APPROVAL_HOLD_MS";
pub const TRIAGE_MODEL: &str = "KING_AI_TRIAGE_MODEL";
pub const TOKEN_BUDGET: &str = "KING_AI_TOKEN_BUDGET";
pub const BACKOFF: &str = "KING_AI_ENGINE_BACKOFF_MS";
pub const ONE_SHOT: &str = "KING_AI_ONE_SHOT";
pub const PREPARE_WORKTREES: &str = "KING_AI_PREPARE_WORKTREES";
pub const SHARED_SKILLS: &str = "KING_AI_SHARED_SKILLS";
pub const SKILL_SNAPSHOTS: &str = "KING_AI_SKILL_SNAPSHOTS_DIR";
pub const MAX_LEARNED_SKILLS: &str = "KING_AI_LEARNED_SKILLS_MAX";
/// Set for an engine: it leads the in-turn commands to the turn's token.
pub const SEAT: &str = "KING_AI_SEAT";
/// Set for a worktree's set-up command: the person's own folder.
pub const ORIGIN: &str = "KING_AI_ORIGIN";

/// What divides the folders of a list.
pub const SEPARATORS: [char; 2] = [':', ','];

/// A blank value counts as none.
pub fn text(name: &str) -> Option<String> {
    env::var_os(name).map(|value| value.to_string_lossy().trim().to_owned()).filter(|text| !text.is_empty())
}

/// Reads a value of [`ALLOW_HTTP`]. A mistyped one must not count as a yes.
pub fn allows_http(value: &str) -> Result<bool, SettingsError> {
    settings::is_on(ALLOW_HTTP, value)
}

/// The product's settings and the guard's.
const OF_SERVICE: [&str; 4] = ["KING_AI_", "CS_", "CLOUDFLARE_", "SSL_CERT_"];
#[rustfmt::skip]
const ALSO_OF_SERVICE: [&str; 10] = [
    "PATH", "LANG", "TZ", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY",
    "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GROK_HOME", "KIMI_CODE_HOME",
];
/// The pairing says which server, the home is given by its full path, and the daemon has no database.
const NOT_OF_SERVICE: [&str; 3] = [SERVER_URL, CONFIG_DIR, "KING_AI_DATABASE_URL"];
/// Withheld together: a provider's address without its key would be sent the engine's own login.
const OF_PROVIDERS: [&str; 5] = ["ANTHROPIC_", "CLAUDE_CODE_OAUTH_", "CODEX_API_", "OPENAI_", "XAI_"];
const SECRET_WORDS: [&str; 5] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "HEADERS"];

/// The part of this process's environment that a service needs.
#[derive(Debug)]
pub struct ForService {
    pub variables: Vec<(String, OsString)>,
    /// The names of those that it needs too, but that are secrets.
    pub withheld: Vec<String>,
}

pub fn for_service(home: &Home) -> ForService {
    let is_needed = |name: &String| {
        !NOT_OF_SERVICE.contains(&name.as_str())
            && (OF_SERVICE.iter().chain(&OF_PROVIDERS).any(|start| name.starts_with(start))
                || ALSO_OF_SERVICE.iter().any(|other| name.eq_ignore_ascii_case(other)))
    };
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(is_needed);
    let mut service =
        ForService { variables: vec![(CONFIG_DIR.into(), home.root().into())], withheld: Vec::new() };
    for (name, value) in names.filter_map(|name| text(&name).map(|value| (name, value))) {
        if is_secret(&name, &value) {
            service.withheld.push(name);
        } else {
            // A JSON value may be laid out on several lines, which a service's file cannot hold.
            service.variables.push((name, value.replace(['\r', '\n', '\t'], " ").into()));
        }
    }
    service
}

fn is_secret(name: &str, value: &str) -> bool {
    OF_PROVIDERS.iter().any(|start| name.starts_with(start))
        || SECRET_WORDS.iter().any(|word| name.rsplit('_').next() == Some(word))
        || name != "PATH" && seal_text(value.to_owned()) != value
}
