//! Private keys in PEM, OpenSSH and PGP armour, whole or cut short at either end.

use super::Candidate;
use super::text::{rest, run_end, slice};
use super::value::is_random;

const KIND: &str = "private key";
pub(super) const LABEL: &str = "PRIVATE KEY";
/// Shorter than any line of a key but its last, and longer than a word.
const KEY_LINE: usize = 32;

pub(super) fn detect(text: &str, found: &mut Vec<Candidate>) {
    // This is far quicker than setting up the search below.
    if !text.contains(LABEL) {
        return;
    }
    let mut covered = 0;
    for (label, _) in text.match_indices(LABEL) {
        if label < covered {
            continue;
        }
        let before =
            slice(text, covered..label).trim_end_matches(|c: char| c.is_ascii_uppercase() || c == ' ');
        let opening = rest(text, covered + before.len()).trim_start();
        let after = rest(text, label + LABEL.len());
        let label_end = text.len() - after.strip_prefix(" BLOCK").unwrap_or(after).len();
        let dashes_end = run_end(text, label_end, |byte| byte == b'-');
        // An escaped key is read once it has been unescaped.
        let is_escaped = rest(text, dashes_end).starts_with("\\n");
        let body = if !before.ends_with("--") || dashes_end == label_end || is_escaped {
            None
        } else if opening.starts_with("BEGIN") {
            Some(dashes_end..dashes_end + body_length(rest(text, dashes_end)))
        } else {
            let body = before.trim_end_matches('-');
            Some(covered + body.len() - tail_length(body)..covered + body.len())
        };
        covered = dashes_end;
        if let Some(body) = body {
            covered = covered.max(body.end);
            let key = slice(text, body.clone());
            let start = body.end - key.trim_start().len();
            let live = key.split(|c| !is_base64(c)).any(|line| line.len() >= KEY_LINE && is_random(line));
            found.push(Candidate { kind: KIND, range: start..start + key.trim().len(), live });
        }
    }
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=')
}

/// How far the key goes: to its last full line and the short one after, across headers and quoting.
fn body_length(text: &str) -> usize {
    const LONGEST_HEADERS: usize = 160;
    let (mut end, mut at, mut after_full_line) = (0, 0, false);
    while at < text.len() && at - end < LONGEST_HEADERS && !rest(text, at).starts_with("--") {
        let line_end = run_end(text, at, |byte| is_base64(byte.into()));
        if line_end == at {
            at = text.ceil_char_boundary(at + 1);
            continue;
        }
        let is_full = line_end - at >= KEY_LINE;
        let is_first = end == 0 && rest(text, line_end).trim_start_matches(['.', '\'', '"']).is_empty();
        if is_full || after_full_line || is_first {
            end = line_end;
        }
        (at, after_full_line) = (line_end, is_full);
    }
    end
}

/// How much of the text before a closing line is key, when the opening line is missing.
fn tail_length(text: &str) -> usize {
    let is_key_line = |line: &str| line.trim().chars().all(is_base64);
    let lines = text.split_inclusive('\n').rev().enumerate();
    lines
        .take_while(|&(index, line)| is_key_line(line) && (index < 2 || line.len() >= KEY_LINE))
        .map(|(_, line)| line.len())
        .sum()
}
