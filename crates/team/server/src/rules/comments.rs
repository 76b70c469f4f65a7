//! Makes one message of a person's comments on a diff.

use kingsentry_protocol::Obstacle;

use super::abridge;
use crate::api::{LineComment, SendComments};

const QUOTED_CHARACTERS: usize = 200;

/// Empty if there is nothing to say.
pub(crate) fn message(call: &SendComments) -> String {
    let mut comments: Vec<_> =
        call.comments.iter().filter(|comment| !comment.text.trim().is_empty()).collect();
    comments.sort_by_key(|comment| (&comment.path, comment.line));
    let introduction =
        (!comments.is_empty()).then(|| "Please address these comments on your changes.".to_owned());
    let request = call.resolve.as_ref().and_then(Obstacle::request);
    let note = Some(call.note.trim().to_owned()).filter(|note| !note.is_empty());
    let parts =
        [note, request, introduction].into_iter().flatten().chain(comments.into_iter().map(paragraph));
    parts.collect::<Vec<_>>().join("\n\n")
}

fn paragraph(LineComment { path, line, is_removed, code, text }: &LineComment) -> String {
    let place = if *is_removed { format!("{path}, removed line {line}") } else { format!("{path}:{line}") };
    let code = code.as_deref().map(|code| abridge(code, QUOTED_CHARACTERS)).filter(|code| !code.is_empty());
    format!("{place}\n{}{}", code.map(|code| format!("> {code}\n")).unwrap_or_default(), text.trim())
}
