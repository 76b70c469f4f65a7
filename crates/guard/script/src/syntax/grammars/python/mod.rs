//! Lowers Python.

mod expressions;
mod statements;

use super::concrete::Concrete;
use crate::Cause;
use crate::syntax::Node;

pub(super) fn lower(it: Concrete<'_>) -> Node {
    if it.is_too_deep(0) {
        return it.unread(Cause::Nesting);
    }
    statements::statement(it)
        .or_else(|| expressions::expression(it))
        .unwrap_or_else(|| it.unread(Cause::construct(it.kind())))
}

/// `source` with spaces for its comment lines. At each of them the grammar scans all that follow, which
/// takes quadratic time. Such a line may also be part of a string, so one that could end it is kept.
pub(super) fn without_comment_lines(source: &str) -> String {
    let mut text = String::with_capacity(source.len());
    for line in source.split_inclusive('\n') {
        let is_comment = line.trim_start_matches([' ', '\t']).starts_with('#')
            && !text.ends_with("\\\n")
            && !["'''", "\"\"\"", "{", "}"].iter().any(|mark| line.contains(mark));
        if is_comment {
            text.extend(line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        } else {
            text.push_str(line);
        }
    }
    text
}

/// `source` with a line break for each `; ` before a compound statement, if it has any.
///
/// That is a common slip in one-liners. Python will reject it, but its meaning is plain, so nobody need be asked.
pub(super) fn with_clauses_on_own_lines(source: &str) -> Option<String> {
    let keywords =
        ["if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class", "async"];
    let mut parts = source.split("; ");
    let mut text = parts.next()?.to_owned();
    for part in parts {
        let word = part.split([' ', ':']).next().unwrap_or(part);
        text.extend([if keywords.contains(&word) { " \n" } else { "; " }, part]);
    }
    (text != source).then_some(text)
}
