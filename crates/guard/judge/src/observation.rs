//! A fact together with the command that has it.

use std::sync::{Arc, OnceLock};

use kingsentry_shell::{Command, Hole, quote};

use crate::Fact;
use crate::display::shorten;

/// Listing more for each command of a long script would take quadratic time.
const MAX_EXPORTS: usize = 128;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Observation {
    pub step: Arc<Step>,
    pub fact: Fact,
    pub(crate) setting: Setting,
}

/// A command with its words resolved, a redirection, or a tool.
#[derive(Debug, Default)]
pub struct Step {
    words: Vec<String>,
    label: OnceLock<String>,
    search_path: Option<String>,
    /// Listing them takes time, so they are kept only for a program that may go by them.
    exports: OnceLock<Vec<String>>,
    /// One of the person's rules allows this command, and so whatever it starts.
    pub(crate) is_excused: bool,
}

/// Circumstances in which some facts weigh less.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Setting {
    Plain,
    /// A container that is made for this command, so that its own system does not matter.
    DisposableContainer,
    /// A committed or installed script. Like a compiled program, it may do what cannot be made out.
    /// Finding this out takes git, so it is only noted for facts that it bears on.
    EstablishedScript,
}

impl Step {
    pub(crate) fn command(command: &Command, is_excused: bool) -> Self {
        let search_path = command.environment.export_of("PATH").map(str::to_owned);
        Self { words: command.words.clone(), search_path, is_excused, ..Self::default() }
    }

    pub(crate) fn keep_exports(&self, command: &Command) {
        self.exports.get_or_init(|| {
            if command.environment.most_exports() > MAX_EXPORTS {
                return vec![Hole::Unknown.text()];
            }
            // The judge passes notes to itself under names that no shell can spell.
            let exports = command.environment.exports().filter(|(name, _)| !name.starts_with('<'));
            exports.map(|(name, value)| format!("{name}={}", quote(value))).collect()
        });
    }

    /// The variables that the call has set for this command, each as `NAME=value`. A hole stands for
    /// more than an always-allow entry could name.
    pub(crate) fn exports(&self) -> &[String] {
        self.exports.get().map_or(&[], Vec::as_slice)
    }

    pub(crate) fn labelled(label: &str, is_excused: bool) -> Self {
        Self { label: shorten(label).into(), is_excused, ..Self::default() }
    }

    /// The program and its arguments, which may have holes. Empty for what is no command.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// The command's `PATH`, if the call has set it.
    pub fn search_path(&self) -> Option<&str> {
        self.search_path.as_deref()
    }

    pub fn has_unknown_search_path(&self) -> bool {
        self.search_path().is_some_and(Hole::any_in)
    }

    /// The step as it is shown: short, and without secrets.
    pub fn label(&self) -> &str {
        self.label
            .get_or_init(|| shorten(&self.words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")))
    }
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words && self.label() == other.label()
    }
}

impl Eq for Step {}
