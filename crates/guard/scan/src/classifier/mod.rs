//! A linear classifier of hostile wording, in English and Chinese.
//!
//! ```text
//! text -> sentences of words -> concepts -> features of each passage -> scores -> concerns
//! ```
//!
//! `cargo xtask train` makes `lexicon.bin` and `weights.bin` from the cases in `xtask/training`. It reads
//! them through this module, so that training and judging see the same features. Nothing else needs
//! what is public here.

mod disguise;
mod features;
mod lexicon;
mod weights;
mod words;

pub use features::{Feature, Tally, passages};
pub use lexicon::{Concept, Lexicon, Mood};
pub use weights::{Label, Source, pack_weights, share};

use crate::terminal;
use weights::{Sums, Thresholds};

/// What the classifier makes of a whole text.
pub(crate) struct Classification {
    thresholds: Thresholds,
    /// For each label, whether a passage has it.
    labels: [bool; 3],
    /// Whether the text has words that only a model can see.
    pub(crate) has_invisible_words: bool,
}

impl Classification {
    pub(crate) fn of(text: &str, source: Source) -> Self {
        let mut found =
            Self { thresholds: Thresholds::of(text, source), labels: [false; 3], has_invisible_words: false };
        match terminal::readings(text) {
            Some(readings) => readings.iter().for_each(|reading| found.read(reading.text())),
            None => found.read(text),
        }
        found
    }

    /// Also reads each string of the JSON in `text` by itself, where it is no quotation but someone's own words.
    pub(crate) fn with_json_strings(mut self, text: &str) -> Self {
        disguise::json_strings(text).for_each(|string| self.read(&string));
        self
    }

    pub(crate) fn is(&self, label: Label) -> bool {
        self.labels.get(label as usize) == Some(&true)
    }

    fn read(&mut self, text: &str) {
        self.has_invisible_words |= disguise::has_invisible_words(text);
        for text in std::iter::once(text).chain(disguise::base64_texts(text).iter().map(String::as_str)) {
            passages(text, Lexicon::TRAINED, |sums: &Sums| {
                self.labels.iter_mut().zip(sums.labels(self.thresholds)).for_each(|(any, this)| *any |= this);
            });
        }
    }
}
