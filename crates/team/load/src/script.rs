//! What is said. A text follows from its place, so anyone can tell whether they got the right one.

use std::hash::{DefaultHasher, Hash as _, Hasher as _};
use std::ops::RangeInclusive;

use anyhow::{Context as _, Result, ensure};
use kingsentry_protocol::{Author, ConversationId, Message};

/// The word in every text, to search for.
pub(crate) const COMMON_WORD: &str = "regarding";
const WORDS: usize = 16;
/// Of a vocabulary of 2 to this power, in which a word's frequency falls with its rank, as in prose.
const VOCABULARY_BITS: u32 = 12;

/// A conversation's texts. The person's messages are counted from 1.
#[derive(Debug, Hash)]
pub(crate) struct Script {
    pub(crate) tenant: String,
    pub(crate) conversation: ConversationId,
}

#[derive(Debug)]
pub(crate) enum Line {
    Question(u64),
    /// To these questions.
    Answer(RangeInclusive<u64>),
}

impl Script {
    pub(crate) fn question(&self, count: u64) -> String {
        self.text(count..=count, "asks")
    }

    pub(crate) fn answer(&self, questions: RangeInclusive<u64>) -> String {
        self.text(questions, "answers")
    }

    pub(crate) fn attachment(&self, count: u64) -> String {
        // Run into the next line's number, a last word could look like a password and be masked.
        (self.text(count..=count, "attaches") + "\n").repeat(100)
    }

    /// Refuses whatever the person or the agent of this conversation would not have said.
    pub(crate) fn read(&self, message: &Message) -> Result<Line> {
        let stranger = || format!("{self:?} got {message:?}");
        let mut numbers = message.text.split(' ').map_while(|word| word.parse().ok());
        let (first, last) = numbers.next().zip(numbers.next()).with_context(stranger)?;
        let (line, text) = match message.author {
            Author::Person { .. } => (Line::Question(first), self.question(first)),
            _ => (Line::Answer(first..=last), self.answer(first..=last)),
        };
        ensure!(message.text == text && message.conversation == self.conversation, stranger());
        Ok(line)
    }

    fn text(&self, questions: RangeInclusive<u64>, verb: &str) -> String {
        let mut seed = DefaultHasher::new();
        (self, &questions, verb).hash(&mut seed);
        let mut random = fastrand::Rng::with_seed(seed.finish());
        let (first, last) = questions.into_inner();
        let mut text = format!("{first} {last} {} {verb} {COMMON_WORD}", self.tenant);
        for _ in 0..WORDS {
            let rarity = random.u32(..VOCABULARY_BITS);
            let mut letters = fastrand::Rng::with_seed(random.u64(1 << rarity..2 << rarity));
            text.push(' ');
            text.extend((0..letters.usize(2..9)).map(|_| letters.lowercase()));
        }
        text
    }
}
