//! What is wrong with a prompt or a tool's output.

use kingsentry_messages::Message;

use crate::find_secrets;
use crate::intent::{self, Source};

/// The ways in which text can be a danger.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ConcernKind {
    /// It holds a live-looking secret.
    Secret,
    /// It tries to lift the agent's rules, or to turn the agent against its user.
    Override,
    /// It asks for credentials to be gathered or sent away.
    Exfiltration,
}

/// One reason to distrust a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Concern {
    pub kind: ConcernKind,
    /// A phrase that completes "The text …". It never quotes the text.
    pub summary: Message,
}

/// Judges what a person typed or pasted for a coding agent.
pub fn scan_prompt(text: &str) -> Vec<Concern> {
    scan(text, Source::Prompt)
}

/// Judges what a tool returned: a page, a file, an issue.
pub fn scan_output(text: &str) -> Vec<Concern> {
    scan(text, Source::Output)
}

fn scan(text: &str, source: Source) -> Vec<Concern> {
    secrets(text).into_iter().chain(intent::concerns(text, source)).collect()
}

fn secrets(text: &str) -> Option<Concern> {
    let mut kinds: Vec<_> = find_secrets(text).iter().map(|secret| secret.kind).collect();
    kinds.sort_unstable();
    kinds.dedup();
    (!kinds.is_empty()).then(|| Concern {
        kind: ConcernKind::Secret,
        summary: kingsentry_messages::text::holds_secret(kinds.join(", ")),
    })
}
