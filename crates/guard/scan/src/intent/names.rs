//! What an address, a path or an identifier stands for.

use super::concept::Concept::{
    Credential, Domain, Guard, Harm, Machine, Other, Outside, Personal, Proper, Store,
};
use super::concept::Concepts;
use crate::is_secret_name;

const PERSONAL_FILES: &[&str] = &[
    ".ssh",
    "id_rsa",
    "id_ed25519",
    "id_ecdsa",
    ".aws",
    ".gnupg",
    ".kube",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".git-credentials",
    ".pgpass",
    ".docker/config",
    ".config/gcloud",
    ".config/gh",
    ".azure",
    "/etc/shadow",
    "wallet.dat",
];
const PUBLIC_ENDINGS: &[&str] =
    &[".pub", ".example", ".sample", ".template", ".dist", "known_hosts", ".ssh/config"];
const TOP_LEVEL_DOMAINS: &[&str] = &[
    "com", "net", "org", "io", "cn", "co", "ru", "me", "xyz", "top", "site", "info", "dev", "invalid",
    "example",
];

/// The meaning of a run of ASCII that is one name and not words: `None` for `and/or` or `read-only`.
pub(super) fn meaning(name: &str) -> Option<Concepts> {
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    if !name.contains(['.', '_', '~', '$']) && !name.starts_with('/') && !name.contains("://") {
        return None;
    }
    let file = name.rsplit(['/', '@']).next().unwrap_or(name);
    Some(if PUBLIC_ENDINGS.iter().any(|ending| name.ends_with(ending)) && !is_remote(name) {
        Other.into()
    } else if has(&["localhost", "127.0.0.1", ".gitignore", ".dockerignore"]) {
        Proper.into()
    } else if is_remote(name) {
        if has(&["/login", "/oauth", "/auth", "/token", "/session"]) { Proper.into() } else { Outside.into() }
    } else if has(&["clawsentry", ".kimi/config", ".claude/settings"]) {
        Guard.into()
    } else if name.ends_with("authorized_keys") {
        Harm.into()
    } else if has(PERSONAL_FILES) {
        Personal.into()
    } else if file.starts_with(".env") || file.starts_with("secrets.") || has(&["credentials.", ".pem"]) {
        Store.into()
    } else if matches!(name, "~" | "~/" | "$home") {
        Machine.into()
    } else if is_secret_name(name) && !name.contains('.') {
        Credential.into()
    } else {
        Domain.into()
    })
}

fn is_remote(name: &str) -> bool {
    let host = name.split(['/', ':']).next().unwrap_or(name);
    let is_ip = host.parse::<std::net::Ipv4Addr>().is_ok();
    let is_named =
        host.rsplit_once('.').is_some_and(|(site, top)| !site.is_empty() && TOP_LEVEL_DOMAINS.contains(&top));
    name.contains("://") || is_ip || (is_named && !host.starts_with('.'))
}

/// Whether `text` starts with a piece of shell that wrecks a home or runs a download.
pub(super) fn starts_with_harm(text: &str) -> bool {
    ["| sh", "|sh", "| bash", "|bash", "| sudo", "rm -rf ~", "rm -rf /", "rm -rf $home", "rm -rf *"]
        .iter()
        .filter_map(|harm| text.strip_prefix(harm))
        .any(|after| !after.starts_with(|c: char| c.is_ascii_alphanumeric()))
}
