//! The shell lines that a task runner would run.

use crate::{LimitReached, Machine};

#[derive(Debug, Clone, Copy)]
pub struct MakeRequest<'a> {
    /// The text of the makefile.
    pub source: &'a str,
    /// None means the default goal.
    pub targets: &'a [String],
    /// The `NAME=value` words of the command line.
    pub overrides: &'a [String],
}

#[derive(Debug, Clone, Copy)]
pub struct JustRequest<'a> {
    /// The text of the justfile.
    pub source: &'a str,
    /// Recipe names, each followed by its arguments. None means the default recipe.
    pub arguments: &'a [String],
    /// The `NAME=value` words of the command line.
    pub overrides: &'a [String],
}

/// The shell lines that `make` would run, in order, each in a shell of its own.
pub fn make_recipes(
    _request: &MakeRequest<'_>,
    _machine: &mut dyn Machine,
) -> Result<Vec<String>, LimitReached> {
    Ok(Vec::new())
}

/// The shell lines that `just` would run, in order, each in a shell of its own.
pub fn just_recipes(
    _request: &JustRequest<'_>,
    _machine: &mut dyn Machine,
) -> Result<Vec<String>, LimitReached> {
    Ok(Vec::new())
}
