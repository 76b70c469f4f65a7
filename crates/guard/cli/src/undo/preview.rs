//! What a restore would do, and what it did.

use std::collections::HashSet;
use std::io::{self, Write};

use anyhow::Result;
use kingsentry_files::terminal::escape_text;
use kingsentry_messages::{Message, undo as say};
use kingsentry_undo::{Action, Diff, History, Plan, Restored, Store, shown};

use crate::output::{local_time, tell_line};

/// `unforced` is what a forced `plan` would be without `--force`.
pub(super) fn plan(
    plan: &Plan,
    unforced: Option<&Plan>,
    history: &History,
    out: &mut dyn Write,
) -> io::Result<()> {
    let steps = history.steps().iter().filter(|step| plan.calls.contains(step.call()));
    let steps: Vec<_> = steps.filter(|step| step.has_changes() || plan.calls.len() == 1).collect();
    tell_line(out, say::taking_back(plan.project.display()))?;
    for call in steps.iter().map(|step| step.call()) {
        tell_line(out, format_args!("  {}  {}  {}", call.short_id(), local_time(call.time), call.subject))?;
    }
    if steps.iter().any(|step| step.is_open) {
        tell_line(out, say::open_warning())?;
    }
    if plan.is_empty() {
        return tell_line(out, say::already_back());
    }
    let free = || plan.actions().filter(|action| action.obstacle.is_none());
    group(&say::to_restore(), free().filter(|action| !action.removes()), plan, out)?;
    group(&say::to_remove(), free().filter(|action| action.removes()), plan, out)?;
    if let Some(unforced) = unforced {
        let name = |action: &Action| action.subject(&plan.project).to_string();
        let done: HashSet<_> = free().map(name).collect();
        let forced =
            unforced.actions().filter(|action| action.obstacle.is_some() && done.contains(&name(action)));
        group(&say::forced(), forced, plan, out)?;
    }
    group(&say::left_alone(), plan.actions().filter(|action| action.obstacle.is_some()), plan, out)
}

pub(super) fn outcome(
    shown: &Plan,
    Restored { call, plan }: &Restored,
    out: &mut dyn Write,
) -> io::Result<()> {
    let stopped = plan.actions().zip(shown.actions()).filter(|(done, shown)| done.obstacle != shown.obstacle);
    group(&say::not_restored(), stopped.map(|(done, _)| done), plan, out)?;
    let count = plan.actions().filter(|action| action.obstacle.is_none()).count();
    tell_line(out, say::restored(count, plan.actions().count(), call.short_id()))
}

pub(super) fn diffs(plan: &Plan, store: &Store, out: &mut dyn Write) -> Result<()> {
    for (path, diff) in store.preview(plan)? {
        let path = shown(path, &plan.project);
        tell_line(out, format_args!("--- a/{path}"))?;
        tell_line(out, format_args!("+++ b/{path}"))?;
        match diff {
            Diff::Text(text) => write!(out, "{}", escape_text(&text))?,
            Diff::Binary => tell_line(out, say::binary())?,
            Diff::Omitted => tell_line(out, say::omitted())?,
        }
    }
    Ok(())
}

fn group<'a>(
    title: &Message,
    actions: impl Iterator<Item = &'a Action>,
    plan: &Plan,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut actions = actions.peekable();
    if actions.peek().is_some() {
        tell_line(out, title)?;
    }
    actions.try_for_each(|action| {
        let subject = action.subject(&plan.project);
        let line = action.obstacle.iter().fold(subject, |subject, why| say::because(subject, why.message()));
        tell_line(out, format_args!("  {line}"))
    })
}
