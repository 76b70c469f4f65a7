//! The names of the environment variables that the daemon reads and sets.

use std::env;
use std::ffi::OsString;

use kingsentry_hosts::{footprints, team};
use kingsentry_judge::known::{GUARD_NOTIFY_URL, TEAM_NOTIFY_URL};
use kingsentry_scan::{is_secret_name, redact};

use crate::{Home, SettingsError, settings};

pub const CONFIG_DIR: &str = team::FOOTPRINT.folder_variable;
pub const SERVER_URL: &str = "KING_AI_SERVER_URL";
pub const NOTIFY_URL: &str = TEAM_NOTIFY_URL;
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
pub const SEAT: &str = team::SEAT_VARIABLE;
/// Set for an engine: the agent's home.
pub const AGENT_HOME: &str = "KING_AI_AGENT_HOME";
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

/// The product's settings and the guard's, and what programs need to reach the network.
#[rustfmt::skip]
const OF_SERVICE: &[&str] = &[
    "KING_AI_*", "CS_*", "CLOUDFLARE_*", "PATH", "LANG", "LC_ALL", "TZ", "XDG_CONFIG_HOME",
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
    "SSL_CERT_*", "NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO",
    "CLAUDE_CODE_USE_*", "CLAUDE_CODE_SKIP_*", "CLAUDE_CODE_CLIENT_*", "CLAUDE_CODE_SHELL",
];
/// The pairing says which server, the home is given by its full path, and the daemon has no database.
/// Addresses for notifications are secrets, and a service reads them from a private file.
const NOT_OF_SERVICE: [&str; 5] =
    [SERVER_URL, CONFIG_DIR, "KING_AI_DATABASE_URL", NOTIFY_URL, GUARD_NOTIFY_URL];
/// The variables of each model provider. If one is a secret, all are withheld: a provider's address
/// without its key would be sent the engine's own login.
const OF_PROVIDERS: [&[&str]; 9] = [
    &["ANTHROPIC_*", "CLAUDE_CODE_OAUTH_*"],
    &["OPENAI_*", "CODEX_API_*"],
    &["XAI_*"],
    &["KIMI_MODEL_*", "KIMI_API_*", "KIMI_BASE_URL", "MOONSHOT_*"],
    &["COPILOT_PROVIDER_*", "COPILOT_GITHUB_TOKEN", "COPILOT_MODEL", "COPILOT_OFFLINE"],
    &["OPENCODE_API_KEY", "OPENCODE_CONFIG*"],
    &["AWS_*"],
    &[
        "CLOUD_ML_REGION",
        "VERTEX_REGION_*",
        "GOOGLE_CLOUD_*",
        "GCLOUD_PROJECT",
        "GOOGLE_APPLICATION_CREDENTIALS",
    ],
    &["AZURE_OPENAI_*", "AZURE_CLIENT_*", "AZURE_TENANT_ID"],
];
const SECRET_WORDS: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASSPHRASE", "HEADERS"];
/// They hold the path of a secret, and not the secret.
const KEY_FILES: [&str; 2] = ["GOOGLE_APPLICATION_CREDENTIALS", "CLAUDE_CODE_CLIENT_KEY"];

/// The part of this process's environment that a service needs.
#[derive(Debug)]
pub struct ForService {
    pub variables: Vec<(String, OsString)>,
    /// The names of those that it needs too, but that are secrets.
    pub withheld: Vec<String>,
}

pub fn for_service(home: &Home) -> ForService {
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let mut service =
        ForService::of(names.filter_map(|name| text(&name).map(|value| (name, value))).collect());
    service.variables.insert(0, (CONFIG_DIR.into(), home.root().into()));
    service
}

impl ForService {
    fn of(environment: Vec<(String, String)>) -> Self {
        let provider = |name: &str| OF_PROVIDERS.iter().position(|patterns| fits(name, patterns));
        let secrets = environment.iter().filter(|(name, value)| is_secret(name, value));
        let with_secrets: Vec<_> = secrets.filter_map(|(name, _)| provider(name)).collect();
        let mut service = Self { variables: Vec::new(), withheld: Vec::new() };
        for (name, value) in environment {
            let provider = provider(&name);
            let moves_a_folder = footprints().iter().any(|host| host.folder_variable == name);
            let is_needed = provider.is_some() || moves_a_folder || fits(&name, OF_SERVICE);
            if !is_needed || NOT_OF_SERVICE.contains(&name.as_str()) {
                continue;
            }
            if provider.is_some_and(|provider| with_secrets.contains(&provider)) || is_secret(&name, &value) {
                service.withheld.push(name);
            } else {
                // A JSON value may be laid out on several lines, which a service's file cannot hold.
                service.variables.push((name, value.replace(['\r', '\n', '\t'], " ").into()));
            }
        }
        service
    }
}

/// Proxy variables are also written in lower case.
fn fits(name: &str, patterns: &[&str]) -> bool {
    let fits = |pattern: &&str| match pattern.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name.eq_ignore_ascii_case(pattern),
    };
    patterns.iter().any(fits)
}

fn is_secret(name: &str, value: &str) -> bool {
    let is_plain =
        name == "PATH" || matches!(value, "0" | "1") || (KEY_FILES.contains(&name) && value.starts_with('/'));
    let is_named_so = is_secret_name(name)
        || name.contains("BEARER")
        || SECRET_WORDS.iter().any(|word| name.rsplit('_').next() == Some(word));
    !is_plain && (is_named_so || redact(value) != value)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names that are carried, and those that are withheld.
    fn parted(environment: &str) -> (String, String) {
        let pairs = environment.split_whitespace().filter_map(|pair| pair.split_once('='));
        let service =
            ForService::of(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect());
        let carried: Vec<_> = service.variables.into_iter().map(|(name, _)| name).collect();
        (carried.join(" "), service.withheld.join(" "))
    }

    #[test]
    fn a_cloud_provider_and_a_companys_network_work_as_in_the_terminal() {
        let environment = "CLAUDE_CODE_USE_BEDROCK=1 AWS_PROFILE=work AWS_REGION=us-east-1 all_proxy=socks5://proxy:1080 \
            NODE_EXTRA_CA_CERTS=/etc/ca.pem CLOUD_ML_REGION=global ANTHROPIC_VERTEX_PROJECT_ID=shop \
            GOOGLE_APPLICATION_CREDENTIALS=/etc/key.json CLAUDE_CODE_SKIP_BEDROCK_AUTH=1";
        let (carried, withheld) = parted(environment);
        assert_eq!((carried.split(' ').count(), withheld.as_str()), (9, ""));
    }

    #[test]
    fn a_providers_secret_keeps_its_other_variables_out_too() {
        let environment = "ANTHROPIC_BASE_URL=https://llm.acme.io ANTHROPIC_AUTH_TOKEN=x AWS_REGION=us-east-1 \
            AWS_BEARER_TOKEN_BEDROCK=x OPENAI_BASE_URL=https://llm.acme.io EDITOR=vi";
        let withheld = "ANTHROPIC_BASE_URL ANTHROPIC_AUTH_TOKEN AWS_REGION AWS_BEARER_TOKEN_BEDROCK";
        assert_eq!(parted(environment), ("OPENAI_BASE_URL".to_owned(), withheld.to_owned()));
    }
}
