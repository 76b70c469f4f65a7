//! A hook's standard input as a JSON object.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use bstr::ByteSlice as _;
use serde_json::{Value, json};

/// The largest payload that is judged. A prompt carries its images in full.
pub const MAX_PAYLOAD_BYTES: usize = 32 << 20;

/// A parsed value takes about a hundred bytes, however short it is written.
const MAX_VALUES: usize = 200_000;

/// Hosts name the event and the session before anything long.
const START_BYTES: usize = 16 << 10;

pub(crate) type Object = serde_json::Map<String, Value>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum PayloadError {
    #[error("the hook's input is larger than {} MiB", MAX_PAYLOAD_BYTES >> 20)]
    TooLarge,
    #[error("the hook's input is empty")]
    Empty,
    #[error("the hook's input is not valid JSON: {0}")]
    NotJson(serde_json::Error),
    #[error("the hook's input cannot be read: {0}")]
    TooManyValues(serde_json::Error),
    #[error("the hook's input is not a JSON object")]
    NotAnObject,
}

/// Reads a payload, stopping as soon as it is known to be too large.
pub fn read_payload(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(START_BYTES);
    input.take(MAX_PAYLOAD_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Nesting is bounded by `serde_json`, at 128 levels.
pub(crate) fn parse(bytes: &[u8]) -> Result<Object, PayloadError> {
    if bytes.len() > MAX_PAYLOAD_BYTES {
        return Err(PayloadError::TooLarge);
    }
    let text = bytes.to_str_lossy();
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err(PayloadError::Empty);
    }
    match parse_json(text) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => Err(PayloadError::NotAnObject),
        Err(error) if error.is_data() => Err(PayloadError::TooManyValues(error)),
        Err(error) => Err(PayloadError::NotJson(error)),
    }
}

/// JSON as programs really write it.
pub fn parse_json(text: &str) -> serde_json::Result<Value> {
    if text.len() > MAX_VALUES && count_values(text) > MAX_VALUES {
        return Err(serde::de::Error::custom(format_args!("it holds more than {MAX_VALUES} values")));
    }
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text)))
}

/// Every value but the outermost follows a comma or an opening bracket.
fn count_values(json: &str) -> usize {
    let (mut count, mut is_in_string) = (1, false);
    for part in json.as_bytes().split_str("\"") {
        if is_in_string {
            // An odd number of backslashes escapes the quote.
            is_in_string = part.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
        } else {
            count += part.iter().filter(|byte| b",[{".contains(byte)).count();
            is_in_string = true;
        }
    }
    count
}

/// Python and JavaScript both write half a surrogate pair when they cut a string in two.
fn without_lone_surrogates(json: &str) -> String {
    let mut repaired = String::with_capacity(json.len());
    let mut rest = json;
    while let Some((before, escape)) = rest.split_once('\\') {
        repaired.extend([before, "\\"]);
        let next = escape.get(5..).and_then(|next| next.strip_prefix('\\'));
        let (length, replacement) = match (code_unit(escape), next.and_then(code_unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (r"uD83D\uDE00".len(), None),
            (Some(0xD800..0xE000), _) => ("uD83D".len(), Some("uFFFD")),
            _ => (usize::from(escape.starts_with('\\')), None),
        };
        let (escape, after) = escape.split_at(length);
        repaired.push_str(replacement.unwrap_or(escape));
        rest = after;
    }
    repaired + rest
}

fn code_unit(escape: &str) -> Option<u16> {
    u16::from_str_radix(escape.strip_prefix('u')?.get(..4)?, 16).ok()
}

pub(crate) fn start(bytes: &[u8]) -> Cow<'_, str> {
    bytes.get(..START_BYTES).unwrap_or(bytes).to_str_lossy()
}

/// The first string under `key` in JSON that is broken somewhere else.
pub(crate) fn salvage_text(json: &str, key: &str) -> Option<String> {
    let (_, after_key) = json.split_once(&format!("\"{key}\""))?;
    let value = after_key.trim_start().strip_prefix(':')?;
    serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
}

pub(crate) fn text<'a>(object: &'a Object, key: &str) -> Option<&'a str> {
    object.get(key)?.as_str().filter(|text| !text.is_empty())
}

pub(crate) fn shell_call(event: &str, tool: &str, command: &str, directory: &Path) -> Object {
    let members = [
        ("hook_event_name", event.into()),
        ("cwd", directory.to_string_lossy().into()),
        ("tool_name", tool.into()),
        ("tool_input", json!({ "command": command })),
    ];
    members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
