//! Values that follow a secret's name: in assignments, calls, flags, headers, queries and sentences.

use std::ops::Range;

use super::name::{Holds, holds};
use super::text::{is_one_of, is_word_byte, rest, run_end, skip_blanks, slice, strip_suffix_ignoring_case};
use super::value::{Value, is_live, is_random, is_reference};
use super::{Candidate, prose};

/// Names that mean a secret only in a URL's query.
const QUERY_NAMES: &[&str] =
    &["auth", "code", "jwt", "key", "pass", "pwd", "sig", "signature", "x-amz-signature"];
const SCHEMES: &[&str] = &["basic", "bearer", "bot", "token", "apikey", "negotiate"];
const QUOTES: [char; 2] = ['"', '\''];
const KEYWORDS: &[&str] = &["true", "false", "null", "none", "nil", "str", "string", "await", "new"];

pub(super) fn detect(text: &str, words: &[Range<usize>], found: &mut Vec<Candidate>) {
    let mut at = 0;
    for word in words {
        if word.start >= at
            && may_name_secret(slice(text, word.clone()))
            && let Some(candidate) = after_name(text, word.start, word.end)
        {
            at = candidate.range.end;
            found.push(candidate);
        }
    }
}

/// A quick test that nearly every word fails: each name of interest holds one of these.
fn may_name_secret(word: &str) -> bool {
    word.eq_ignore_ascii_case("pw")
        || word.as_bytes().array_windows().any(|letters: &[u8; 3]| {
            matches!(
                &letters.map(|letter| letter | 0x20),
                b"aut"
                    | b"bea"
                    | b"cod"
                    | b"coo"
                    | b"cre"
                    | b"jwt"
                    | b"key"
                    | b"pas"
                    | b"pat"
                    | b"pwd"
                    | b"sig"
                    | b"tok"
            )
        })
}

fn after_name(text: &str, start: usize, end: usize) -> Option<Candidate> {
    let name = slice(text, start..end);

    let before = slice(text, 0..start);
    // `aws::ApiKey` is a type.
    if before.ends_with("::") || is_in_arn(before) {
        return None;
    }
    if before.ends_with(['?', '&']) && rest(text, end).starts_with('=') {
        let holds = holds(name);
        (holds.is_some() || is_one_of(name, QUERY_NAMES)).then_some(())?;
        let candidate = literal(text, &Value::read(text, end + 1, b"&#;)>"), holds.unwrap_or(Holds::Token));
        return Some(Candidate { live: candidate.live && holds.is_some(), ..candidate });
    }
    if strip_suffix_ignoring_case(name, "authorization").is_some() {
        return authorization(text, value_start(text, end)?);
    }
    if is_one_of(name, &["cookie", "set-cookie"]) {
        return value_start(text, end).map(|start| cookies(text, start));
    }
    // Alone, these name a secret in a connection string or as a key with a quoted value.
    if is_one_of(name, &["auth", "pass", "pwd"])
        && let Some(value) = value_start(text, end)
        && (before.ends_with(';') || rest(text, value).starts_with(['"', '\'']))
        && !rest(text, value + 1).starts_with('/')
    {
        return assigned(text, value, Holds::Password, slice(text, end..value));
    }
    // A test runner's verdict, as in `--- PASS: TestName`.
    if name == "PASS" && rest(text, end).starts_with([':', ' ', '\t']) {
        return None;
    }
    if name.eq_ignore_ascii_case("pw") {
        return prose::value_after(text, end, Holds::Password);
    }
    if is_one_of(name, &["bearer", "key", "pwd", "pass", "pat"]) {
        return prose::value_after(text, end, Holds::Token)
            .filter(|_| !prose::is_plain_key(name, before, rest(text, end)));
    }
    let holds = holds(name)?;
    //  `${TOKEN:?unset}` and `/etc/passwd:ro` give no value.
    let is_mention = (before.ends_with("${") && !rest(text, end).starts_with(":-"))
        || (before.ends_with(['$', '/']) && !rest(text, end).starts_with('='));
    if is_mention {
        None
    } else if let Some(start) = value_start(text, end) {
        assigned(text, start + usize::from(before.ends_with("${")), holds, slice(text, end..start))
    } else if before.ends_with('<') && rest(text, end).starts_with('>') {
        let value = Value::read(text, end + 1, b"<");
        rest(text, value.range.end).starts_with("</").then(|| literal(text, &value, holds))
    } else if name.starts_with('-') || is_set_by_command(name, before) {
        let start = skip_blanks(text, end);
        let has_value = start > end && !rest(text, start).starts_with('-');
        has_value.then(|| literal(text, &Value::read(text, start, b";&|)<>"), holds))
    } else {
        let start = second_argument(text, before, end).or_else(|| value_field(text, end));
        // Two strings in a row may as well be two names, so only a live value counts.
        let paired = start.and_then(|start| assigned(text, start, holds, ",")).filter(|value| value.live);
        paired.or_else(|| prose::value_after(text, end, holds))
    }
}

/// In `arn:aws:secretsmanager:REGION:ACCOUNT:secret:NAME`, what follows is only a name.
fn is_in_arn(before: &str) -> bool {
    const LONGEST_START: usize = 96;
    let near = rest(before, before.floor_char_boundary(before.len().saturating_sub(LONGEST_START)));
    before.ends_with(':')
        && near.rsplit(char::is_whitespace).next().is_some_and(|word| word.contains("arn:aws"))
}

