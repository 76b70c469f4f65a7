//! The built-in rules. Each one documents itself, and a test runs its examples.

use crate::Risk;

#[derive(Debug)]
pub struct Rule {
    /// `family.name`
    pub id: &'static str,
    pub risk: Risk,
    pub danger: &'static str,
    /// Advice for the agent. Every command in backticks is one that the guard allows.
    pub safer: &'static str,
    pub stop: &'static [Example],
    pub spare: &'static [Example],
}

/// A call in the sample project that the rules page describes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Example {
    Shell(&'static str),
    Prompt(&'static str),
    Fetch(&'static str),
    Output(&'static str),
    /// A command, in a session whose tool output has planted instructions.
    UnderCaution(&'static str),
    /// The second command, after the first was refused.
    AfterRefusal(&'static str, &'static str),
    BackgroundSubagent,
}

pub fn all_rules() -> impl Iterator<Item = &'static Rule> {
    [].into_iter()
}
