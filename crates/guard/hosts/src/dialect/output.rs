//! The text that a tool's result brings to the model.

use serde_json::Value;

/// Where built-in tools repeat their arguments or their result, or say what only the person sees.
#[rustfmt::skip]
const ECHOES: &[&str] = &[
    "absolute_path", "bashEditDiff", "command", "content_concise", "current_dir", "description", "filePath",
    "output_file", "prompt", "raw_output", "returnDisplay",
];
const MEDIA: [&str; 3] = ["base64", "blob", "inlineData"];

/// Every string in `result`, one per line. Images and the like are left out.
pub(super) fn text_of(result: &Value, is_built_in: bool) -> String {
    let mut lines = Vec::new();
    gather(result, if is_built_in { ECHOES } else { &[] }, &mut lines);
    lines.join("\n")
}

fn gather<'a>(value: &'a Value, echoes: &[&str], lines: &mut Vec<&'a str>) {
    match value {
        Value::String(text) if !text.is_empty() && !is_encoded_image(text) => lines.push(text),
        Value::Array(items) => items.iter().for_each(|item| gather(item, echoes, lines)),
        Value::Object(members) => {
            let is_media = members.get("type").is_some_and(|kind| kind == "image" || kind == "audio");
            let is_text = |key: &str| key != "type" && !MEDIA.contains(&key) && !echoes.contains(&key);
            for (_, member) in members.iter().filter(|(key, _)| !is_media && is_text(key)) {
                gather(member, echoes, lines);
            }
        }
        _ => {}
    }
}

fn is_encoded_image(text: &str) -> bool {
    text.starts_with("data:image/") && !text.trim_end().contains(char::is_whitespace)
}
