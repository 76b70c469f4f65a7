//! Which files can be attached, and as what type.

use std::path::Path;

use kingsentry_files::terminal;
use kingsentry_messages::refusal as say;
use kingsentry_protocol::Attachment;

use crate::error::{Error, Result};

const MAX_NAME_BYTES: usize = 255;
const IMAGES: [&str; 5] = ["png", "jpg", "jpeg", "gif", "webp"];

/// The name without its folder, and without characters that would garble or disguise it.
pub(crate) fn file_name(name: &str) -> Result<String> {
    let clean = name.rsplit(['/', '\\']).next().unwrap_or_default().replace(terminal::steers, "");
    match clean.trim() {
        "" | "." | ".." => Err(Error::Invalid(say::nameless_attachment())),
        long if long.len() > MAX_NAME_BYTES => {
            Err(Error::Invalid(say::name_too_long(super::abridge(long, 40), MAX_NAME_BYTES)))
        }
        name => Ok(name.to_owned()),
    }
}

pub(crate) fn too_large(name: &str) -> Error {
    Error::TooLarge(say::attachment_too_large(name, Attachment::MAX_BYTES >> 20))
}

/// An image, a PDF or a ZIP file has to be what its name says. Under any other name, text is taken.
pub(crate) fn media_type(name: &str, content: &[u8]) -> Result<&'static str> {
    let extension = Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let (found, expected) = match extension.as_str() {
        // Pictures are often saved under another format's ending.
        image if IMAGES.contains(&image) => (image_type(content), say::an_image()),
        "pdf" => (content.starts_with(b"%PDF-").then_some("application/pdf"), say::a_pdf()),
        "zip" => (content.starts_with(b"PK").then_some("application/zip"), say::a_zip()),
        other => (is_text(content).then(|| text_type(other)), say::text()),
    };
    found.ok_or_else(|| Error::WrongType(say::wrong_type(name, &expected)))
}

pub(crate) fn is_binary_type(media_type: &str) -> bool {
    media_type.starts_with("image/") || matches!(media_type, "application/pdf" | "application/zip")
}

fn image_type(content: &[u8]) -> Option<&'static str> {
    match content {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

fn text_type(extension: &str) -> &'static str {
    match extension {
        "json" | "jsonl" | "ndjson" => "application/json",
        "xml" | "svg" => "application/xml",
        "html" | "htm" => "text/html",
        "xhtml" => "application/xhtml+xml",
        "css" => "text/css",
        "csv" => "text/csv",
        "tsv" => "text/tab-separated-values",
        "md" | "markdown" => "text/markdown",
        "js" | "jsx" | "mjs" | "cjs" => "text/javascript",
        "ts" | "tsx" => "text/typescript",
        _ => "text/plain",
    }
}

/// In any encoding. Only UTF-16, which starts with its mark, has zero bytes.
fn is_text(content: &[u8]) -> bool {
    matches!(content, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) || !content.contains(&0)
}
