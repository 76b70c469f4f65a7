//! Passwords in URLs, and webhook addresses whose path is their secret.

use super::Candidate;
use super::text::{is_word_byte, rest, run_end, slice};
use super::value::{is_chosen_password, is_placeholder, is_random, is_reference};

const LONGEST_HOST: usize = 64;
const LONGEST_ADDRESSES: usize = 1024;

const WEBHOOKS: &[(&str, &str)] = &[
    ("Discord webhook", "discord.com/api/webhooks/"),
    ("Discord webhook", "discordapp.com/api/webhooks/"),
    ("Feishu webhook", "open.feishu.cn/open-apis/bot/v2/hook/"),
    ("Feishu webhook", "open.larksuite.com/open-apis/bot/v2/hook/"),
    ("Slack webhook", "hooks.slack.com/"),
    ("WeCom webhook", "qyapi.weixin.qq.com/cgi-bin/webhook/send?key="),
    ("Zapier webhook", "hooks.zapier.com/hooks/catch/"),
];

pub(super) fn detect(text: &str, found: &mut Vec<Candidate>) {
    for (colon, _) in text.match_indices(':') {
        if rest(text, colon).starts_with("://") {
            let start = colon + "://".len();
            found.extend(
                notify_url(text, colon).or_else(|| webhook(text, start)).or_else(|| user_info(text, start)),
            );
        }
    }
    // Go's MySQL driver has no scheme: `user:password@tcp(host)/db`.
    if text.contains("@tcp(") {
        found.extend(text.match_indices("@tcp(").filter_map(|(at, _)| {
            let login =
                slice(text, 0..at).rsplit(|c: char| !is_url_char(c) || matches!(c, '@' | '=')).next()?;
            user_info(slice(text, 0..text.floor_char_boundary(at + LONGEST_HOST)), at - login.len())
        }));
    }
}

/// The addresses in one of our own variables, as a shell's start-up file sets it. Any of them is a secret.
fn notify_url(text: &str, colon: usize) -> Option<Candidate> {
    let before = slice(text, 0..colon);
    let before = before.strip_suffix("https").or_else(|| before.strip_suffix("http"))?;
    let name = before.trim_end_matches(['"', '\'', '=', ':', ' ']);
    (name.ends_with("CS_NOTIFY_URL") || name.ends_with("KING_AI_NOTIFY_URL")).then_some(())?;
    let (start, is_quoted) = (colon + "://".len(), before.ends_with(['"', '\'']));
    let near = slice(text, 0..text.floor_char_boundary(start + LONGEST_ADDRESSES));
    let range = start..run_end(near, start, |byte| is_url_char(byte.into()) || (is_quoted && byte == b' '));
    let live = !is_placeholder(slice(text, range.clone()));
    Some(Candidate { kind: "notification address", range, live })
}

fn webhook(text: &str, start: usize) -> Option<Candidate> {
    let (kind, address) = WEBHOOKS.iter().find(|(_, address)| rest(text, start).starts_with(address))?;
    let start = start + address.len();
    let range = start..run_end(text, start, |byte| is_word_byte(byte) || byte == b'/');
    let live = slice(text, range.clone()).split('/').any(|part| part.len() >= 20 && is_random(part));
    Some(Candidate { kind, range, live })
}

fn is_url_char(c: char) -> bool {
    c.is_ascii_graphic() && !matches!(c, '"' | '\'' | '`' | '\\')
}

fn user_info(text: &str, start: usize) -> Option<Candidate> {
    let authority_end = |from| run_end(text, from, |byte| is_url_char(byte.into()) && byte != b'/');
    let mut authority = slice(text, start..authority_end(start));
    // A generated password may hold one raw slash. After a host and port, a slash starts the path.
    let has_open_password = !authority.contains('@')
        && authority.split_once(':').is_some_and(|(_, port)| port.contains(|c: char| c.is_ascii_uppercase()));
    if has_open_password && rest(text, start + authority.len()).starts_with('/') {
        authority = slice(text, start..authority_end(start + authority.len() + 1));
    }
    let (login, host) = authority.rsplit_once('@')?;
    let Some((user, password)) = login.split_once(':') else {
        let is_token = login.len() >= 20 && is_random(login);
        // A Sentry address carries a public key there.
        let live = !host.contains("sentry");
        return is_token.then(|| Candidate {
            kind: "token in a URL",
            range: start..start + login.len(),
            live,
        });
    };
    if is_reference(password) || user.contains('?') {
        return None;
    }
    let is_local = ["localhost", "127.", "0.0.0.0", "[::1]"].iter().any(|local| host.starts_with(local))
        || !host.trim_end_matches('.').contains('.');
    // `a:1,b:2@host` lists several hosts or logins.
    let is_list = password.contains(',') && password.contains([':', '%']) && !is_random(password);
    let live =
        password != user && is_chosen_password(password) && !is_list && (!is_local || is_random(password));
    Some(Candidate { kind: "password in a URL", range: start + user.len() + 1..start + login.len(), live })
}
