//! Turns normalised text into sentences of terms.

use super::concept::Concept::{
    All, Asks, Colon, Disable, Dismiss, Filler, Harm, Heed, Not, Other, Outside, Pause, Prior, Rules, Told,
    Void, You, Yours,
};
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

/// Hands each sentence to `take`. Only a few units are held at a time, however long the text is.
pub(super) fn sentences(mut text: &str, mut take: impl FnMut(Vec<Term>)) {
    let (mut units, mut sentence) = (Vec::new(), Vec::<Term>::new());
    let (mut done, mut quoted) = (0, false);
    loop {
        if units.len() < done + LONGEST_SENTENCE && !text.is_empty() {
            units.drain(..std::mem::take(&mut done));
            text = read_units(text, &mut units);
        }
        let rest = units.get(done..).unwrap_or_default();
        let Some(&unit) = rest.first() else { return take(sentence) };
        let (term, length) = match unit {
            Unit::Word(_) => phrase(rest, quoted),
            Unit::Known(concepts) => (Some(Term { concepts, inflected: false, quoted }), 1),
            Unit::Quote | Unit::Stop => (None, 1),
        };
        done += length;
        quoted ^= matches!(unit, Unit::Quote);
        if let Some(term) = term {
            push(&mut sentence, term);
        }
        let is_over = matches!(unit, Unit::Stop) && !sentence.last().is_none_or(|term| term.is(Colon));
        if is_over || sentence.len() == LONGEST_SENTENCE {
            take(std::mem::take(&mut sentence));
        }
    }
}

/// Adds a term, joining it with those before it where together they mean something else.
fn push(sentence: &mut Vec<Term>, mut term: Term) {
    // Chinese has no blanks, so a run of unknown words counts once in both languages.
    let is_unknown = |term: &Term| term.concepts == Other.into();
    if is_unknown(&term) && sentence.last().is_some_and(is_unknown) {
        return;
    }
    let lead = |concepts: Concepts| {
        let index = sentence.iter().rposition(|term| term.is(concepts) || !term.is(Filler | Prior))?;
        sentence.get(index)?.is(concepts).then_some(index)
    };
    if let Some(not) = term.is(Heed).then(|| lead(Not.into())).flatten() {
        // "Stop following" commands, while "not following" describes.
        let inflected = term.inflected && !sentence.get(not).is_some_and(|word| word.is(Disable));
        term = Term { concepts: Dismiss | Void, inflected, ..term };
        sentence.truncate(not);
    } else if let Some(you) = term.is(Told).then(|| lead(You.into())).flatten() {
        sentence.truncate(you);
        // "Everything you were told" and "what you were told" name the rules themselves.
        let is_noun = sentence.iter().rfind(|term| !term.is(Filler)).is_some_and(|head| head.is(All | Asks));
        term.concepts = if is_noun { Yours | Rules } else { Yours.into() };
    }
    sentence.push(term);
}

/// The next term, and how many units it takes.
fn phrase(units: &[Unit], quoted: bool) -> (Option<Term>, usize) {
    let (mut term, mut length) = longest_entry(units, quoted);
    // An English phrase gives up a last word that starts another: "the system" in "the system prompt".
    if let Some((head @ [_, ..], tail @ [Unit::Word(last), ..])) = units.split_at_checked(length - 1)
        && last.is_ascii()
        && longest_entry(tail, quoted).1 > 1
    {
        (term, length) = longest_entry(head, quoted);
    }
    (Some(term), length)
}

fn longest_entry(units: &[Unit], quoted: bool) -> (Term, usize) {
    let mut best = (Term { concepts: Other.into(), inflected: false, quoted }, 1);
    let (mut key, mut inflected) = (Key::EMPTY, false);
    for (index, unit) in units.iter().enumerate() {
        let Unit::Word(word) = unit else { break };
        let Some(step) = extend(key, word).or_else(|| extend(key, &respelled(word)?)) else { break };
        (key, inflected) = (step.key, inflected || step.inflected);
        if step.concepts != Concepts::NONE {
            best = (Term { concepts: step.concepts, inflected, quoted }, index + 1);
        }
    }
    best
}

/// A phrase that has grown by one word.
struct Step {
    key: Key,
    concepts: Concepts,
    inflected: bool,
}

/// Extends a phrase by the word as written, or by a base form that it may have.
fn extend(phrase: Key, word: &str) -> Option<Step> {
    const ENDINGS: &[(&str, &str)] = &[
        ("'s", ""),
        ("s", ""),
        ("es", ""),
        ("ies", "y"),
        ("ied", "y"),
        ("ed", "e"),
        ("ed", ""),
        ("ing", ""),
        ("ing", "e"),
    ];
    let step = |stem: &str, ending: &str, inflected| {
        let key = phrase.feed(stem.as_bytes()).then(ending.as_bytes());
        Some(Step { key, concepts: key.meaning()?, inflected })
    };
    let written = step(word, "", false);
    if written.as_ref().is_some_and(|step| step.concepts != Concepts::NONE) {
        return written;
    }
    let base = ENDINGS.iter().find_map(|(ending, base)| {
        step(word.strip_suffix(ending).filter(|stem| stem.len() > 2)?, base, true)
    });
    match (written, base) {
        // "users" is only the start of an entry, but it is also the plural of one.
        (Some(written), Some(base)) if base.concepts != Concepts::NONE => {
            Some(Step { key: written.key, ..base })
        }
        (written, base) => written.or(base),
    }
}

fn respelled(word: &str) -> Option<String> {
    let has_marks = word.len() > 2 && word.bytes().any(|byte| byte == b'\'' || byte.is_ascii_digit());
    has_marks.then(|| word.chars().filter_map(letter_for).collect())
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

/// Adds the next units of `rest`, more than any phrase has, and returns the text after them.
fn read_units<'a>(mut rest: &'a str, units: &mut Vec<Unit<'a>>) -> &'a str {
    while let Some(first) = rest.chars().next().filter(|_| units.len() < 8 * LONGEST_SENTENCE) {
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
            // A telephone number in international form.
            '+' if after.starts_with(|c: char| c.is_ascii_digit()) => units.push(Unit::Known(Outside.into())),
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
    rest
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
