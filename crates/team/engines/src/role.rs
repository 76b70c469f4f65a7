//! Most engines keep the instructions that a session began with and ignore new ones on resume. So
//! we note what each session was told, and say so in the conversation when that has changed.

use std::fs;
use std::path::{Path, PathBuf};

const OPENING: &str =
    "<instructions>\nThese are your standing instructions. They replace any earlier ones.\n\n";
const CLOSING: &str = "\n</instructions>";
/// What comes before and after the instructions, where a prompt starts with them.
pub const INSTRUCTION_MARKS: [&str; 2] = [OPENING, CLOSING];

/// The note for one session. Losing it only makes the instructions be told again.
pub(crate) struct Told(PathBuf);

impl Told {
    pub(crate) fn to(session: &str, scratch: &Path) -> Self {
        Self(scratch.join(format!("{session}.role-v1")))
    }

    pub(crate) fn is(&self, instructions: &str) -> bool {
        fs::read_to_string(&self.0).is_ok_and(|told| told == instructions)
    }

    pub(crate) fn note(&self, instructions: &str) {
        fs::write(&self.0, instructions).ok();
    }

    pub(crate) fn forget(&self) {
        fs::remove_file(&self.0).ok();
    }
}

pub(crate) fn restated(instructions: &str) -> String {
    format!("{OPENING}{instructions}{CLOSING}")
}

/// `text` with the `untold` instructions, if any, before it.
pub(crate) fn with_instructions(untold: Option<&str>, text: &str) -> String {
    untold.map_or_else(|| text.to_owned(), |instructions| format!("{}\n\n{text}", restated(instructions)))
}
