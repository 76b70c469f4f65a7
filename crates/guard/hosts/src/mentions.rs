//! The files that a host pastes into a prompt which names them as `@path`. No tool call announces that.

use std::collections::BTreeSet;
use std::path::Path;

use kingsentry_judge::Action;

use crate::payload::text;
use crate::{Event, EventKind};

/// A pasted log may be full of `@`, and each one costs a look at the disk.
const MAX_MENTIONS: usize = 1024;
const MAX_PATH_BYTES: usize = 1024;

/// Adds a read of each file that the prompt mentions.
pub(crate) fn add_reads(event: &mut Event, home: &Path) {
    let Some(prompt) = prompt(event) else { return };
    let directory = event.directory.clone().unwrap_or_default();
    let is_file = |path: &&str| {
        path.strip_prefix("~/").map_or_else(|| directory.join(path), |it| home.join(it)).is_file()
    };
    let paths: BTreeSet<_> = mentions(prompt).take(MAX_MENTIONS).flat_map(readings).collect();
    let reads: Vec<_> =
        paths.into_iter().filter(is_file).map(|path| Action::Read { path: path.into() }).collect();
    event.actions.extend(reads);
}

/// For a host that has put the files into the prompt already, each under a heading.
pub(crate) fn pasted_files(event: &Event) -> Vec<Action> {
    let lines = prompt(event).unwrap_or_default().lines();
    let paths = lines
        .filter_map(|line| line.strip_prefix("Content from ")?.trim_start_matches('@').strip_suffix(':'));
    paths.map(|path| Action::Read { path: path.to_owned() }).collect()
}

pub(crate) fn prompt(event: &Event) -> Option<&str> {
    text(event.payload.as_object().filter(|_| event.kind == EventKind::Prompt)?, "prompt")
}

/// What follows each `@` that is not part of an address. Grok looks past blanks.
fn mentions(prompt: &str) -> impl Iterator<Item = &str> {
    prompt.match_indices('@').filter_map(|(at, _)| {
        let (before, after) = (prompt.get(..at)?, prompt.get(at + 1..)?);
        let after = after.get(..after.floor_char_boundary(MAX_PATH_BYTES))?.trim_start();
        let path = match after.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => after.split(char::is_whitespace).next(),
        };
        path.filter(|_| !before.ends_with(|last: char| last.is_ascii_alphanumeric()))
    })
}

/// The word as it stands, and without a range of lines or the sentence's punctuation.
fn readings(word: &str) -> impl Iterator<Item = &str> {
    let without_lines = word.split(['#', ':']).next().unwrap_or(word);
    let trimmed = without_lines.trim_end_matches(|last: char| !last.is_ascii_alphanumeric());
    [word, without_lines, trimmed].into_iter()
}