/// Where the value starts in `define('DB_PASSWORD', 'value')` or `setProperty("db.password", "value")`.
fn second_argument(text: &str, before: &str, name_end: usize) -> Option<usize> {
    let after = rest(text, name_end).strip_prefix(QUOTES)?.strip_prefix(',')?.trim_ascii_start();
    let before = before.trim_end_matches(|it| u8::try_from(it).is_ok_and(is_word_byte) || ".:".contains(it));
    let is_first = before.strip_suffix(QUOTES)?.trim_ascii_end().ends_with('(');
    (is_first && after.starts_with(QUOTES)).then(|| text.len() - after.len())
}

/// Where the value starts in `<add key="ApiKey" value="…"/>`, or after `name: API_KEY` in YAML or JSON.
fn value_field(text: &str, name_end: usize) -> Option<usize> {
    const FIELD: &str = "value";
    let start = run_end(text, name_end, |byte| byte.is_ascii_whitespace() || b"\"',".contains(&byte));
    let end = start + FIELD.len();
    slice(text, start..end).eq_ignore_ascii_case(FIELD).then(|| value_start(text, end))?
}

/// `aws configure set aws_secret_access_key VALUE`, `ENV API_KEY VALUE`, `ALTER ROLE … PASSWORD 'value'`.
fn is_set_by_command(name: &str, before: &str) -> bool {
    let is_identifier = name.contains('_') || !name.bytes().any(|byte| byte.is_ascii_lowercase());
    is_identifier
        && ["set ", "setx ", "setenv ", "ENV ", "WITH ", "/:"].iter().any(|verb| before.ends_with(verb))
}

/// Where the value starts, after `=`, `:`, `:=` or `=>` and whatever closes the name.
fn value_start(text: &str, name_end: usize) -> Option<usize> {
    let at = skip_blanks(text, run_end(text, name_end, |byte| b"\"']".contains(&byte)));
    let length = match rest(text, at).as_bytes() {
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b':', b'=', ..] | [b'=', b'>', ..] => 2,
        // After `NAME=`, a blank ends the value.
        [b'=', b' ', ..] if at == name_end => return None,
        [b'=' | b':', ..] => 1,
        _ => return None,
    };
    Some(skip_blanks(text, at + length))
}

fn assigned(text: &str, start: usize, holds: Holds, separator: &str) -> Option<Candidate> {
    // The quote in `grep "TOKEN=" file` closes a string.
    if matches!(rest(text, start).as_bytes(), [b'"' | b'\'', b' ' | b')' | b',' | b'\n', ..]) {
        return None;
    }
    let is_shell = separator == "=";
    let mut value = Value::read(text, start, if is_shell { b";|)" } else { b";,})" });
    if value.quote.is_none() {
        let word = slice(text, value.range.clone());
        value.range.end = start + word.trim_end_matches(',').len();
        let is_call = word.split_once(['(', '[']).is_some_and(|(callee, _)| is_path(callee));
        if is_call || is_one_of(word, KEYWORDS) || (word.contains('.') && is_path(word) && !is_shell) {
            return Some(Candidate::passing_over(value.range.end));
        }
    }
    Some(literal(text, &value, holds))
}

/// Whether `word` reads as code that names something: `getToken`, `process.env.TOKEN`.
fn is_path(word: &str) -> bool {
    !word.starts_with(|c: char| c.is_ascii_digit())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.:!&?".contains(&byte))
        && word.split('.').all(|part| !is_random(part) || holds(part).is_some())
}

fn literal(text: &str, value: &Value, holds: Holds) -> Candidate {
    if !value.is_literal(text) {
        return Candidate::passing_over(value.range.end);
    }
    let live = is_live(slice(text, value.range.clone()), holds);
    Candidate { kind: holds.kind(), range: value.range.clone(), live }
}

fn authorization(text: &str, start: usize) -> Option<Candidate> {
    let start = run_end(text, start, |byte| matches!(byte, b'"' | b'\''));
    let scheme_end = run_end(text, start, |byte| byte.is_ascii_alphabetic());
    let has_scheme = is_one_of(slice(text, start..scheme_end), SCHEMES);
    let start = if has_scheme { skip_blanks(text, scheme_end) } else { start };
    let value = Value::read(text, start, b",;)");
    // A quote here closes the header, as in `"Bearer " + token`.
    value.quote.is_none().then(|| literal(text, &value, Holds::Token))
}

fn cookies(text: &str, start: usize) -> Candidate {
    let start = run_end(text, start, |byte| matches!(byte, b'"' | b'\''));
    let end = run_end(text, start, |byte| !b"\"'\n\r\\".contains(&byte));
    let pairs = || slice(text, start..end).split(';').filter_map(|pair| pair.split_once('='));
    let has_literal = pairs().any(|(_, value)| !is_reference(value.trim()));
    let live = pairs()
        .any(|(name, value)| name.to_ascii_lowercase().contains("sess") && is_live(value, Holds::Token));
    let start = if has_literal { start } else { end };
    Candidate { kind: "session cookie", range: start..end, live }
}
