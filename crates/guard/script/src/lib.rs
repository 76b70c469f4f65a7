//! Follows small Python, JavaScript, Ruby, Perl and PHP programs, and task files, without running them.
//!
//! [`follow`] tells a [`Machine`] what a program would do. Text that cannot be known is a
//! [`Hole`](kingsentry_shell::Hole), so a secret or a download stays recognisable wherever it flows.
//!
//! `syntax` reads every language into one tree, `eval` walks it, `library` has a table of calls for each
//! language, and `effects` carries those calls out. The program's own imported modules are not followed.

mod budget;
mod effects;
mod eval;
mod library;
mod machine;
mod paths;
mod syntax;
pub mod tasks;

pub use machine::Machine;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    /// TypeScript too.
    JavaScript,
    Ruby,
    Perl,
    Php,
}

#[derive(Debug, Clone, Copy)]
pub struct Program<'a> {
    pub language: Language,
    pub source: &'a str,
    /// The file that holds the source, unless it was given inline.
    pub path: Option<&'a str>,
    /// The arguments after the program's own name.
    pub arguments: &'a [String],
    pub stdin: &'a str,
}

/// The program was not followed to its end. What the machine was told until then stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum LimitReached {
    #[error("the program is larger than 256 KiB")]
    Size,
    #[error("the program is nested too deeply to follow")]
    Nesting,
    #[error("the program takes too many steps to follow")]
    Steps,
}

/// Tells `machine` what `program` would do. Code that cannot be read is skipped.
///
/// The limits are 256 KiB of source, about 100 levels of nesting and 600,000 steps.
pub fn follow(program: &Program<'_>, machine: &mut dyn Machine) -> Result<(), LimitReached> {
    eval::Evaluator::follow(program, machine)
}
