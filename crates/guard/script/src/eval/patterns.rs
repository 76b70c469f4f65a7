//! The simple patterns that scripts pick files with. Anything richer has no known answer.

const MAX_REGEX: usize = 80;

/// Knows literal text, anchors and one group of alternatives: `\.(log|tmp)$`.
pub(super) fn matches_regex(pattern: &str, text: &str) -> Option<bool> {
    if pattern.len() > MAX_REGEX {
        return None;
    }
    let (before, choices, after) = match pattern.split_once('(') {
        Some((before, rest)) => {
            let (choices, after) = rest.strip_prefix("?:").unwrap_or(rest).split_once(')')?;
            (before, choices, after)
        }
        None => ("", pattern, ""),
    };
    let answers = choices.split('|').map(|choice| matches_literal(&[before, choice, after].concat(), text));
    super::operators::any(answers)
}

fn matches_literal(pattern: &str, text: &str) -> Option<bool> {
    let (at_start, pattern) = pattern.strip_prefix('^').map_or((false, pattern), |rest| (true, rest));
    let pattern_end = pattern.strip_suffix('$').or_else(|| pattern.strip_suffix("\\z"));
    let mut characters = pattern_end.unwrap_or(pattern).trim_start_matches(".*").chars();
    let at_start = at_start && !pattern.starts_with(".*");
    let mut literal = String::new();
    while let Some(character) = characters.next() {
        literal.push(match character {
            '\\' => characters.next().filter(char::is_ascii_punctuation)?,
            _ if ".*+?[](){}|^$".contains(character) => return None,
            _ => character,
        });
    }
    let line = text.trim_end_matches('\n');
    Some(match (at_start, pattern_end.is_some()) {
        (true, true) => line == literal,
        (true, false) => line.starts_with(&literal),
        (false, true) => line.ends_with(&literal),
        (false, false) => text.contains(&literal),
    })
}

/// Knows `*`, as `fnmatch` means it.
pub(crate) fn matches_wildcard(pattern: &str, text: &str) -> Option<bool> {
    if pattern.contains(['?', '[']) {
        return None;
    }
    let Some((first, rest)) = pattern.split_once('*') else { return Some(pattern == text) };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    let found =
        inside.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1)));
    Some(found.is_some())
}
