//! Text from feeds, programs and models.

/// At most `max` characters, and none that steers a terminal or turns the reading direction.
pub(crate) fn plain(text: &str, max: usize) -> String {
    let steers = |character: &char| {
        character.is_control() && !matches!(character, '\n' | '\t')
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut characters = text.trim().chars().filter(|character| !steers(character));
    let mut kept: String = characters.by_ref().take(max).collect();
    kept.extend(characters.next().map(|_| '…'));
    kept
}

/// As [`plain`], and on one line, so that it cannot pass for a heading of ours.
pub(crate) fn one_line(text: &str, max: usize) -> String {
    plain(&text.split_whitespace().collect::<Vec<_>>().join(" "), max)
}
