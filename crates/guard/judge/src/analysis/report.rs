//! Notes effects, and asks the policy about each.

use std::cell::OnceCell;
use std::path::Path;

use kingsentry_shell::{Hole, quote};

use super::{Analysis, Site};
use crate::memory::{Lesson, Mark, Note};
use crate::rules::{files, guard, session};
use crate::{Effect, Risk, Rule, Ruling, Verdict};

/// Past this, an effect is kept only if it is graver than all before it.
const MAX_EFFECTS: usize = 100;
const MAX_LABEL_CHARS: usize = 160;

/// A label is cut from this much of a text, which is far more than any secret at its start.
const MAX_REDACTED_BYTES: usize = 32 << 10;

#[derive(Debug, Default)]
pub(super) struct Current {
    words: Vec<String>,
    label: OnceCell<String>,
    /// One of the person's rules allows this command, and so whatever it starts.
    pub(super) is_excused: bool,
}

impl Current {
    pub(super) fn new(words: Vec<String>, is_excused: bool) -> Self {
        Self { words, label: OnceCell::new(), is_excused }
    }

    /// A tool's name, or a redirection.
    pub(super) fn labelled(label: String, is_excused: bool) -> Self {
        Self { words: Vec::new(), label: label.into(), is_excused }
    }

    pub(super) fn label(&self) -> &str {
        self.label
            .get_or_init(|| shorten(&self.words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")))
    }
}

/// Secrets go before the text is cut, because half of one could not be recognised later.
fn shorten(text: &str) -> String {
    let redacted = redacted_start(text);
    let mut characters =
        redacted.chars().map(|character| if character.is_control() { ' ' } else { character });
    let start: String = characters.by_ref().take(MAX_LABEL_CHARS).collect();
    Hole::display(&start) + if characters.next().is_some() { "…" } else { "" }
}

impl Analysis<'_> {
    /// Notes an effect that no rule cares about.
    pub(crate) fn note(&mut self, target: &str, summary: &str) {
        self.push(String::new(), target, summary, None);
    }

    /// Notes an effect that `rule` is about. `summary` is a verb phrase: "drops the table orders".
    pub(crate) fn report(&mut self, rule: &'static Rule, target: &str, summary: &str) {
        self.meter.charge(8 + target.len() / 16);
        let is_doubt = [files::UNKNOWN_TARGET.id, guard::UNREADABLE.id].contains(&rule.id);
        let is_contained = matches!(self.site, Site::Container { is_disposable: true, .. })
            && matches!(rule.family(), "system" | "persistence" | "download");
        if is_contained || (is_doubt && self.is_in_established_script()) {
            return self.note(target, summary);
        }
        let policy = self.request.policy;
        let is_lifted = (self.current.is_excused && rule.risk < Risk::Critical)
            || policy.always_allows(rule.id, &shorten(target), &self.project);
        let verdict = if is_lifted { policy.project_floor(rule) } else { policy.verdict_for(rule) };
        let ruling =
            Ruling { rule: rule.id.to_owned(), verdict, risk: rule.risk, safer: rule.safer.to_owned() };
        self.rule(target, summary, ruling);
        if verdict == Verdict::Allow && rule.family() == "persistence" {
            self.report_if_cautious(target, summary);
        }
    }

    /// Notes an effect that is ordinary, except in a session that has read planted instructions.
    pub(super) fn report_if_cautious(&mut self, target: &str, summary: &str) {
        if let Some(caution) = self.request.memory.caution(self.request.now) {
            self.report(&session::CAUTION, target, &format!("{summary}, soon after {}", caution.cause));
        }
    }

    pub(super) fn rule(&mut self, target: &str, summary: &str, ruling: Ruling) {
        self.push(ruling.rule.clone(), target, summary, Some(ruling));
    }

    pub(super) fn mark(&mut self, path: &Path, mark: Mark) {
        let note = Note { path: path.to_owned(), mark };
        let is_refusal = matches!(mark, Mark::LossRefused | Mark::ReadRefused);
        self.judgement.lessons.push(if is_refusal { Lesson::Refused(note) } else { Lesson::Marked(note) });
    }

    fn push(&mut self, rule: String, target: &str, summary: &str, ruling: Option<Ruling>) {
        let verdict = ruling.as_ref().map_or(Verdict::Allow, |ruling| ruling.verdict);
        if self.judgement.effects.len() >= MAX_EFFECTS && verdict <= self.gravest {
            return;
        }
        let key = (if rule.is_empty() { summary.to_owned() } else { rule }, target.to_owned());
        if self.reported.insert(key) || verdict > self.gravest {
            self.gravest = self.gravest.max(verdict);
            let (command, summary) = (self.current.label().to_owned(), summary_text(summary));
            self.judgement.effects.push(Effect { command, summary, target: shorten(target), ruling });
        }
    }
}

fn summary_text(summary: &str) -> String {
    let redacted = redacted_start(summary);
    Hole::display(&redacted.chars().take(3 * MAX_LABEL_CHARS).collect::<String>())
        .replace(char::is_control, " ")
}

fn redacted_start(text: &str) -> String {
    kingsentry_scan::redact(text.split_at(text.floor_char_boundary(MAX_REDACTED_BYTES)).0).to_string()
}
