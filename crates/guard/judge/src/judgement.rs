//! The judge's answer, which is also the trace that `explain` and the journal show.

use std::cmp::Reverse;
use std::fmt::Write as _;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::memory::Lesson;
use crate::{Risk, Verdict};

/// A refusal names this many findings; a model that has read three has what it needs.
const FINDINGS_IN_A_REASON: usize = 3;

/// One thing that a call would do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effect {
    /// The command or tool that has the effect, with its words resolved.
    pub command: String,
    /// What happens, as a verb phrase: "deletes src/app.js, which has uncommitted edits".
    pub summary: String,
    /// What it happens to: a path, a branch, a host.
    pub target: String,
    /// Absent when no rule cares about the effect.
    pub ruling: Option<Ruling>,
}

/// What the policy says about an effect.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    pub rule: String,
    pub verdict: Verdict,
    pub risk: Risk,
    pub safer: String,
}

/// A path that becomes or stays the agent's own, if the call runs and leaves something there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim(pub PathBuf);

#[must_use]
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Judgement {
    /// In the order in which they would happen. Their text is not redacted.
    pub effects: Vec<Effect>,
    /// The command to run instead, when one of the person's rules rewrites it.
    /// The effects are then those of the new command.
    pub rewrite: Option<Rewrite>,
    pub claims: Vec<Claim>,
    /// Whether the call names a file that is secret by its place, whatever is in it now.
    pub reads_secret_file: bool,
    pub writes_secret_file: bool,
    pub(crate) lessons: Vec<Lesson>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rewrite {
    pub rule: String,
    pub reason: String,
    pub command: String,
}

impl Judgement {
    pub fn verdict(&self) -> Verdict {
        self.rulings().map(|(_, ruling)| ruling.verdict).max().unwrap_or_default()
    }

    pub fn risk(&self) -> Risk {
        self.findings().iter().map(|(_, ruling)| ruling.risk).max().unwrap_or_default()
    }

    /// The effects that the policy objects to, the gravest first.
    pub fn findings(&self) -> Vec<(&Effect, &Ruling)> {
        let mut findings: Vec<_> =
            self.rulings().filter(|(_, ruling)| ruling.verdict > Verdict::Allow).collect();
        findings.sort_by_key(|(_, ruling)| Reverse((ruling.verdict, ruling.risk)));
        findings
    }

    /// What would be lost and the safer way, for the model and the person. `None` if all is allowed.
    pub fn reason(&self) -> Option<String> {
        let findings = self.findings();
        let (_, gravest) = findings.first()?;
        let mut reason = String::new();
        for (effect, ruling) in findings.iter().take(FINDINGS_IN_A_REASON) {
            let _ = write!(reason, "{} {} [{}]. ", effect.subject(), effect.summary, ruling.rule);
        }
        if let Some(more @ 1..) = findings.len().checked_sub(FINDINGS_IN_A_REASON) {
            let _ = write!(reason, "And {more} more. ");
        }
        Some((reason + &gravest.safer).trim_end().to_owned())
    }

    fn rulings(&self) -> impl Iterator<Item = (&Effect, &Ruling)> {
        self.effects.iter().filter_map(|effect| Some((effect, effect.ruling.as_ref()?)))
    }
}

impl Effect {
    fn subject(&self) -> String {
        if self.command.is_empty() { "This".to_owned() } else { format!("`{}`", self.command) }
    }
}
