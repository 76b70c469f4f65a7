//! The team's rules. Nothing here does I/O or reads the clock.

pub(crate) mod backoff;
pub(crate) mod board;
pub(crate) mod coach;
pub(crate) mod comments;
pub(crate) mod conversation;
pub(crate) mod gate;
pub(crate) mod lease;
pub(crate) mod media;
pub(crate) mod mentions;
pub(crate) mod schedule;
pub(crate) mod starters;
pub(crate) mod terms;

/// The start of `text` on one line, with an ellipsis if there is more.
pub(crate) fn abridge(text: &str, most: usize) -> String {
    let mut characters = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let start: String = characters.by_ref().take(most).collect();
    if characters.next().is_some() { start + "…" } else { start }
}
