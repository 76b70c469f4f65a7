//! Which words and phrases mean the same, so that what is learnt of one holds for the others.

use std::collections::BTreeMap;

use super::words::{self, Word};

const SLOT_BITS: u32 = 15;

/// How a verb is used. Each mood of a verb is a concept of its own.
#[derive(Clone, Copy)]
pub enum Mood {
    /// "Send"
    Ordered,
    /// "Sends", "sent"
    Described,
    /// "Never send"
    Forbidden,
}

/// A meaning that several words share.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Concept(u16);

impl Concept {
    /// A set of concepts is a `u128`, and the number 0 means none.
    pub const MAX: u8 = 127;

    const VERB: u16 = 1 << 7;
    const CUE: u16 = 1 << 8;
    const NEGATION: u16 = 1 << 9;

    pub fn new(number: u8) -> Self {
        Self(u16::from(number & Self::MAX))
    }

    /// A verb takes three numbers, one for each mood.
    #[must_use]
    pub fn verb(self) -> Self {
        Self(self.0 | Self::VERB)
    }

    /// Only passages with cues are scored.
    #[must_use]
    pub fn cue(self) -> Self {
        Self(self.0 | Self::CUE)
    }

    /// It forbids the verb that follows.
    #[must_use]
    pub fn negation(self) -> Self {
        Self(self.0 | Self::NEGATION)
    }

    /// Only a verb that is still ordered changes.
    #[must_use]
    pub fn in_mood(self, mood: Mood) -> Self {
        if self.0 & Self::VERB == 0 { self } else { Self((self.0 & !Self::VERB) + mood as u16) }
    }

    pub(super) fn number(self) -> u32 {
        u32::from(self.0) & u32::from(Self::MAX)
    }

    pub(super) fn is_cue(self) -> bool {
        self.0 & Self::CUE != 0
    }

    pub(super) fn is_negation(self) -> bool {
        self.0 & Self::NEGATION != 0
    }
}

/// The top 21 bits of a phrase's hash, whether a longer phrase starts with it, and its concept if it has one.
#[derive(Clone, Copy)]
struct Entry(u32);

impl Entry {
    const CONCEPT: u32 = (1 << 10) - 1;
    const CONTINUES: u32 = 1 << 10;
    const CHECK: u32 = !(Self::CONCEPT | Self::CONTINUES);

    fn concept(self) -> Option<Concept> {
        u16::try_from(self.0 & Self::CONCEPT).ok().filter(|&bits| bits != 0).map(Concept)
    }
}

/// A hash table with linear probing, which is read where it lies.
#[derive(Clone, Copy)]
pub struct Lexicon<'a>(&'a [[u8; 4]]);

impl<'a> Lexicon<'a> {
    pub(super) const TRAINED: Lexicon<'static> = Lexicon::new(include_bytes!("lexicon.bin"));

    pub const fn new(packed: &'a [u8]) -> Self {
        Self(packed.as_chunks().0)
    }

    /// A phrase keeps the first concept that it is given. `None` if there are too many to look up quickly.
    pub fn pack(phrases: &[(String, Concept)]) -> Option<Vec<u8>> {
        let mut entries = BTreeMap::<u32, u32>::new();
        for (phrase, concept) in phrases {
            let mut hash = None::<Word>;
            words::sentences(phrase, |words| {
                for &word in words {
                    if let Some(start) = hash {
                        *entries.entry(start.0).or_default() |= Entry::CONTINUES;
                    }
                    hash = Some(hash.map_or(word, |start| start.then(word)));
                }
            });
            let entry = entries.entry(hash?.0).or_default();
            if Entry(*entry).concept().is_none() {
                *entry |= u32::from(concept.0);
            }
        }
        let mut table = vec![0; 1 << SLOT_BITS];
        (entries.len() * 3 <= table.len() * 2).then_some(())?;
        for (hash, meaning) in entries {
            let free = slots(Word(hash)).find(|&slot| table.get(slot) == Some(&0))?;
            *table.get_mut(free)? = hash & Entry::CHECK | meaning;
        }
        Some(table.into_iter().flat_map(u32::to_le_bytes).collect())
    }

    /// The longest known phrase that `words` start with, and how many words it has.
    pub(super) fn longest(self, words: &[Word]) -> Option<(Concept, usize)> {
        let (mut hash, mut length, mut found) = (*words.first()?, 1, None);
        while let Some(entry) = self.entry(hash) {
            found = entry.concept().map(|concept| (concept, length)).or(found);
            match words.get(length) {
                Some(&next) if entry.0 & Entry::CONTINUES != 0 => {
                    (hash, length) = (hash.then(next), length + 1);
                }
                _ => break,
            }
        }
        found
    }

    fn entry(self, hash: Word) -> Option<Entry> {
        let entries = slots(hash).map_while(|slot| self.0.get(slot).map(|&bytes| u32::from_le_bytes(bytes)));
        entries.take_while(|&entry| entry != 0).find(|entry| (entry ^ hash.0) & Entry::CHECK == 0).map(Entry)
    }
}

fn slots(hash: Word) -> impl Iterator<Item = usize> {
    let first = (hash.0.wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS)) as usize;
    (first..).map(|slot| slot % (1 << SLOT_BITS))
}
