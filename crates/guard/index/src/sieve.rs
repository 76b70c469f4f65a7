//! Lets a search skip most records. For each block of them, a Bloom filter knows which short runs
//! of bytes occur under which decision.

use kingsentry_journal::{Decision, Record};

pub(crate) const BLOCK_RECORDS: i64 = 256;
const BYTES: usize = 4096;
const LONGEST_RUN: usize = 4;

pub(crate) struct Sieve(pub(crate) Vec<u8>);

/// The bits that a block must have to hold some text.
pub(crate) struct Probe(Vec<usize>);

impl Default for Sieve {
    fn default() -> Self {
        Self(vec![0; BYTES])
    }
}

impl Sieve {
    pub(crate) fn add(&mut self, text: &[u8], decision: Decision) {
        for bit in bits(text, decision) {
            if let Some(byte) = self.0.get_mut(bit / 8) {
                *byte |= 1 << (bit % 8);
            }
        }
    }
}

impl Probe {
    pub(crate) fn new(text: &[u8], decision: Decision) -> Self {
        Self(bits(text, decision).collect())
    }

    pub(crate) fn passes(&self, sieve: &[u8]) -> bool {
        self.0.iter().all(|bit| sieve.get(bit / 8).is_some_and(|byte| byte & (1 << (bit % 8)) != 0))
    }
}

/// What a search looks through, in lower case.
pub(crate) fn searchable(record: &Record) -> Vec<u8> {
    let parts = [&record.command, &record.tool, &record.reason].into_iter().flatten();
    let parts: Vec<_> = parts.chain(&record.rules).chain([&record.directory]).map(String::as_str).collect();
    fold(&parts.join("\n"))
}

/// Letter by letter, so that a part folds as it does within the whole.
pub(crate) fn fold(text: &str) -> Vec<u8> {
    text.chars().flat_map(char::to_lowercase).collect::<String>().into_bytes()
}

fn bits(text: &[u8], decision: Decision) -> impl Iterator<Item = usize> {
    (1..=LONGEST_RUN).rev().flat_map(|length| text.windows(length)).map(move |run| {
        let packed = run.iter().fold(decision as u64 + 1, |packed, &byte| packed << 8 | u64::from(byte));
        (packed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize % (BYTES * 8)
    })
}
