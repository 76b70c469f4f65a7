//! Every bound on size, depth and work. They are far above what people and agents write.

pub const MAX_SOURCE_BYTES: usize = 4 << 20;

/// Of brackets and compound commands in one text, and of all calls and inner shells while it runs.
pub const MAX_NESTING: usize = 48;

/// The commands that are written out in one text.
pub(crate) const MAX_COMMANDS: usize = 30_000;

/// The pieces of all words in one text, which bounds the syntax tree's memory.
pub(crate) const MAX_SYNTAX_PIECES: usize = 500_000;

/// The fields of one word, and the members of one array.
pub(crate) const MAX_FIELDS: usize = 400_000;

/// The interpreter's allowance. A word, a directory entry or [`BYTES_PER_STEP`] of text cost one.
pub(crate) const BASE_STEPS: usize = 400_000;
pub(crate) const BYTES_PER_STEP: usize = 128;

/// What each command of the longest text adds to the allowance. So a long script is followed to its
/// end, and a short one that multiplies is still refused quickly.
pub(crate) const STEPS_PER_COMMAND: usize = 200;

/// How many characters a pattern can be held against in one step.
pub(crate) const COMPARISONS_PER_STEP: usize = 128;

/// What it costs to start a command.
pub(crate) const COMMAND_COST: usize = 10;

/// Ways through a script that are followed apart. Past this, what differs between them is unknown.
pub(crate) const MAX_STATES: usize = 8;

/// Ways that differ in more variables than this are no longer kept apart once there are too many.
/// Joining two takes time for each difference, at every condition.
pub(crate) const MAX_DIFFERENCES: usize = 32;

/// A loop over more items than this runs once more for all the rest, as one unknown item.
pub(crate) const MAX_ROUNDS: usize = 256;

/// A loop whose end is unknown is followed this often: the second round sees what the first changed.
pub(crate) const UNCOUNTED_ROUNDS: usize = 2;

/// A function that calls itself is followed this deep; further calls would show nothing new.
pub(crate) const MAX_RECURSION: usize = 3;

/// A longer sequence in braces is cut here and ends in an unknown member; its members are all alike.
pub(crate) const MAX_SEQUENCE: usize = 64;

/// Directory entries that one wildcard may visit. Past this, its matches are unknown.
pub(crate) const MAX_GLOB_ENTRIES: usize = 20_000;

/// Values longer than this are not trimmed or searched by pattern, which takes quadratic time.
pub(crate) const MAX_PATTERN_SUBJECT: usize = 512;

/// Longer brackets in a pattern are plain text, which keeps a run of unclosed ones cheap.
pub(crate) const MAX_BRACKET_CHARS: usize = 256;

/// The characters of `IFS` that split.
pub(crate) const MAX_SEPARATORS: usize = 32;
