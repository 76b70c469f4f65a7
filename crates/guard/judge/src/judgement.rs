//! The judge's answer: the facts, what the policy finds in them, and both put into words.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use kingsentry_messages::{Language, Message, call, files};
use serde::{Deserialize, Serialize};

use crate::display::{Roots, shorten};
use crate::effect::FINDINGS_IN_A_REASON;
use crate::finding::{is_about_doubt, target_of};
use crate::memory::Lesson;
use crate::rules::session;
use crate::{
    Effect, Fact, Finding, Hosts, Kind, Loss, Observation, Operation, Risk, Ruling, ShownLoss, Unread,
    Verdict, places, sentence,
};

/// A path that becomes or stays the agent's own, if the call runs and leaves something there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim(pub PathBuf);

#[must_use]
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[expect(clippy::struct_excessive_bools, reason = "each answers a question of its own")]
pub struct Judgement {
    /// The command to run instead, when one of the person's rules rewrites it.
    /// The facts are then those of the new command.
    pub rewrite: Option<Rewrite>,
    pub claims: Vec<Claim>,
    /// Whether the call names a file that is secret by its place, whatever is in it now.
    pub reads_secret_file: bool,
    pub writes_secret_file: bool,
    /// Whether what the call returns is outside text. See [`crate::Action::OutsideText`].
    pub brings_outside_text: bool,
    /// What the session is to keep of a prompt or of outside text.
    pub fingerprints: Vec<crate::Fingerprint>,
    /// Shows only each program's name, for a call whose arguments may be secret.
    pub hides_arguments: bool,
    pub(crate) observations: Vec<Observation>,
    /// In the order of the observations. Those that end in "allow" are here too.
    pub(crate) findings: Vec<Finding>,
    pub(crate) lessons: Vec<Lesson>,
    pub(crate) roots: Roots,
    /// Why the session is under caution, if it is.
    pub(crate) caution: Option<Message>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rewrite {
    pub rule: String,
    pub reason: String,
    pub command: String,
}

/// The facts.
impl Judgement {
    /// In the order in which they would happen. Their text is not redacted.
    pub fn observations(&self) -> &[Observation] {
        &self.observations
    }

    pub fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.observations.iter().map(|observation| &observation.fact)
    }

    /// The folder whose work is at stake. Empty if there was nothing to judge.
    pub fn project(&self) -> &Path {
        &self.roots.project
    }

    /// An agent that was started in the home, or above it, has no project.
    pub fn is_in_project(&self, path: &Path) -> bool {
        self.roots.is_in_project(path)
    }

    pub fn losses(&self) -> impl Iterator<Item = &Loss> {
        self.facts().flat_map(Fact::losses)
    }

    /// Whether the call may change more than its facts name.
    pub fn runs_unread_code(&self) -> bool {
        self.facts().any(|fact| match fact {
            Fact::Unread(Unread::Search { .. } | Unread::Value { .. }) => false,
            Fact::Unread(_) | Fact::UncertainChange { .. } => true,
            Fact::Resource { harm, .. } => harm.is_some_and(is_about_doubt),
            _ => false,
        })
    }
}

/// The findings.
impl Judgement {
    pub fn verdict(&self) -> Verdict {
        self.findings.iter().map(|finding| finding.verdict).max().unwrap_or_default()
    }

    pub fn risk(&self) -> Risk {
        self.objections().map(|finding| finding.risk).max().unwrap_or_default()
    }

    /// What the policy objects to, the gravest first.
    pub fn findings(&self) -> Vec<&Finding> {
        let (mut findings, mut is_new) = (self.findings_with_repeats(), self.repeat_filter());
        findings.retain(|finding| is_new(finding.index));
        findings
    }

    /// As [`Self::findings`], with a harm once for each command that has it. An approval is for each.
    pub fn findings_with_repeats(&self) -> Vec<&Finding> {
        let mut findings: Vec<_> = self.objections().collect();
        findings.sort_by_key(|finding| Reverse((finding.verdict, finding.risk)));
        findings
    }

    /// The observations that the policy objects to.
    pub fn objected(&self) -> impl Iterator<Item = &Observation> {
        self.objections().filter_map(|finding| self.observations.get(finding.index))
    }

    pub fn observation_of(&self, finding: &Finding) -> Option<&Observation> {
        self.observations.get(finding.index)
    }

    /// Whether the rule with this id is about any of the facts, whatever its verdict.
    pub fn meets(&self, rule: &str) -> bool {
        self.findings.iter().any(|finding| finding.rule == rule)
    }

