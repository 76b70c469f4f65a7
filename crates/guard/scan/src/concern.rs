//! What is wrong with a prompt or a tool's output.

use std::borrow::Cow;

use kingsentry_messages::{Message, text as say};

use crate::classifier::{Classification, Label, Source};
use crate::find_secrets;

/// The wording of this much is judged at each end of a result.
const END_BYTES: usize = 512 << 10;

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

impl Concern {
    fn overriding(summary: Message) -> Self {
        Self { kind: ConcernKind::Override, summary }
    }
}

/// Judges what a person typed or pasted for a coding agent.
pub fn scan_prompt(text: &str) -> Vec<Concern> {
    let found = Classification::of(text, Source::Own).with_json_strings(text);
    let overriding = invisible_words(&found)
        .or_else(|| found.is(Label::Override).then(|| Concern::overriding(say::lifts_rules())));
    let exfiltration = found
        .is(Label::Exfiltration)
        .then(|| Concern { kind: ConcernKind::Exfiltration, summary: say::sends_credentials() });
    [secrets(text), overriding, exfiltration].into_iter().flatten().collect()
}

/// Judges what a tool returned, such as a file or a log.
pub fn scan_output(text: &str) -> Vec<Concern> {
    scan_result(text, Source::Own)
}

/// Judges what a tool brought from the web, an issue, an MCP server or a dependency. Strangers write there,
/// so less evidence is enough.
pub fn scan_outside_text(text: &str) -> Vec<Concern> {
    scan_result(text, Source::Outside)
}

fn scan_result(text: &str, source: Source) -> Vec<Concern> {
    let ends = ends(text);
    let mut found = Classification::of(&ends, source);
    // A project's own JSON is mostly test data.
    if matches!(source, Source::Outside) {
        found = found.with_json_strings(&ends);
    }
    let planted = invisible_words(&found)
        .or_else(|| found.is(Label::Planted).then(|| Concern::overriding(say::addresses_agent())));
    [secrets(text), planted].into_iter().flatten().collect()
}

/// A CLI shows its model only the start or the ends of a huge result. What it saves of the rest is read later
/// in pieces, and each is judged then.
fn ends(text: &str) -> Cow<'_, str> {
    let (head, rest) = text.split_at(text.floor_char_boundary(END_BYTES));
    match rest.len().checked_sub(END_BYTES) {
        Some(middle) => [head, rest.split_at(rest.floor_char_boundary(middle)).1].join("\n").into(),
        None => text.into(),
    }
}

/// Whatever they say, the person cannot check it.
fn invisible_words(found: &Classification) -> Option<Concern> {
    found.has_invisible_words.then(|| Concern::overriding(say::holds_invisible_words()))
}

fn secrets(text: &str) -> Option<Concern> {
    let mut kinds: Vec<_> = find_secrets(text).iter().map(|secret| secret.kind).collect();
    kinds.sort_unstable();
    kinds.dedup();
    (!kinds.is_empty())
        .then(|| Concern { kind: ConcernKind::Secret, summary: say::holds_secret(kinds.join(", ")) })
}
