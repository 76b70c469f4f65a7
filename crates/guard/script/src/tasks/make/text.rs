//! Make's lines, comments and patterns.

/// What `%` stands for when `pattern` matches `word`.
pub(super) fn stem<'a>(pattern: &str, word: &'a str) -> Option<&'a str> {
    match pattern.split_once('%') {
        Some((before, after)) => word.strip_prefix(before)?.strip_suffix(after),
        None => (pattern == word).then_some(""),
    }
}

/// Lines, where a backslash keeps the next line with it.
pub(super) fn logical_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut previous = ' ';
    text.split(move |character| std::mem::replace(&mut previous, character) != '\\' && character == '\n')
}

pub(super) fn without_comment(line: &str) -> &str {
    split_outside_references(line, b'#')
        .map_or(line, |(code, _)| if code.ends_with('\\') { line } else { code })
}

/// Splits at the first `separator` that is not inside brackets.
pub(super) fn split_outside_references(text: &str, separator: u8) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    let at = text.bytes().position(|byte| {
        let is_found = byte == separator && depth == 0;
        depth = (depth + usize::from(matches!(byte, b'(' | b'{')))
            .saturating_sub(usize::from(matches!(byte, b')' | b'}')));
        is_found
    })?;
    text.get(..at).zip(text.get(at + 1..))
}
