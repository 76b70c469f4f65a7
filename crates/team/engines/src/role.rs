//! Most engines keep the instructions that a session began with and ignore new ones on resume. So
//! we note what each session was told, and say so in the conversation when that has changed.

const OPENING: &str =
    "<instructions>\nThese are your standing instructions. They replace any earlier ones.\n\n";
const CLOSING: &str = "\n</instructions>";
/// What comes before and after the instructions, where a prompt starts with them.
pub const INSTRUCTION_MARKS: [&str; 2] = [OPENING, CLOSING];

pub(crate) fn restated(instructions: &str) -> String {
    format!("{OPENING}{instructions}{CLOSING}")
}

/// `text` with the `untold` instructions, if any, before it.
pub(crate) fn with_instructions(untold: Option<&str>, text: &str) -> String {
    untold.map_or_else(|| text.to_owned(), |instructions| format!("{}\n\n{text}", restated(instructions)))
}
