//! What was not read. Without these, a program with no effects could not be told from one that was skipped.

/// A part of a program or task file whose effects are not known.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gap {
    pub cause: Cause,
    /// The included file that holds it, unless it is in the text that was given.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    /// The parser does not accept the text.
    Syntax,
    /// Valid text whose meaning is not modelled, as the language names it.
    Construct(String),
    /// The text is larger than [`MAX_SOURCE_BYTES`](kingsentry_shell::MAX_SOURCE_BYTES).
    Size,
    Nesting,
    /// Following it takes more work than its size allows.
    Steps,
    /// A module, library or plug-in, whose code is not followed.
    Import(String),
    /// The code, or the name of the file that holds it, is only known once the program runs.
    Computed,
    /// Further rounds of a loop or of a recursion.
    Repetition,
    /// The texts that a variable has on the other ways through the program.
    Alternatives,
}

impl Cause {
    /// Whether the text is at hand and could not be read. Otherwise it is merely not followed.
    pub fn is_unreadable(&self) -> bool {
        !matches!(self, Self::Import(_) | Self::Computed | Self::Repetition | Self::Alternatives)
    }

    pub(crate) fn construct(name: &str) -> Self {
        Self::Construct(label(name))
    }

    pub(crate) fn import(name: &str) -> Self {
        Self::Import(label(name))
    }

    pub(crate) fn at(self, line: usize) -> Gap {
        Gap { cause: self, file: None, line }
    }
}

/// A name may be any text of the program, of any length.
fn label(name: &str) -> String {
    name.chars().take(80).collect()
}

/// The line that the byte at `offset` is on.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}
