//! Lets a search skip most records. For each block of them, a Bloom filter knows which short runs
//! of bytes occur under which decision.

use std::fmt::Write as _;

use kingsentry_journal::{Decision, Record};
use kingsentry_judge::Effect;
use kingsentry_messages::{Language, title};

pub(crate) const BLOCK_RECORDS: i64 = 256;
const BYTES: usize = 4096;
/// SQLite limits the depth of a condition.
const MAX_WORDS: usize = 512;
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
    pub(crate) fn new(words: &[Vec<u8>], decision: Decision) -> Self {
        Self(words.iter().flat_map(|word| bits(word, decision)).collect())
    }

    pub(crate) fn passes(&self, sieve: &[u8]) -> bool {
        self.0.iter().all(|bit| sieve.get(bit / 8).is_some_and(|byte| byte & (1 << (bit % 8)) != 0))
    }
}

/// What a search looks through, in lower case: all that a page shows of the record, in either language.
pub(crate) fn searchable(record: &Record) -> Vec<u8> {
    let languages = [Language::English, Language::Chinese];
    let titles =
        record.rules.iter().flat_map(|rule| languages.map(|language| title::of(rule).render(language)));
    let translations: Vec<_> = titles.chain(Effect::objections(&record.effects, Language::Chinese)).collect();
    let parts = [&record.command, &record.tool, &record.reason].into_iter().flatten();
    let parts = parts.chain(&record.rules).chain(&translations).chain([&record.directory, &record.host]);
    fold(&parts.map(String::as_str).collect::<Vec<_>>().join("\n"))
}

/// The words of a search, which must all occur. Pages write the home folder as `~`, and records do not.
pub(crate) fn words(search: &str) -> Vec<Vec<u8>> {
    let words = search.split_whitespace().take(MAX_WORDS);
    words
        .map(|word| fold(word.strip_prefix('~').filter(|rest| rest.starts_with('/')).unwrap_or(word)))
        .collect()
}

/// A condition that the blob `column` holds every one of `words`. They are written in hex, and so stay data.
pub(crate) fn holds_all(column: &str, words: &[Vec<u8>]) -> String {
    let mut condition = "TRUE".to_owned();
    for word in words {
        let _ = write!(condition, " AND instr({column}, x'");
        for byte in word {
            let _ = write!(condition, "{byte:02x}");
        }
        condition.push_str("')");
    }
    condition
}

/// Letter by letter, so that a part folds as it does within the whole.
fn fold(text: &str) -> Vec<u8> {
    text.chars().flat_map(char::to_lowercase).collect::<String>().into_bytes()
}

fn bits(text: &[u8], decision: Decision) -> impl Iterator<Item = usize> {
    (1..=LONGEST_RUN).rev().flat_map(|length| text.windows(length)).map(move |run| {
        let packed = run.iter().fold(decision as u64 + 1, |packed, &byte| packed << 8 | u64::from(byte));
        (packed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize % (BYTES * 8)
    })
}
