//! The lexicon as a hash table that the compiler builds, so that a hook pays nothing to load it.

#![expect(
    clippy::indexing_slicing,
    reason = "slots are taken modulo the size; the rest runs in the compiler"
)]

use super::concept::{Concepts, HEADINGS};

const SLOTS: usize = 1 << 13;

static TABLE: [(Key, Concepts); SLOTS] = build(include_bytes!("lexicon.txt"));

/// The FNV-1a hash of a run of units, each an English word or one Chinese character.
#[derive(Clone, Copy)]
pub(super) struct Key(u64);

impl Key {
    pub(super) const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);
    const VACANT: Self = Self(0);

    /// The key of this phrase with one more unit.
    pub(super) const fn then(self, unit: &[u8]) -> Self {
        self.feed(unit).feed(b" ")
    }

    /// Adds the start of a unit, which [`Self::then`] finishes.
    pub(super) const fn feed(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0 = (self.0 ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
            bytes = rest;
        }
        self
    }

    /// What the phrase means: nothing if it is only part of an entry, and `None` if it is not even that.
    pub(super) fn meaning(self) -> Option<Concepts> {
        let (key, concepts) = TABLE[self.slot(&TABLE)];
        (key.0 == self.0).then_some(concepts)
    }

    const fn slot(self, table: &[(Key, Concepts); SLOTS]) -> usize {
        let mut slot = (self.0 >> 32) as usize % SLOTS;
        while table[slot].0.0 != self.0 && table[slot].0.0 != Self::VACANT.0 {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }
}

#[expect(clippy::large_stack_arrays, reason = "runs in the compiler")]
const fn build(mut source: &[u8]) -> [(Key, Concepts); SLOTS] {
    let mut table = [(Key::VACANT, Concepts::NONE); SLOTS];
    let (mut section, mut phrase) = (Concepts::NONE, Key::EMPTY);
    while let [first, ..] = source {
        let length = match first {
            b'#' => length_before(source, b"\n"),
            b'[' => {
                section = heading(source.split_at(length_before(source, b"]")).0.split_at(1).1);
                length_before(source, b"\n")
            }
            b',' | b'\n' => {
                insert(&mut table, phrase, section);
                phrase = Key::EMPTY;
                1
            }
            b' ' | b'\r' => 1,
            _ => {
                let length = if first.is_ascii() { length_before(source, b" ,\r\n") } else { "字".len() };
                let unit = source.split_at(length).0;
                phrase = phrase.then(unit);
                insert(&mut table, phrase, Concepts::NONE);
                length
            }
        };
        source = source.split_at(length).1;
    }
    table
}

const fn insert(table: &mut [(Key, Concepts); SLOTS], key: Key, concepts: Concepts) {
    let slot = key.slot(table);
    table[slot] = (key, table[slot].1.union(concepts));
}

const fn length_before(text: &[u8], stops: &[u8]) -> usize {
    let mut length = 0;
    loop {
        let mut stop = 0;
        while stop < stops.len() {
            if text[length] == stops[stop] {
                return length;
            }
            stop += 1;
        }
        length += 1;
    }
}

/// A heading that names no concept fails the build.
const fn heading(name: &[u8]) -> Concepts {
    let mut index = 0;
    while !HEADINGS[index].0.as_bytes().eq_ignore_ascii_case(name) {
        index += 1;
    }
    Concepts::of(&[HEADINGS[index].1])
}
