//! The text that a tool's result brings to the model.

use serde_json::Value;

use crate::payload::Object;

/// Where built-in tools repeat their arguments or their result, or say what only the person sees.
#[rustfmt::skip]
const ECHOES: &[&str] = &[
    "absolute_path", "bashEditDiff", "command", "content_concise", "current_dir", "description", "filePath",
    "output_file", "prompt", "raw_output", "returnDisplay",
];
const MEDIA: [&str; 3] = ["base64", "blob", "inlineData"];

/// Every string in `result`, one per line. Images and the like are left out.
pub(crate) fn text_of(result: &Value, is_built_in: bool) -> String {
    let mut lines = Vec::new();
    gather(result, if is_built_in { ECHOES } else { &[] }, &mut lines);
    lines.join("\n")
}

fn gather<'a>(value: &'a Value, echoes: &[&str], lines: &mut Vec<&'a str>) {
    match value {
        Value::String(text) if !text.is_empty() && !is_encoded_image(text) => lines.push(text),
        Value::Array(items) => items.iter().for_each(|item| gather(item, echoes, lines)),
        Value::Object(members) => {
            let is_media = is_media(members);
            let is_text = |key: &str| key != "type" && !MEDIA.contains(&key) && !echoes.contains(&key);
            for (_, member) in members.iter().filter(|(key, _)| !is_media && is_text(key)) {
                gather(member, echoes, lines);
            }
        }
        _ => {}
    }
}

/// Replaces each text in `value` for which `edit` has another. Images and the like stay as they are.
pub fn edit_texts(value: &mut Value, edit: &mut impl FnMut(&str) -> Option<String>) {
    match value {
        Value::String(text) if !is_encoded_image(text) => {
            if let Some(edited) = edit(text) {
                *text = edited;
            }
        }
        // Grok gives a program's output as a list of bytes.
        Value::Array(items) => match items.iter().map(as_byte).collect::<Option<Vec<_>>>() {
            Some(bytes) => {
                if let Some(edited) = edit(&String::from_utf8_lossy(&bytes)) {
                    *items = edited.bytes().map(Value::from).collect();
                }
            }
            None => items.iter_mut().for_each(|item| edit_texts(item, edit)),
        },
        Value::Object(members) if !is_media(members) => {
            for (_, member) in members.iter_mut().filter(|(key, _)| !MEDIA.contains(&key.as_str())) {
                edit_texts(member, edit);
            }
        }
        _ => {}
    }
}

fn as_byte(item: &Value) -> Option<u8> {
    item.as_u64()?.try_into().ok()
}

fn is_media(part: &Object) -> bool {
    part.get("type").is_some_and(|kind| kind == "image" || kind == "audio")
}

fn is_encoded_image(text: &str) -> bool {
    text.starts_with("data:image/") && !text.trim_end().contains(char::is_whitespace)
}
