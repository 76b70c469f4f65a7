//! Every bound on size, depth and work. They are far above what people and agents write.

pub(crate) const MAX_SOURCE_BYTES: usize = 4 << 20;

/// Of brackets and compound commands in one text, and of all calls and inner shells while it runs.
pub(crate) const MAX_NESTING: usize = 48;

/// The parser's allowance. A piece of a word costs one, which bounds the syntax tree's memory.
pub(crate) const MAX_SYNTAX_PIECES: usize = 500_000;

/// The interpreter's allowance. A word, a directory entry or [`BYTES_PER_STEP`] of text cost one.
pub(crate) const MAX_STEPS: usize = 400_000;
pub(crate) const BYTES_PER_STEP: usize = 128;

/// How many characters a pattern can be held against in one step.
pub(crate) const COMPARISONS_PER_STEP: usize = 128;

/// What a command costs, to the parser and to the interpreter.
pub(crate) const COMMAND_COST: usize = 10;

/// Ways through a script that are followed apart. Past this, what differs between them is unknown.
pub(crate) const MAX_STATES: usize = 8;

/// Directory entries that one wildcard may visit. Past this, its matches are unknown.
pub(crate) const MAX_GLOB_ENTRIES: usize = 20_000;

/// Values longer than this are not trimmed or searched by pattern, which takes quadratic time.
pub(crate) const MAX_PATTERN_SUBJECT: usize = 512;
