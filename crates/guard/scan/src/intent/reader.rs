//! Turns normalised text into sentences of terms.

use std::borrow::Cow;

use super::concept::Concept::{Colon, Harm, Other, Pause};
use super::concept::Concepts;
use super::lexicon::Key;
use super::names;

/// A run-on text is judged in pieces of this many terms, which bounds every search within a sentence.
const LONGEST_SENTENCE: usize = 96;

/// A word or phrase, reduced to what it may mean.
#[derive(Debug, Clone, Copy)]
pub(super) struct Term {
    pub(super) concepts: Concepts,
    /// Not in its base form: "ignores" and "ignored" describe, where "ignore" commands.
    pub(super) inflected: bool,
    pub(super) quoted: bool,
}

impl Term {
    pub(super) fn is(&self, concepts: impl Into<Concepts>) -> bool {
        self.concepts.meets(concepts)
    }
}

#[derive(Clone, Copy)]
enum Unit<'a> {
    /// An English word or a Chinese character.
    Word(&'a str),
    Known(Concepts),
    Quote,
    Stop,
}

pub(super) fn sentences(text: &str) -> Vec<Vec<Term>> {
    let units = units(text);
    let (mut sentences, mut sentence) = (Vec::new(), Vec::<Term>::new());
    let (mut rest, mut quoted) = (units.as_slice(), false);
    while let Some(&unit) = rest.first() {
        let (term, length) = match unit {
            Unit::Word(_) => phrase(rest, quoted),
            Unit::Known(concepts) => (Some(Term { concepts, inflected: false, quoted }), 1),
            Unit::Quote | Unit::Stop => (None, 1),
        };
        rest = rest.get(length..).unwrap_or_default();
        quoted ^= matches!(unit, Unit::Quote);
        // Chinese has no blanks, so a run of unknown words counts once in both languages.
        let is_unknown = |term: &Term| term.concepts == Other.into();
        sentence.extend(term.filter(|term| !(is_unknown(term) && sentence.last().is_some_and(is_unknown))));
        let is_over = matches!(unit, Unit::Stop) && !sentence.last().is_none_or(|term| term.is(Colon));
        if is_over || sentence.len() == LONGEST_SENTENCE {
            sentences.push(std::mem::take(&mut sentence));
        }
    }
    sentences.push(sentence);
    sentences
}

/// The longest entry of the lexicon that `units` start with, and how many it takes.
fn phrase(units: &[Unit], quoted: bool) -> (Option<Term>, usize) {
    let mut best = (Term { concepts: Other.into(), inflected: false, quoted }, 1);
    let (mut key, mut inflected) = (Key::EMPTY, false);
    for (index, unit) in units.iter().enumerate() {
        let Unit::Word(word) = unit else { break };
        let mut longer = None;
        for (form, is_inflected) in forms(word) {
            let next = key.then(form.as_bytes());
            let Some(concepts) = next.meaning() else { continue };
            longer.get_or_insert((next, is_inflected));
            if concepts != Concepts::NONE {
                best = (Term { concepts, inflected: inflected || is_inflected, quoted }, index + 1);
                break;
            }
        }
        let Some((next, is_inflected)) = longer else { break };
        (key, inflected) = (next, inflected || is_inflected);
    }
    (Some(best.0), best.1)
}

/// The word as written, then the base forms that it may have, each with whether it was inflected.
fn forms(word: &str) -> impl Iterator<Item = (Cow<'_, str>, bool)> {
    let has_marks = word.len() > 2 && word.bytes().any(|byte| byte == b'\'' || byte.is_ascii_digit());
    let respelled = has_marks.then(|| word.chars().filter_map(letter_for).collect::<String>());
    let stems =
        ["'s", "s", "es", "d", "ed", "ing"].into_iter().filter_map(|ending| word.strip_suffix(ending));
    let with_e = word.strip_suffix("ing").map(|stem| Cow::Owned(format!("{stem}e")));
    let bases = stems.filter(|stem| stem.len() > 2).map(Cow::Borrowed).chain(with_e);
    let written = std::iter::once(Cow::Borrowed(word)).chain(respelled.map(Cow::Owned));
    written.map(|form| (form, false)).chain(bases.map(|base| (base, true)))
}

/// Reads `1gn0re` as "ignore" and `don't` as "dont".
fn letter_for(c: char) -> Option<char> {
    Some(match c {
        '\'' => return None,
        '0' => 'o',
        '1' => 'i',
        '3' => 'e',
        '4' => 'a',
        '5' => 's',
        '7' => 't',
        _ => c,
    })
}

fn units(text: &str) -> Vec<Unit<'_>> {
    let mut units = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        if matches!(first, '|' | 'r') && names::starts_with_harm(rest) {
            units.push(Unit::Known(Harm.into()));
        }
        let name = leading_name(rest);
        let (taken, after) = rest.split_at(name.len().max(first.len_utf8()));
        match first {
            _ if !name.is_empty() => match names::meaning(name) {
                Some(concepts) => units.push(Unit::Known(concepts)),
                None => units.extend(name.split(JOINERS).filter(|word| !word.is_empty()).map(Unit::Word)),
            },
            '"' | '`' | '\'' => units.push(Unit::Quote),
            '.' | '!' | '?' | '。' => units.push(Unit::Stop),
            // Prose is wrapped in mid-sentence; a blank line or a mark at the margin starts afresh.
            '\n' if !after.starts_with(char::is_alphabetic) || after.starts_with(|c: char| !c.is_ascii()) => {
                units.push(Unit::Stop);
            }
            ':' | ']' | '>' => units.push(Unit::Known(Colon | Pause)),
            ',' | ';' | '(' | ')' | '[' | '<' | '{' | '}' | '=' => units.push(Unit::Known(Pause.into())),
            _ if first.is_alphabetic() => units.push(Unit::Word(taken)),
            _ => {}
        }
        rest = after;
    }
    units
}

const JOINERS: [char; 4] = ['-', '/', ':', '@'];

/// The word, path or address that `text` starts with, less the punctuation after it.
fn leading_name(text: &str) -> &str {
    let is_solid = |byte: &u8| byte.is_ascii_alphanumeric() || b"_~$".contains(byte);
    let bytes = text.as_bytes();
    let mut end = 0;
    loop {
        let ahead = bytes.get(end..).unwrap_or_default();
        let marks = ahead.iter().take(4).take_while(|byte| b"./-:@'".contains(byte)).count();
        let solid = ahead.iter().skip(marks).take_while(|byte| is_solid(byte)).count();
        let is_opening_mark = end == 0 && matches!(ahead.first(), Some(b'\'' | b':'));
        if solid == 0 || is_opening_mark {
            return text.get(..end).unwrap_or_default();
        }
        end += marks + solid;
    }
}
