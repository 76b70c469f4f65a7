//! The text in Kimi's prompts and tool results.

use serde_json::Value;

use super::Kimi;
use crate::payload::Object;

const SHOWN_CHARACTERS: usize = 2000;

/// What a tool returned, or why it failed.
pub(super) fn of_tool(kimi: Kimi, payload: &Object) -> Option<String> {
    let text = match (kimi, payload.get("tool_output")) {
        (Kimi::Cli, Some(Value::String(repr))) => unescape_python(repr),
        (_, Some(output)) => text_of(output),
        (_, None) => text_of(payload.get("error")?),
    };
    (!text.is_empty()).then_some(text)
}

/// Kimi Code shows a hook only the start of a long result, and takes a replacement for all of it.
pub(super) fn as_replacement(shown: &str) -> String {
    if shown.encode_utf16().count() < SHOWN_CHARACTERS {
        return shown.to_owned();
    }
    let whole = shown.rsplit_once('\n').or_else(|| shown.rsplit_once(' ')).map_or("", |(start, _)| start);
    format!(
        "{whole}\n[The result is cut off here. Read the rest with a further call, or with a shell command.]"
    )
}

/// The words in a string, an error or a list of parts. Images are left out.
pub(super) fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            parts.iter().map(text_of).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
        }
        Value::Object(part) => {
            part.get("text").or_else(|| part.get("message")).map(text_of).unwrap_or_default()
        }
        _ => String::new(),
    }
}

/// Kimi CLI reports a result as `is_error=False output='hi\n' message='...'`, cut off anywhere.
/// Returns the strings in it, one per line. Text of any other shape is returned as it is.
fn unescape_python(repr: &str) -> String {
    if !repr.starts_with("is_error=") {
        return repr.to_owned();
    }
    let mut text = String::with_capacity(repr.len());
    let mut characters = repr.chars();
    while let Some(quote) = characters.find(|character| matches!(character, '\'' | '"')) {
        while let Some(character) = characters.next().filter(|&character| character != quote) {
            text.extend(if character == '\\' { escaped(&mut characters) } else { Some(character) });
        }
        text.push('\n');
    }
    text
}

fn escaped(characters: &mut impl Iterator<Item = char>) -> Option<char> {
    let digits = match characters.next()? {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        'x' => 2,
        'u' => 4,
        'U' => 8,
        itself => return Some(itself),
    };
    let code = characters.take(digits).try_fold(0, |code, digit| Some(code << 4 | digit.to_digit(16)?))?;
    char::from_u32(code)
}
