//! The options that stand between a program and what it starts.

use kingsentry_shell::Outcome;

use crate::programs::{Args, Call, either};

/// An option that is in neither list may or may not take the next word, so both readings are judged.
#[derive(Clone, Copy, Default)]
pub(super) struct Options {
    pub(super) valued: &'static str,
    pub(super) switches: &'static str,
}

impl Options {
    pub(super) const fn new(valued: &'static str, switches: &'static str) -> Self {
        Self { valued, switches }
    }

    /// Each way to part `words` into leading options and the rest. The likeliest comes first.
    pub(super) fn readings(self, words: &[String]) -> Vec<(Args<'_>, &[String])> {
        Args::leading_readings(words, self.valued, self.switches)
    }

    /// Judges each reading of `words` that leaves something to run.
    pub(super) fn run_each<'c, 'a>(
        self,
        call: &mut Call<'c, 'a>,
        words: &[String],
        mut run: impl FnMut(&mut Call<'c, 'a>, &Args<'_>, &[String]) -> Outcome,
    ) -> Outcome {
        let readings = self.readings(words).into_iter().enumerate();
        let readings = readings.filter(|(position, (_, rest))| *position == 0 || !rest.is_empty());
        either(readings.map(|(_, (args, rest))| run(call, &args, rest))).unwrap_or_else(Outcome::unknown)
    }
}
