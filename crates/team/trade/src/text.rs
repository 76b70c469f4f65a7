//! Text from feeds, programs and models.

use kingsentry_files::terminal::steers_beyond_layout;

/// At most `max` characters, and none that steers a terminal or turns the reading direction.
pub(crate) fn plain(text: &str, max: usize) -> String {
    let mut characters = text.trim().chars().filter(|character| !steers_beyond_layout(*character));
    let mut kept: String = characters.by_ref().take(max).collect();
    kept.extend(characters.next().map(|_| '…'));
    kept
}

/// As [`plain`], and on one line, so that it cannot pass for a heading of ours.
pub(crate) fn one_line(text: &str, max: usize) -> String {
    plain(&text.split_whitespace().collect::<Vec<_>>().join(" "), max)
}
