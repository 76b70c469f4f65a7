//! Which of a repository's own settings a fetch or a push may run under, since it carries the person's login.

use crate::records;
use crate::settings::PERSONS_SCOPES;

/// Lists the settings that name a program for a fetch or a push, or that decide where it goes.
pub(crate) const LIST: [&str; 5] = [
    "config",
    "-z",
    "--show-scope",
    "--get-regexp",
    r"^(credential\.(.*\.)?helper|core\.(sshcommand|askpass|gitproxy|alternaterefscommand)|remote\..*\.((upload|receive)pack|proxy|(lfs)?(push)?url)|lfs\.(push)?url|http\..*|url\..*)$",
];

/// The `http.*` settings that change neither who is reached nor who is trusted, whatever their value.
const HARMLESS_HTTP: [&str; 12] = [
    "emptyauth",
    "lowspeedlimit",
    "lowspeedtime",
    "maxrequests",
    "minsessions",
    "postbuffer",
    "proxyauthmethod",
    "sslbackend",
    "sslcert",
    "sslkey",
    "useragent",
    "version",
];

/// Takes the output of [`LIST`], and returns the first of the repository's keys that would run a program of
/// its choice, or let someone else than the host of `remote` have the connection.
pub(crate) fn unsafe_key(listing: &[u8], remote: &str, uses_http: bool) -> Option<String> {
    let fields: Vec<_> = records(listing).collect();
    let (mut persons, mut repositorys) = (Vec::new(), Vec::new());
    for [scope, entry] in fields.as_chunks().0 {
        let entry = String::from_utf8_lossy(entry);
        let (key, value) = entry.split_once('\n').unwrap_or((&entry, "true"));
        let owner = if PERSONS_SCOPES.contains(scope) { &mut persons } else { &mut repositorys };
        owner.push((key.to_owned(), value.to_owned()));
    }
    let address_keys = ["url", "pushurl"].map(|name| format!("remote.{remote}.{name}"));
    let addresses: Vec<_> =
        persons.iter().chain(&repositorys).filter(|(key, _)| address_keys.contains(key)).collect();

    let is_safe = |key: &str, value: &str| {
        let (section, name) = key.rsplit_once('.').unwrap_or_default();
        match (section.split_once('.').unwrap_or((section, "")), name) {
            (("remote", _), "url" | "pushurl") => true,
            (("remote", other), "proxy" | "lfsurl" | "lfspushurl") if other != remote => true,
            (("lfs", _), _) | (("remote", _), "lfsurl" | "lfspushurl") => {
                let has_host = |address| split_address(address).0 == split_address(value).0;
                value.starts_with("https://")
                    && is_plain(value, "~/._-@:")
                    && addresses.iter().all(|(_, address)| has_host(address))
            }
            (("http", _), _) | (("remote", _), "proxy") => !uses_http || is_harmless_http(name, value),
            (("url", base), _) => addresses.iter().all(|(_, address)| keeps_repository(address, value, base)),
            _ => only_chooses_login(key, value),
        }
    };
    let mut own = repositorys.iter().filter(|setting| !persons.contains(setting));
    own.find(|(key, value)| !is_safe(key, value)).map(|(key, _)| key.clone())
}

/// A setting that is not known here is not harmless, because git keeps adding some.
fn is_harmless_http(name: &str, value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    match name {
        "proxy" => value.is_empty(),
        "sslverify" => matches!(value.as_str(), "true" | "yes" | "on" | "1"),
        "sslversion" => matches!(value.as_str(), "tlsv1.2" | "tlsv1.3"),
        "extraheader" => {
            value.is_empty() || value.starts_with("authorization:") && !value.contains(['\r', '\n'])
        }
        _ => HARMLESS_HTTP.contains(&name),
    }
}

/// Whether `address` still names the same repository, over HTTPS or SSH, with `base` in place of `prefix`.
fn keeps_repository(address: &str, prefix: &str, base: &str) -> bool {
    let Some(rest) = address.strip_prefix(prefix) else { return true };
    let rewritten = format!("{base}{rest}");
    let is_encrypted =
        rewritten.split_once("://").is_none_or(|(scheme, _)| matches!(scheme, "https" | "ssh"));
    // With other signs, git might find another host in it than we do.
    is_plain(base, "~/._-@:")
        && is_encrypted
        && !is_folder(&rewritten)
        && split_address(&rewritten) == split_address(address)
}

/// As people with several accounts do: an installed helper by its name, or `ssh` with a key.
fn only_chooses_login(key: &str, value: &str) -> bool {
    let words: Vec<_> = value.split(' ').collect();
    match (key, words.as_slice()) {
        ("core.sshcommand", ["ssh", options @ ..]) => options.chunks(2).all(|option| match option {
            ["-i", file] => !file.is_empty() && is_plain(file, "~/._-@"),
            _ => matches!(option, ["-o", "IdentitiesOnly=yes"] | ["-F", "/dev/null"]),
        }),
        (_, [name]) => key.starts_with("credential.") && is_plain(name, "-"),
        _ => false,
    }
}

fn is_plain(word: &str, signs: &str) -> bool {
    word.chars().all(|it| it.is_alphanumeric() || signs.contains(it))
}

/// The host and the path of `https://host/path.git` or `git@host:path.git`.
pub fn split_address(address: &str) -> (&str, &str) {
    let parts = match address.split_once("://") {
        Some((_, rest)) => rest.split_once('/'),
        None => address.split_once(':'),
    };
    let (host, path) = parts.unwrap_or_default();
    (host.rsplit('@').next().unwrap_or(host), path.trim_matches('/').trim_end_matches(".git"))
}

/// See "Git URLs" in git-push(1).
pub fn is_folder(address: &str) -> bool {
    address.split_once(':').is_none_or(|(before, _)| before == "file" || before.contains('/'))
}
