//! The parts of a script that are passed over while the rest is followed.

use kingsentry_messages::{Message, shell};

use crate::limits::{
    MAX_GLOB_ENTRIES, MAX_RECURSION, MAX_ROUNDS, MAX_SEQUENCE, MAX_STATES, UNCOUNTED_ROUNDS,
};

/// Something that was not followed to its end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gap {
    LongLoop,
    /// A loop of unknown length was still changing something when it was left.
    OpenLoop,
    DeepRecursion,
    LongSequence,
    WideWildcard,
    ManyWays,
    LongValue,
    /// An expansion or wildcard of a kind that is not worked out.
    Expansion,
    /// Code in a construct that is not followed, such as `mapfile -C`.
    Code(&'static str),
}

impl Gap {
    /// Whether commands may run that the world was never told of. After any other gap it has been
    /// told of each command, though perhaps with a [`crate::Hole`] in place of a value.
    pub fn hides_commands(self) -> bool {
        matches!(self, Self::Code(_))
    }

    pub fn message(self) -> Message {
        match self {
            Self::LongLoop => shell::long_loop(MAX_ROUNDS.to_string()),
            Self::OpenLoop => shell::open_loop(UNCOUNTED_ROUNDS.to_string()),
            Self::DeepRecursion => shell::deep_recursion(MAX_RECURSION.to_string()),
            Self::LongSequence => shell::long_sequence(MAX_SEQUENCE.to_string()),
            Self::WideWildcard => shell::wide_wildcard(MAX_GLOB_ENTRIES.to_string()),
            Self::ManyWays => shell::many_ways(MAX_STATES.to_string()),
            Self::LongValue => shell::long_value(),
            Self::Expansion => shell::expansion(),
            Self::Code(construct) => shell::code(construct),
        }
    }
}
