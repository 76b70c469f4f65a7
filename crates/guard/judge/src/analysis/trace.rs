//! Collects the facts of a call, and what its session is to remember.

use std::collections::HashSet;
use std::hash::BuildHasher as _;
use std::path::Path;
use std::sync::Arc;

use kingsentry_messages::Message;

use super::{Analysis, Resolved, Site};
use crate::finding::{is_about_doubt, rules_for};
use crate::memory::{Lesson, Mark, Note};
use crate::observation::Setting;
use crate::{
    Claim, Fact, FileChange, Fingerprint, Observation, Operation, Region, Rule, Stake, Step, Target,
};

/// Past this, the losses of a refused call are not remembered one by one.
const MAX_REFUSALS: usize = 64;

#[derive(Default)]
pub(super) struct Trace {
    /// The command whose facts are being noted.
    pub(super) step: Arc<Step>,
    pub(super) observations: Vec<Observation>,
    /// The hashes of those so far. A loop or a second way through a script has the same facts again.
    seen: HashSet<u64>,
    /// The hash of the last program that was started, with its words and folder.
    last_run: u64,
    pub(super) claims: Vec<Claim>,
    pub(super) lessons: Vec<Lesson>,
    pub(super) reads_secret_file: bool,
    pub(super) writes_secret_file: bool,
    pub(super) brings_outside_text: bool,
    pub(super) fingerprints: Vec<Fingerprint>,
}

impl Trace {
    pub(super) fn mark(&mut self, path: &Path, mark: Mark) {
        let note = Note { path: path.to_owned(), mark };
        let is_refusal = matches!(mark, Mark::LossRefused | Mark::ReadRefused);
        self.lessons.push(if is_refusal { Lesson::Refused(note) } else { Lesson::Marked(note) });
    }

    /// Whether this call has left `mark` on `path`.
    pub(super) fn is_marked(&self, path: &Path, mark: Mark) -> bool {
        let is_it = |lesson: &Lesson| matches!(lesson, Lesson::Marked(note) if note.mark == mark && note.path == path);
        self.lessons.iter().any(is_it)
    }
}

impl Analysis<'_> {
    pub(super) fn note(&mut self, fact: Fact) {
        let setting = if rules_for(&fact).into_iter().any(is_about_doubt) && self.is_in_established_script() {
            Setting::EstablishedScript
        } else if matches!(self.files.site, Site::Container { is_disposable: true, .. }) {
            Setting::DisposableContainer
        } else {
            Setting::Plain
        };
        let Trace { step, seen, last_run, observations, .. } = &mut self.trace;
        let words = matches!(fact, Fact::Run { .. }).then(|| (step.words(), step.search_path()));
        // Two commands with the same harm in words may be aimed at two things, and one approval is not for both.
        let cause = matches!(fact, Fact::Resource { harm: Some(_), target: Target::Name(_), .. })
            .then(|| (*last_run, step.words()));
        let hash = seen.hasher().hash_one((&fact, setting, step.is_excused, words, cause));
        if words.is_some() {
            *last_run = hash;
        }
        if seen.insert(hash) {
            observations.push(Observation { step: Arc::clone(step), fact, setting });
        }
    }

    /// Notes a change to something other than a file here. `effect` is a verb phrase.
    pub(super) fn report(&mut self, harm: &'static Rule, target: impl Into<Target>, effect: Message) {
        self.files.meter.charge(8);
        self.note(Fact::Resource { harm: Some(harm), target: target.into(), effect });
    }

    pub(super) fn note_change(&mut self, operation: Operation, file: &Resolved, stake: Stake) {
        if !matches!(operation, Operation::Write | Operation::Rewrite) {
            // A refusal about a whole project or home says nothing about each file in it.
            let lost = stake.losses().iter().filter(|loss| !self.files.project().starts_with(&loss.path));
            for loss in lost.take(MAX_REFUSALS.saturating_sub(self.trace.lessons.len())) {
                self.trace.mark(&loss.path, Mark::LossRefused);
            }
        }
        let (path, region) = (file.real.clone(), self.files.region(&file.real));
        let is_in_other_repository = region == Region::Outside
            && self.files.repository_of(&path).is_some_and(|root| root != self.files.home());
        self.note(Fact::Change(FileChange { operation, path, region, is_in_other_repository, stake }));
    }

    /// Notes what `then` does under another step.
    pub(super) fn as_step<T>(&mut self, step: Arc<Step>, then: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.trace.step, step);
        let done = then(self);
        self.trace.step = outer;
        done
    }
}
