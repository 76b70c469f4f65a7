//! Lines and offsets in a config file's text.

use std::ops::Range;

pub(crate) const BOM: &str = "\u{feff}";
/// Tells a TOML file that set-up made from one that was there, empty.
pub(crate) const CREATED_NOTE: &str = "# Created by `clawsentry init`.\n";

/// As the file's first line ends.
pub(crate) fn newline_of(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

pub(crate) fn is_unterminated(text: &str) -> bool {
    !text.trim_start_matches(BOM).is_empty() && !text.ends_with('\n')
}

pub(crate) fn strip_line_end(text: &str) -> Option<&str> {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n'))
}

pub(crate) fn next_line(text: &str) -> &str {
    text.split_once('\n').map_or("", |(_, next)| next)
}

pub(crate) fn before(text: &str, offset: usize) -> &str {
    text.get(..offset).unwrap_or(text)
}

pub(crate) fn after(text: &str, offset: usize) -> &str {
    text.get(offset..).unwrap_or_default()
}

pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    before(text, offset).matches('\n').count() + 1
}

/// The whole lines that `span` touches, with one blank line before them.
pub(crate) fn block_around(text: &str, span: &Range<usize>) -> Range<usize> {
    let above = before(text, span.start).trim_end_matches([' ', '\t']);
    let without_blank = strip_line_end(above).filter(|rest| !is_unterminated(rest));
    without_blank.unwrap_or(above).len()..text.len() - next_line(after(text, span.end)).len()
}

/// `text` with each span replaced. The spans are in order.
pub(crate) fn spliced(text: &str, edits: &[(Range<usize>, impl AsRef<str>)]) -> String {
    let mut edited = String::with_capacity(text.len());
    let mut kept_from = 0;
    for (span, replacement) in edits {
        edited.extend([text.get(kept_from..span.start).unwrap_or_default(), replacement.as_ref()]);
        kept_from = span.end;
    }
    edited + after(text, kept_from)
}

/// What is left of a TOML file once our entries are out. `None` if it was made only for them.
pub(crate) fn unless_created(rest: String) -> Option<String> {
    match rest.strip_prefix(CREATED_NOTE) {
        Some("") => None,
        Some(theirs) => Some(theirs.to_owned()),
        None => Some(rest),
    }
}
