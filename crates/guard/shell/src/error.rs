use crate::limits::{MAX_NESTING, MAX_SOURCE_BYTES};

/// Why shell text could not be followed to its end. What came before has been reported.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("has a syntax error on line {line}: expected {expected}")]
    Syntax { line: usize, expected: &'static str },
    #[error("is longer than {} MiB", MAX_SOURCE_BYTES >> 20)]
    TooLong,
    #[error("nests more than {MAX_NESTING} levels deep")]
    TooDeep,
    #[error("expands to too many commands or words")]
    TooMuchWork,
    #[error("starts copies of itself without end")]
    ForkBomb,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
