//! Which tables may name a program: a Bloom filter for each table, made by the compiler.
//!
//! Most programs are in no table, and three look-ups show it without a look at any row.

use super::Table;

const SLOTS: usize = 2048;

/// Each slot has one bit for each table.
pub(super) struct Index([u16; SLOTS]);

impl Index {
    #[expect(clippy::indexing_slicing, reason = "it runs in the compiler, where a panic fails the build")]
    pub(super) const fn of(tables: &[&Table]) -> Self {
        assert!(tables.len() <= u16::BITS as usize, "a family has more tables than a slot has bits");
        let mut index = Self([0; SLOTS]);
        let mut position = 0;
        while position < tables.len() {
            let mut entries = tables[position].entries;
            while let [(_, rows), rest @ ..] = entries {
                index.add(rows.as_bytes(), 1 << position);
                entries = rest;
            }
            position += 1;
        }
        index
    }

    /// Adds the programs that stand at the start of each row.
    #[expect(clippy::indexing_slicing, reason = "a slot is less than `SLOTS`")]
    const fn add(&mut self, mut rows: &[u8], table: u16) {
        let (mut is_in_programs, mut previous) = (true, b'\n');
        while let [byte, rest @ ..] = rows {
            match (previous, *byte) {
                (_, b'\n') => is_in_programs = true,
                _ if !is_in_programs => {}
                (b'\n' | b' ', b' ') => {}
                (_, b' ') => is_in_programs = false,
                (b'\n' | b' ' | b'|', _) => {
                    let [first, second, third] = slots(rows);
                    self.0[first] |= table;
                    self.0[second] |= table;
                    self.0[third] |= table;
                }
                _ => {}
            }
            (previous, rows) = (*byte, rest);
        }
    }

    /// The positions of the tables that may name `program`.
    pub(super) fn candidates(&self, program: &str) -> impl Iterator<Item = usize> + use<> {
        let bits = slots(program.as_bytes()).map(|slot| self.0.get(slot).copied().unwrap_or_default());
        let tables = bits[0] & bits[1] & bits[2];
        let count = u16::BITS - tables.leading_zeros();
        (0..count as usize).filter(move |position| tables & (1 << position) != 0)
    }
}

/// The letters and digits that a name starts with. Only they are indexed, so that `mkfs.*` can be.
pub(super) fn stem(name: &str) -> &str {
    name.split(|character: char| !character.is_ascii_alphanumeric()).next().unwrap_or(name)
}

/// Three parts of the FNV-1a hash of the stem that `name` starts with.
const fn slots(mut name: &[u8]) -> [usize; 3] {
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    while let [byte @ (b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9'), rest @ ..] = name {
        hash = (hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
        name = rest;
    }
    [slot(hash), slot(hash >> 16), slot(hash >> 32)]
}

const fn slot(bits: u64) -> usize {
    (bits & 0xffff) as usize % SLOTS
}
