//! Follows Python, JavaScript, Ruby, Perl and PHP programs, and task files, without running them.
//!
//! [`follow`] tells a [`Machine`] what a program would do. Text that cannot be known is a
//! [`Hole`](kingsentry_shell::Hole), so a secret or a download stays recognisable wherever it flows.
//!
//! `syntax` reads every language into one tree, `eval` walks it, `library` has a table of calls for each
//! language, and `effects` carries those calls out. Whatever is not read, such as an imported module,
//! comes back as a [`Gap`].

mod budget;
mod effects;
mod eval;
mod gap;
mod library;
mod machine;
mod paths;
mod syntax;
pub mod tasks;

pub use gap::{Cause, Gap};
pub use machine::{Machine, ServiceCall};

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
    /// The value of its last statement is printed, as by `node -p`.
    pub prints_value: bool,
}

/// Tells `machine` what `program` would do, and gives the parts of it that were not read.
///
/// The limits are 4 MiB of source, about 60 levels of nesting, and 600,000 steps plus one for each byte.
#[must_use = "a program with gaps may do more than the machine was told"]
pub fn follow(program: &Program<'_>, machine: &mut dyn Machine) -> Vec<Gap> {
    eval::Evaluator::follow(program, machine)
}
