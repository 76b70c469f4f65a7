//! The messages of the daemon's commits. A subject is made from the change, as a reply may say anything.

use std::fs;

use kingsentry_git::{Git, GitError, records};
use kingsentry_protocol::AgentId;
use kingsentry_scan::redact;

const MAX_SUBJECT_CHARACTERS: usize = 72;
const MAX_REPLY_CHARACTERS: usize = 500;
const MAX_LISTED_COMMITS: &str = "--max-count=20";

/// The turn whose changes a commit saves.
pub(crate) struct CommitContext {
    pub(crate) agent: AgentId,
    /// `None` if the turn failed or was stopped.
    pub(crate) reply: Option<String>,
}

/// Such as "Add a.js and update b.js". `None` if the two trees are the same.
pub(super) fn summary(git: &Git, from: &str, to: &str) -> Result<Option<String>, GitError> {
    let listing = git.run(&["diff-tree", "-r", "-z", "--name-status", "--find-renames", from, to], &[])?;
    let mut fields =
        records(&listing).map(|field| redact(&String::from_utf8_lossy(field)).replace('\n', " "));
    let mut changes = Vec::new();
    while let Some((status, path)) = fields.next().zip(fields.next()) {
        changes.push(match status.chars().next() {
            Some('A') => ("add", path),
            Some('D') => ("remove", path),
            Some('R') => ("rename", format!("{path} to {}", fields.next().unwrap_or_default())),
            _ => ("update", path),
        });
    }
    changes.sort();
    // As many files are named as fit, and at least one.
    let fits =
        |named: &usize| *named == 1 || describe(&changes, *named).chars().count() <= MAX_SUBJECT_CHARACTERS;
    Ok((1..=changes.len().min(MAX_SUBJECT_CHARACTERS)).rfind(fits).map(|named| describe(&changes, named)))
}

/// Names the first `named` changes, each a verb and a file, and counts the others.
fn describe(changes: &[(&str, String)], named: usize) -> String {
    let (mut parts, mut last_verb) = (Vec::new(), "");
    for (verb, file) in changes.iter().take(named) {
        parts.push(if *verb == last_verb { file.clone() } else { format!("{verb} {file}") });
        last_verb = verb;
    }
    let verb = if changes.iter().skip(named).all(|(verb, _)| *verb == last_verb) { "" } else { "change " };
    match changes.len() - named {
        0 => {}
        1 => parts.push(format!("{verb}1 more file")),
        more => parts.push(format!("{verb}{more} more files")),
    }
    let last = parts.pop().unwrap_or_default();
    let mut text = if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) };
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}

/// The subject that git has prepared for a merge which an agent began.
pub(super) fn of_unconcluded_merge(git: &Git) -> Result<String, GitError> {
    let prepared = fs::read_to_string(git.path_of("MERGE_MSG")?).unwrap_or_default();
    Ok(redact(prepared.lines().next().unwrap_or("Merge")).into_owned())
}

/// The body is the reply's first paragraph, in which agents say what they did.
pub(super) fn of_turn(subject: &str, turn: Option<&CommitContext>) -> String {
    let Some(CommitContext { agent, reply }) = turn else { return subject.to_owned() };
    // The cut comes last, because half a secret no longer looks like one.
    let reply = redact(reply.as_deref().unwrap_or("The turn ended before the agent had finished."));
    let paragraph = reply.trim().split("\n\n").next().filter(|paragraph| !paragraph.is_empty());
    let paragraph = paragraph.filter(|paragraph| paragraph.chars().count() <= MAX_REPLY_CHARACTERS);
    [Some(subject), paragraph, Some(&format!("Agent: {agent}"))]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n\n")
}

/// `subject`, and below it those of the commits that `tip` has and `others` lack.
pub(super) fn of_merge(git: &Git, subject: &str, tip: &str, others: &[&str]) -> Result<String, GitError> {
    let log =
        ["rev-list", "--no-merges", "--reverse", "--no-commit-header", "--format=- %s", MAX_LISTED_COMMITS];
    let subjects = git.text(&[&log[..], &[tip, "--not"], others, &["--"]].concat())?;
    Ok(redact(&format!("{subject}\n\n{subjects}")).into_owned())
}