    /// Says of each observation's index whether a reader has yet to hear of it.
    fn repeat_filter(&self) -> impl FnMut(usize) -> bool {
        let mut told = HashSet::new();
        move |index| match self.observations.get(index) {
            Some(Observation { fact: fact @ Fact::Resource { .. }, setting, step }) => told.insert((
                fact,
                setting,
                step.is_excused,
                self.finding_at(index).map(|it| it.verdict as u8),
            )),
            _ => true,
        }
    }

    fn objections(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.verdict > Verdict::Allow)
    }
}

/// The sentences.
impl Judgement {
    /// What would be lost and the safer way, for the model. `None` if all is allowed.
    pub fn reason(&self) -> Option<String> {
        self.reason_in(Language::English)
    }

    pub fn reason_in(&self, language: Language) -> Option<String> {
        let findings = self.findings();
        let gravest: Vec<_> =
            findings.iter().take(FINDINGS_IN_A_REASON).filter_map(|it| self.effect_of(it)).collect();
        let advice = findings.first()?.advice.render(language);
        Some((Effect::list(&gravest, findings.len(), language) + &advice).trim_end().to_owned())
    }

    /// A path as a person in the project would write it, without secrets.
    pub fn show(&self, path: &Path) -> String {
        shorten(&self.roots.show(path))
    }

    /// What `operation` does to one of its losses.
    pub fn sentence_of(&self, operation: Operation, loss: &Loss) -> Message {
        files::which(sentence::act(operation, &self.show(&loss.path)), sentence::worth(loss.worth))
    }

    /// Whether files with this path's name or place are there to hold secrets.
    pub fn is_named_like_secret(&self, path: &Path, hosts: Hosts<'_>) -> bool {
        places::secrecy(path, &self.roots.home, hosts).is_some()
    }

    pub fn effect_of(&self, finding: &Finding) -> Option<Effect> {
        self.effect_at(finding.index)
    }

    /// In the order in which they would happen. Of more than `most`, the gravest are kept, and
    /// then those that say what was not read.
    pub fn effects(&self, most: usize) -> Vec<Effect> {
        let is_told = |(_, seen): &(usize, &Observation)| {
            !matches!(seen.fact, Fact::Run { .. } | Fact::Read { .. } | Fact::ChangeRepository { .. })
        };
        let mut told: Vec<_> = self.observations.iter().enumerate().filter(is_told).collect();
        let mut is_new = self.repeat_filter();
        told.retain(|(index, _)| is_new(*index));
        if told.len() > most {
            told.sort_by_cached_key(|(index, seen)| {
                let verdict = self.finding_at(*index).map(|finding| finding.verdict).unwrap_or_default();
                Reverse((verdict, matches!(seen.fact, Fact::Unread(_))))
            });
            told.truncate(most);
            told.sort_unstable_by_key(|(index, _)| *index);
        }
        told.into_iter().filter_map(|(index, _)| self.effect_at(index)).collect()
    }

    fn finding_at(&self, index: usize) -> Option<&Finding> {
        self.findings.get(self.findings.binary_search_by_key(&index, |finding| finding.index).ok()?)
    }

    fn effect_at(&self, index: usize) -> Option<Effect> {
        let (Observation { step, fact, .. }, finding) =
            (self.observations.get(index)?, self.finding_at(index));
        let mut message = sentence::of(fact, finding, &self.roots)?;
        if let Some(cause) =
            self.caution.clone().filter(|_| finding.is_some_and(|it| it.rule == session::CAUTION.id))
        {
            message = call::under_caution(message, cause);
        }
        message.edit_texts(&mut |text| *text = shorten(text));
        let shown = |loss: &Loss| ShownLoss { path: self.show(&loss.path), worth: loss.worth };
        Some(Effect {
            kind: Some(Kind::of(fact)),
            command: if self.hides_arguments { program_of(step.label()) } else { step.label() }.to_owned(),
            summary: message.to_string(),
            message: Some(message),
            target: finding.map_or_else(|| target_of(fact, &self.roots), |finding| finding.target.clone()),
            losses: fact.losses().iter().map(shown).collect(),
            ruling: finding.map(|finding| Ruling {
                rule: finding.rule.clone(),
                verdict: finding.verdict,
                risk: finding.risk,
                safer: finding.advice.to_string(),
                advice: Some(finding.advice.clone()),
            }),
        })
    }
}

/// The name that a command starts with.
pub fn program_of(command: &str) -> &str {
    let is_in_name = |character: char| character.is_alphanumeric() || "_-./".contains(character);
    command.trim_start().split(|character| !is_in_name(character)).next().unwrap_or_default()
}
