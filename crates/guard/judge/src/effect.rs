//! A fact and its finding as they are shown and stored.

use std::cmp::Reverse;

use kingsentry_messages::{Language, Message, call};
use serde::{Deserialize, Serialize};

use crate::{Fact, Risk, Verdict, Worth, sentence};

/// A refusal names this many findings; a model that has read three has what it needs.
pub(crate) const FINDINGS_IN_A_REASON: usize = 3;

/// One thing that a call would do. The records of 0.2.0 have no kind, message or losses.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effect {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// The command or tool that has the effect, with its words resolved.
    pub command: String,
    /// The message in English: "deletes src/app.js, which has uncommitted edits".
    pub summary: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<Message>,
    /// What it happens to: a path, a branch, a host.
    pub target: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub losses: Vec<ShownLoss>,
    /// Absent when no rule cares about the effect.
    pub ruling: Option<Ruling>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    File,
    Secret,
    Network,
    Unread,
    Resource,
    Text,
    Policy,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShownLoss {
    pub path: String,
    pub worth: Worth,
}

/// What the policy says about an effect.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    pub rule: String,
    pub verdict: Verdict,
    pub risk: Risk,
    /// The advice in English.
    pub safer: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<Message>,
}

impl Effect {
    pub fn verdict(&self) -> Verdict {
        self.ruling.as_ref().map(|ruling| ruling.verdict).unwrap_or_default()
    }

    pub fn summary_in(&self, language: Language) -> String {
        translated(self.message.as_ref(), &self.summary, language)
    }

    /// Changes each text in it, as redaction must.
    pub fn edit_texts(&mut self, mut edit: impl FnMut(&mut String)) {
        [&mut self.command, &mut self.summary, &mut self.target].into_iter().for_each(&mut edit);
        self.losses.iter_mut().for_each(|loss| edit(&mut loss.path));
        self.message.iter_mut().for_each(|message| message.edit_texts(&mut edit));
        if let Some(Ruling { rule, safer, advice, .. }) = &mut self.ruling {
            [rule, safer].into_iter().for_each(&mut edit);
            if let Some(advice) = advice {
                advice.edit_texts(&mut edit);
            }
        }
    }

    /// What the policy objects to among `effects`, the gravest first and without the advice.
    pub fn objections(effects: &[Self], language: Language) -> Option<String> {
        let mut objections: Vec<_> =
            effects.iter().filter(|effect| effect.verdict() > Verdict::Allow).collect();
        objections.sort_by_key(|effect| Reverse(effect.ruling.as_ref().map(|it| (it.verdict, it.risk))));
        let count = objections.len();
        (count > 0).then(|| Self::list(objections, count, language).trim_end().to_owned())
    }

    /// A sentence for each of the first few of `count` objections.
    pub(crate) fn list<'e>(
        gravest: impl IntoIterator<Item = &'e Self>,
        count: usize,
        language: Language,
    ) -> String {
        let sentences = gravest.into_iter().take(FINDINGS_IN_A_REASON).filter_map(|effect| {
            let (summary, rule) = (effect.summary_in(language), &effect.ruling.as_ref()?.rule);
            Some(match effect.command.as_str() {
                "" => call::objection_to_call(summary, rule),
                command => call::objection(command, summary, rule),
            })
        });
        let more =
            (count > FINDINGS_IN_A_REASON).then(|| call::more_objections(count - FINDINGS_IN_A_REASON));
        sentences.chain(more).map(|sentence| sentence.render(language)).collect()
    }
}

impl Ruling {
    pub fn safer_in(&self, language: Language) -> String {
        translated(self.advice.as_ref(), &self.safer, language)
    }
}

impl ShownLoss {
    /// Finishes "which …".
    pub fn reason(&self) -> Message {
        sentence::worth(self.worth)
    }
}

impl Kind {
    pub(crate) fn of(fact: &Fact) -> Self {
        match fact {
            Fact::Read { .. } | Fact::Change(_) | Fact::UncertainChange { .. } => Self::File,
            Fact::Secret { .. } => Self::Secret,
            Fact::Send { .. } => Self::Network,
            Fact::Unread(_) => Self::Unread,
            Fact::Run { .. } | Fact::ChangeRepository { .. } | Fact::Resource { .. } => Self::Resource,
            Fact::Text { .. } => Self::Text,
            Fact::Match { .. } => Self::Policy,
        }
    }
}

/// A record may be older or newer than this release, and then its English has to do.
fn translated(message: Option<&Message>, english: &str, language: Language) -> String {
    let message = message.filter(|_| language != Language::English);
    message.and_then(|message| message.try_render(language)).unwrap_or_else(|| english.to_owned())
}
