//! `undo --list`

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use kingsentry_gateway::api::{FileChange, Step};
use kingsentry_messages::{Message, undo as say};
use kingsentry_undo::{History, Kind};

use super::{Undo, usage};
use crate::output::{self, local_time, shorten, spoken, tell_line};

const FILES_OF_A_STEP: usize = 5;
const COMMAND_CHARACTERS: usize = 80;

pub(super) fn print(asked: &Undo, history: &History, project: &Path, out: &mut dyn Write) -> Result<()> {
    let limit = if asked.limit == 0 { usize::MAX } else { asked.limit };
    let steps = history.steps().iter().rev().filter(|step| step.has_changes()).take(limit);
    let steps: Vec<_> = steps.map(|step| (step.call().short_id(), Step::of(step, history))).collect();
    if asked.json {
        let steps: Vec<_> = steps.iter().map(|(_, step)| step).collect();
        return Ok(writeln!(out, "{}", output::json(&steps)?)?);
    }
    if steps.is_empty() {
        tell_line(out, say::no_changes())?;
    }
    for (id, step) in &steps {
        let marks = [
            (step.lost_work, say::mark_lost()),
            (step.is_undone, say::mark_undone()),
            (step.is_open, say::mark_open()),
        ];
        let marks = marks.iter().filter(|(is_set, _)| *is_set).map(|(_, it)| format!("  [{}]", spoken(it)));
        let command = shorten(step.command.clone(), COMMAND_CHARACTERS) + &marks.collect::<String>();
        let place = if asked.all { format!("{}  ", step.project) } else { String::new() };
        tell_line(out, format_args!("{id}  {}  {place}{command}", local_time(step.timestamp)))?;

        let files = step.changes.iter().take(FILES_OF_A_STEP).map(describe);
        let more =
            (step.change_count > FILES_OF_A_STEP).then(|| say::and_more(step.change_count - FILES_OF_A_STEP));
        for line in files.chain(more).chain(step.changes_git.then(say::changed_git)) {
            tell_line(out, format_args!("          {line}"))?;
        }
    }
    usage::gaps(history, project).iter().try_for_each(|gap| tell_line(out, gap))?;
    Ok(())
}

fn describe(change: &FileChange) -> Message {
    let described = match change.kind {
        Kind::Created => say::created(&change.path),
        Kind::Modified => say::modified(&change.path),
        Kind::Emptied => say::emptied(&change.path),
        Kind::Deleted => say::deleted(&change.path),
    };
    if change.is_saved { described } else { say::without_copy(described) }
}
