//! Search terms. Scripts without spaces are indexed by each character and each pair of neighbours.

use std::collections::BTreeSet;

use kingsentry_messages::refusal as say;
use kingsentry_protocol::Message;

use super::abridge;
use crate::error::{Error, Result, limit};

const MAX_QUERY_BYTES: usize = 500;
/// Longer words are told apart by their start.
const MAX_TERM_CHARACTERS: usize = 40;
/// A word with more capitals inside it than this is a hash or an encoding, not a name.
const MAX_NAME_PARTS: usize = 8;
const EXCERPT_LEAD: usize = 40;
const EXCERPT_CHARACTERS: usize = 240;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Match {
    All,
    /// At least half of the terms.
    Most,
}

#[derive(Debug)]
pub(crate) struct Query {
    phrase: String,
    terms: BTreeSet<String>,
}

impl Query {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        limit(say::query(), text, MAX_QUERY_BYTES)?;
        let terms = split(text, false);
        if terms.is_empty() {
            return Err(Error::Invalid(say::blank_query()));
        }
        Ok(Self { phrase: fold(text.trim()).into_iter().collect(), terms })
    }

    pub(crate) fn terms(&self) -> &BTreeSet<String> {
        &self.terms
    }

    /// Higher is better: first the query as it was typed, and then more of its terms. `None` with
    /// fewer than half of them.
    pub(crate) fn score(&self, message: &Message) -> Option<(bool, usize)> {
        let text: String = fold(&searchable(message)).into_iter().collect();
        let found = self.terms.iter().filter(|term| text.contains(*term)).count();
        (found * 2 >= self.terms.len()).then(|| (text.contains(&self.phrase), found))
    }

    pub(crate) fn matches_title(&self, title: &str) -> bool {
        let own = of_text(title);
        let has = |term: &String| {
            own.iter().any(|own| own == term || matches_as_prefix(term) && own.starts_with(term))
        };
        self.terms.iter().all(has)
    }

    pub(crate) fn excerpt(&self, message: &Message) -> String {
        let text = searchable(message);
        let folded: String = fold(&text).into_iter().collect();
        let first = folded
            .find(&self.phrase)
            .or_else(|| self.terms.iter().filter_map(|term| folded.find(term)).min());
        let skipped = folded.split_at(first.unwrap_or(0)).0.chars().count().saturating_sub(EXCERPT_LEAD);
        let excerpt = abridge(&text.chars().skip(skipped).collect::<String>(), EXCERPT_CHARACTERS);
        if skipped > 0 { format!("…{excerpt}") } else { excerpt }
    }
}

pub(crate) fn of_message(message: &Message) -> BTreeSet<String> {
    of_text(&searchable(message))
}

fn of_text(text: &str) -> BTreeSet<String> {
    let mut terms = split(text, true);
    terms.extend(text.split(|character: char| !character.is_ascii_alphanumeric()).flat_map(name_endings));
    terms
}

/// `totalprice` and `price` for `calculateTotalPrice`, and `request` for `XMLRequest`.
fn name_endings(word: &str) -> Vec<String> {
    let letters = word.as_bytes();
    let starts_part = |at: &usize| match letters.get(at - 1..) {
        Some([before, letter, rest @ ..]) if letter.is_ascii_uppercase() => {
            !before.is_ascii_uppercase() || rest.first().is_some_and(u8::is_ascii_lowercase)
        }
        _ => false,
    };
    let starts: Vec<_> = (1..letters.len()).filter(starts_part).take(MAX_NAME_PARTS + 1).collect();
    let ending = |at: &usize| {
        word.split_at(*at).1.chars().take(MAX_TERM_CHARACTERS).collect::<String>().to_lowercase()
    };
    if starts.len() > MAX_NAME_PARTS { Vec::new() } else { starts.iter().map(ending).collect() }
}

/// So that `migrat` finds `migration`. A letter or two would match too much.
pub(crate) fn matches_as_prefix(term: &str) -> bool {
    term.chars().count() > 2
}

fn searchable(message: &Message) -> String {
    message.attachments.iter().fold(message.text.clone(), |text, attachment| text + "\n" + &attachment.name)
}

/// A query needs single characters only where it has no pair.
fn split(text: &str, every_character: bool) -> BTreeSet<String> {
    let mut terms = BTreeSet::new();
    let characters = fold(text);
    for word in characters.split(|character| !character.is_alphanumeric()) {
        for run in word.chunk_by(|left, right| is_unspaced(*left) == is_unspaced(*right)) {
            if run.first().copied().is_some_and(is_unspaced) {
                terms.extend(run.windows(2).map(String::from_iter));
                terms.extend(run.iter().filter(|_| every_character || run.len() == 1).map(char::to_string));
            } else {
                terms.insert(run.iter().take(MAX_TERM_CHARACTERS).collect());
            }
        }
    }
    terms
}

/// Lower case, with the full-width letters of an input method as ASCII. One character stays one.
pub(crate) fn fold(text: &str) -> Vec<char> {
    let narrow = |character| match character {
        '！'..='～' => char::from_u32(u32::from(character) - 0xFEE0).unwrap_or(character),
        _ => character,
    };
    text.chars().map(narrow).map(|character| character.to_lowercase().next().unwrap_or(character)).collect()
}

/// Thai, kana, Han and Hangul.
fn is_unspaced(character: char) -> bool {
    matches!(
        u32::from(character),
        0x0E00..=0x0E7F | 0x3040..=0x9FFF | 0xAC00..=0xD7AF | 0xF900..=0xFAFF | 0x2_0000..=0x3_FFFF
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chinese_is_split_into_pairs_and_other_text_into_words() {
        let terms = |text| Vec::from_iter(Query::parse(text).unwrap().terms);

        assert_eq!(terms("用ＳＱＬite迁移库"), ["sqlite", "用", "移库", "迁移"]);
        assert_eq!(terms("\"a\" OR 'b':*"), ["a", "b", "or"]);
    }
}
