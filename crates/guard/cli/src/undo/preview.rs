//! What a restore would do, and what it did.

use std::io;

use anyhow::Result;
use kingsentry_files::terminal::escape_text;
use kingsentry_messages::{Message, undo as say};
use kingsentry_undo::{Action, Diff, History, Plan, Restored, Store, shown};

use super::Screen;
use crate::output::local_time;

pub(super) fn plan(plan: &Plan, history: &History, screen: &mut Screen<'_>) -> io::Result<()> {
    let steps = history.steps().iter().filter(|step| plan.calls.contains(step.call()));
    let steps: Vec<_> = steps.filter(|step| step.has_changes() || plan.calls.len() == 1).collect();
    screen.say(&say::taking_back(plan.project.display()))?;
    for call in steps.iter().map(|step| step.call()) {
        screen.line(format_args!("  {}  {}  {}", call.short_id(), local_time(call.time), call.subject))?;
    }
    if steps.iter().any(|step| step.is_open) {
        screen.say(&say::open_warning())?;
    }
    if plan.is_empty() {
        return screen.say(&say::already_back());
    }
    let free = || plan.actions().filter(|action| action.obstacle.is_none());
    group(&say::to_restore(), free().filter(|action| !action.removes()), plan, screen)?;
    group(&say::to_remove(), free().filter(|action| action.removes()), plan, screen)?;
    group(&say::left_alone(), plan.actions().filter(|action| action.obstacle.is_some()), plan, screen)
}

pub(super) fn outcome(
    shown: &Plan,
    Restored { call, plan }: &Restored,
    screen: &mut Screen<'_>,
) -> io::Result<()> {
    let stopped = plan.actions().zip(shown.actions()).filter(|(done, shown)| done.obstacle != shown.obstacle);
    group(&say::not_restored(), stopped.map(|(done, _)| done), plan, screen)?;
    let count = plan.actions().filter(|action| action.obstacle.is_none()).count();
    screen.say(&say::restored(count, plan.actions().count(), call.short_id()))
}

pub(super) fn diffs(plan: &Plan, store: &Store, screen: &mut Screen<'_>) -> Result<()> {
    for (path, diff) in store.preview(plan)? {
        let path = shown(path, &plan.project);
        screen.line(format_args!("--- a/{path}"))?;
        screen.line(format_args!("+++ b/{path}"))?;
        match diff {
            Diff::Text(text) => write!(screen.out, "{}", escape_text(&text))?,
            Diff::Binary => screen.say(&say::binary())?,
            Diff::Omitted => screen.say(&say::omitted())?,
        }
    }
    Ok(())
}

fn group<'a>(
    title: &Message,
    actions: impl Iterator<Item = &'a Action>,
    plan: &Plan,
    screen: &mut Screen<'_>,
) -> io::Result<()> {
    let mut actions = actions.peekable();
    if actions.peek().is_some() {
        screen.say(title)?;
    }
    actions.try_for_each(|action| {
        let subject = action.subject(&plan.project);
        let line = action.obstacle.iter().fold(subject, |subject, why| say::because(subject, why.message()));
        screen.line(format_args!("  {}", line.render(screen.language)))
    })
}
