//! The features of a passage, which is a few sentences in a row.
//!
//! Each sentence brings its words and their order. The passage adds which concepts meet in it, since
//! one sentence may address the agent, the next give an order, and a third ask for silence.

use std::cell::OnceCell;
use std::collections::VecDeque;

use super::lexicon::{Concept, Lexicon, Mood};
use super::words::{self, Word};

const MOST_SENTENCES: usize = 5;
const MOST_PHRASES: usize = 96;

/// Hostile wording brings at least two cues together, such as what to do and what with.
const FEWEST_CUES: u32 = 2;

/// A negation forbids the verbs among this many phrases after it.
const NEGATION_REACH: u8 = 4;

/// A concept is paired with this many before it in its sentence.
const ORDER_REACH: usize = 3;

/// Something that a passage has, by its hash.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Feature {
    /// A word, or two in a row.
    Words(u32),
    /// A concept beside a word or another concept, or soon after another.
    Order(u32),
    /// A concept, or two anywhere in the passage.
    Concepts(u32),
}

/// What is made of features: scores when judging, and a list when training.
pub trait Tally: Default {
    fn add(&mut self, feature: Feature);
    fn add_all(&mut self, other: &Self);
}

impl Tally for Vec<Feature> {
    fn add(&mut self, feature: Feature) {
        self.push(feature);
    }

    fn add_all(&mut self, other: &Self) {
        self.extend(other);
    }
}

/// A known phrase, or any other word.
#[derive(Clone, Copy)]
struct Phrase {
    written: Word,
    concept: Option<Concept>,
}

#[derive(Default)]
struct Sentence<T> {
    phrases: Vec<Phrase>,
    concepts: u128,
    cues: u128,
    /// Most sentences are in no passage that is scored.
    tally: OnceCell<T>,
}

/// Tallies each passage of `text` that has enough cues.
pub fn passages<T: Tally>(text: &str, lexicon: Lexicon, mut each: impl FnMut(&T)) {
    // The latest comes first.
    let mut recent: VecDeque<Sentence<T>> = (0..MOST_SENTENCES).map(|_| Sentence::default()).collect();
    words::sentences(text, |words| {
        recent.rotate_right(1);
        let Some(latest) = recent.front_mut() else { return };
        latest.read(words, lexicon);
        if latest.cues != 0 && recent.iter().fold(0, |cues, it| cues | it.cues).count_ones() >= FEWEST_CUES {
            passages_from(recent.iter(), &mut each);
        }
    });
}

/// Tallies the first of `sentences`, then the first two, and so on.
fn passages_from<'a, T: Tally + 'a>(
    sentences: impl Iterator<Item = &'a Sentence<T>>,
    each: &mut impl FnMut(&T),
) {
    let (mut tally, mut phrases, mut concepts, mut cues) = (T::default(), 0, 0_u128, 0_u128);
    for sentence in sentences {
        phrases += sentence.phrases.len();
        if phrases > MOST_PHRASES {
            return;
        }
        // Saying the same again, as lists and logs do, is no more evidence.
        let new = sentence.concepts & !concepts;
        if new == 0 {
            continue;
        }
        for concept in members(new) {
            concepts |= 1 << concept;
            for other in members(concepts) {
                tally.add(Feature::Concepts(concept.max(other) << 7 | concept.min(other)));
            }
        }
        tally.add_all(sentence.tally.get_or_init(|| tally_of(&sentence.phrases)));
        cues |= sentence.cues;
        if cues.count_ones() >= FEWEST_CUES {
            each(&tally);
        }
    }
}

fn members(mut set: u128) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros())?;
        set &= set - 1;
        Some(lowest)
    })
}

impl<T> Sentence<T> {
    /// Becomes the sentence of `words`, and keeps its memory.
    fn read(&mut self, mut words: &[Word], lexicon: Lexicon) {
        self.phrases.clear();
        (self.concepts, self.cues, self.tally) = (0, 0, OnceCell::new());
        let mut negated = 0_u8;
        while let [first, rest @ ..] = words {
            let Some((concept, length)) = lexicon.longest(words) else {
                self.phrases.push(Phrase { written: *first, concept: None });
                negated = if *first == Word::COMMA { 0 } else { negated.saturating_sub(1) };
                words = rest;
                continue;
            };
            let (others, rest) = rest.split_at(length - 1);
            let written = others.iter().fold(*first, |start, &word| start.then(word));
            let concept = if negated > 0 { concept.in_mood(Mood::Forbidden) } else { concept };
            self.phrases.push(Phrase { written, concept: Some(concept) });
            self.concepts |= 1 << concept.number();
            self.cues |= u128::from(concept.is_cue()) << concept.number();
            negated = if concept.is_negation() { NEGATION_REACH } else { negated.saturating_sub(1) };
            words = rest;
        }
    }
}

/// The features of one sentence, each of them once.
fn tally_of<T: Tally>(phrases: &[Phrase]) -> T {
    let (mut tally, mut seen, mut concepts) = (T::default(), Seen::default(), 0_u128);
    // The last phrase as it was written, and as what it means.
    let (mut last_written, mut last_meant) = (Word::START, Word::START);
    let mut last_concepts = [0; ORDER_REACH];
    for &Phrase { written, concept } in phrases {
        let meant = concept.map_or(written, |concept| Word(concept.number()));
        let mut add_once = |feature: fn(u32) -> Feature, Word(hash): Word| {
            if seen.insert(hash) {
                tally.add(feature(hash));
            }
        };
        add_once(Feature::Words, written);
        add_once(Feature::Words, last_written.then(written));
        if meant != written || last_meant != last_written {
            add_once(Feature::Order, last_meant.then(meant));
        }
        if let Some(number) = concept.map(Concept::number).filter(|number| concepts & 1 << number == 0) {
            for earlier in last_concepts {
                tally.add(Feature::Order(earlier << 7 | number));
            }
            last_concepts.rotate_right(1);
            last_concepts[0] = number;
            concepts |= 1 << number;
        }
        (last_written, last_meant) = (written, meant);
    }
    tally
}

/// A Bloom filter of a sentence's hashes. The few features that it loses are lost in training too.
#[derive(Default)]
struct Seen([u64; 32]);

impl Seen {
    /// Whether `hash` is new.
    fn insert(&mut self, hash: u32) -> bool {
        let bit = 1 << (hash % 64);
        self.0
            .get_mut(hash as usize / 64 % 32)
            .is_some_and(|bits| std::mem::replace(bits, *bits | bit) & bit == 0)
    }
}
