//! Secrets given in a sentence: "my password is X", "the token for staging: X", "密码是X".

use super::Candidate;
use super::name::Holds;
use super::text::{run_end, slice, strip_suffix_ignoring_case};
use super::value::{Value, is_live};

/// How many bytes may lie between a name and its value.
const REACH: usize = 48;
const LONGEST_VALUE: usize = 256;
const LINKS: &[&str] = &[" is", " was", " to", " be", "'s", ":", "=", "：", "是", "为", "為", "成", "用"];
/// Words that introduce something else that looks random.
const IDENTIFIERS: &[&str] = &["commit", "id", "hash", "sha", "request", "version", "提交"];
/// What is made from a secret in order to be shown, as in "the key's fingerprint is".
#[rustfmt::skip]
const DERIVED: &[&str] = &[
    "checksum", "digest", "etag", "fingerprint", "integrity", "md5", "public half", "public key", "pubkey",
    "sha1", "sha256", "sha-256", "sha512", "thumbprint",
    "公钥", "公鑰", "指纹", "指紋", "校验和", "校验值", "哈希", "哈希值", "摘要",
];

const CHINESE_NAMES: &[(&str, Holds)] = &[
    ("密码", Holds::Password),
    ("密碼", Holds::Password),
    ("口令", Holds::Password),
    ("密钥", Holds::Token),
    ("秘钥", Holds::Token),
    ("密鑰", Holds::Token),
    ("金鑰", Holds::Token),
    ("私钥", Holds::Token),
    ("令牌", Holds::Token),
    ("權杖", Holds::Token),
    ("凭证", Holds::Token),
];

pub(super) fn detect_chinese(text: &str, found: &mut Vec<Candidate>) {
    if text.is_ascii() {
        return;
    }
    for &(name, holds) in CHINESE_NAMES.iter().filter(|(name, _)| text.contains(name)) {
        let ends = text.match_indices(name).map(|(start, _)| start + name.len());
        found.extend(ends.filter_map(|end| value_after(text, end, holds)));
    }
}

/// The live value that the rest of the sentence gives to a name.
pub(super) fn value_after(text: &str, name_end: usize, holds: Holds) -> Option<Candidate> {
    const SHORTEST_VALUE: usize = 8;
    let window = slice(text, name_end..text.floor_char_boundary(name_end + REACH + LONGEST_VALUE));
    let mut at = 0;
    loop {
        let start = run_end(window, at, |byte| !byte.is_ascii_graphic() || b"\"'`:=(,".contains(&byte));
        if start == 0 || start >= REACH.min(window.len()) {
            return None;
        }
        at = Value::read(window, start, b",;)").range.end.max(start + 1);
        let value = slice(window, start..at).trim_end_matches(['.', '?']);
        if value.len() >= SHORTEST_VALUE && is_given(slice(window, 0..start), value, holds) {
            let range = name_end + start..name_end + start + value.len();
            return Some(Candidate { kind: holds.kind(), range, live: true });
        }
    }
}

/// The less a value looks like a secret by itself, the more plainly the words before must give it.
fn is_given(gap: &str, value: &str, holds: Holds) -> bool {
    let lead = gap.trim_end_matches([' ', '\n', '"', '\'', '`', '“', '「']);
    let link = LINKS.iter().find_map(|link| lead.strip_suffix(link));
    let is_unmistakable = || {
        value.len() >= 24
            && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && value.contains(char::is_uppercase)
    };
    let is_one_clause = !lead.contains([',', '，']);
    // "for staging" says which password; "hashing" changes the subject.
    let keeps_subject = |words: &str| {
        matches!(
            words.split_whitespace().next(),
            None | Some("for" | "of" | "on" | "to" | "is" | "here" | "i" | "we")
        )
    };
    let is_said = match link {
        Some(words) => is_one_clause && (keeps_subject(words) || is_live(value, Holds::Token)),
        None => lead.is_empty() && !gap.contains('\n'),
    };
    let subject = link.unwrap_or(lead).trim_ascii_end();
    (is_said || is_unmistakable())
        && !lead.contains(['\n', '(', '。', '？'])
        && !lead.contains(". ")
        && is_live(value, holds)
        && !lead.split([' ', ':']).any(|word| IDENTIFIERS.contains(&word))
        && !DERIVED.iter().any(|name| strip_suffix_ignoring_case(subject, name).is_some())
}

/// A bare "key" is a secret only where a sentence says whose it is: "my key is", "the API key:".
pub(super) fn is_plain_key(name: &str, before: &str, after: &str) -> bool {
    let owners = ["api", "access", "secret", "private", "my", "our", "prod", "production", "live", "license"];
    let before = before.trim_end_matches(' ');
    let is_owned = owners.iter().any(|owner| strip_suffix_ignoring_case(before, owner).is_some());
    let is_spoken = after.starts_with(" is ") || after.trim_start().starts_with(['是', '为', '：']);
    let is_public = ["public", "publishable", "cache", "primary", "idempotency", "缓存", "幂等"]
        .iter()
        .any(|owner| strip_suffix_ignoring_case(before, owner).is_some());
    name.eq_ignore_ascii_case("key") && (is_public || !(is_owned || is_spoken))
}
