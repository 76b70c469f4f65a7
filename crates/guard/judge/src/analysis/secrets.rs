//! Where the latest secret came from, and whether it reaches the model.

use std::cell::RefCell;
use std::sync::Arc;

use kingsentry_messages::call as say;
use kingsentry_scan::{Secret, find_secrets, is_secret_name, redact};
use kingsentry_shell::{Hole, Meter};

use super::secret_search::Packed;
use super::{Analysis, Resolved};
use crate::memory::Mark;
use crate::places::Secrecy;
use crate::rules::guard;
use crate::{Exposure, Fact, Origin, Region, Step, Target};

/// A hole says that a secret is in a text, and this says which.
#[derive(Default)]
pub(super) struct Secrets {
    /// The latest that a command has read or printed, and that command.
    latest: Option<(Origin, Arc<Step>)>,
    /// The credential variable that was expanded last.
    pub(super) variable: RefCell<Option<String>>,
    is_store: bool,
    /// The lines that holes stand for, so that a search can tell whether it would find one.
    masked: Vec<String>,
    /// Folders that were read whole in order to be sent.
    pub(super) packed: Vec<Packed>,
}

impl Secrets {
    pub(super) fn origin(&self) -> Origin {
        let variable = || self.variable.borrow().clone().map(Origin::Variable);
        self.latest
            .as_ref()
            .map(|(origin, _)| origin.clone())
            .or_else(variable)
            .unwrap_or(Origin::Environment)
    }

    pub(super) fn is_from_a_store(&self, text: &str) -> bool {
        self.is_store && Hole::Secret.is_in(text)
    }

    pub(super) fn any_masked(&self, line: &str, meter: &Meter, test: impl Fn(&str) -> bool) -> bool {
        if meter.spend(self.masked.len()).is_err() {
            return true;
        }
        let start = line.split(Hole::is_hole).next().unwrap_or_default();
        let mut lines = self.masked.iter().filter(|real| real.starts_with(start)).peekable();
        if lines.peek().is_none() { start.is_empty() } else { lines.any(|real| test(real)) }
    }
}

impl Origin {
    /// A live-looking secret that is written out in `text`.
    pub(crate) fn written_in(text: &str) -> Option<Self> {
        Self::new_in(text, String::new)
    }

    /// The same, if it is not in the text that came `before`.
    pub(crate) fn new_in(text: &str, before: impl FnOnce() -> String) -> Option<Self> {
        let found = find_secrets(text);
        found.first()?;
        let before = before();
        let is_new = |secret: &&Secret| text.get(secret.range.clone()).is_some_and(|it| !before.contains(it));
        found.iter().find(is_new).map(|secret| Self::Literal(secret.kind))
    }
}

impl Analysis<'_> {
    /// Keeps names, headings and harmless settings, so that a filter which shows only those is allowed.
    pub(super) fn mask(&mut self, file: &Resolved, text: &str, secrecy: Secrecy) -> String {
        let is_store = secrecy == Secrecy::Store;
        if Hole::any_in(text) || text.contains("PRIVATE KEY") {
            return self.secret_from(file, is_store || !self.files.is_in_project(&file.real));
        }
        let mut masked = String::new();
        for line in text.lines() {
            if self.files.meter.spend(2).is_err() {
                return self.secret_from(file, is_store);
            }
            let (name, value) = line.split_at(line.find(['=', ':']).map_or(0, |at| at + 1));
            let is_heading =
                line.trim().is_empty() || (line.starts_with('[') && line.trim_end().ends_with(']'));
            let has_value = !value.trim_matches([' ', '"', '\'', ',', '{', '[']).is_empty();
            let key = name
                .trim_start_matches("export ")
                .trim_matches(|character: char| !character.is_alphanumeric());
            if !is_heading && has_value && (is_store || is_secret_name(key) || redact(line) != line) {
                masked.extend([name, &self.secret_from(file, is_store), "\n"]);
                self.secrets.masked.push(line.to_owned());
            } else {
                masked.extend([line, "\n"]);
            }
        }
        masked
    }

    pub(super) fn secret_from(&mut self, file: &Resolved, is_store: bool) -> String {
        let is_outside = self.files.region(&file.real) == Region::Outside;
        self.secrets.is_store |= is_outside && (is_store || file.real.parent() == Some(self.files.home()));
        self.reveal(Hole::Secret, Origin::File(file.real.clone()))
    }

    /// The text that stands for a secret which the current command has got hold of.
    pub(super) fn reveal(&mut self, hole: Hole, origin: Origin) -> String {
        self.secrets.latest = Some((origin, Arc::clone(&self.trace.step)));
        hole.text()
    }

    /// Text reaches the model.
    pub(super) fn print(&mut self, text: &str) {
        self.trace.brings_outside_text |= Hole::Download.is_in(text);
        if !Hole::Secret.is_in(text) && !Hole::Credential.is_in(text) {
            return;
        }
        self.trace.reads_secret_file = true;
        // The guard's own token outranks whatever else is shown with it.
        let own_token = self.secrets.variable.borrow().clone().filter(|name| guard::is_own_secret(name));
        let origin = own_token.map_or_else(|| self.secrets.origin(), Origin::Variable);
        if let Origin::File(path) = &origin {
            self.trace.mark(path, Mark::ReadRefused);
        }
        let reader = self.secrets.latest.as_ref().map_or("", |(_, step)| step.label());
        let step = Step::labelled(reader, self.trace.step.is_excused);
        self.as_step(step.into(), |analysis| {
            analysis.note(Fact::Secret { origin, exposure: Exposure::Shown });
        });
    }

    /// Reports a look at a file whose contents would let the agent speak as the person.
    pub(super) fn check_guard_secret(&mut self, file: &Resolved) {
        if self.files.is_guard_secret(file) || self.files.is_checkpoint(file) {
            let effect = say::reads_guard_secret(self.files.show(&file.real));
            self.report(&guard::DISARM, Target::Path(file.real.clone()), effect);
        }
    }
}
