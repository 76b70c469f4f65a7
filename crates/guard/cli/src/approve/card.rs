//! A request as lines of text, with what the pages' cards show.

use jiff::Timestamp;
use kingsentry_gateway::api::{Approval, Resolution};
use kingsentry_journal::EventType;
use kingsentry_judge::{Risk, Verdict};
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, approval as say};
use kingsentry_preview::{CallPreview, LossGroup, LostItem};

use crate::output::{language, local_time, spoken};

/// All that the person needs to decide, as inert lines.
pub(crate) fn describe(approval: &Approval) -> String {
    let offers = approval.always_allow.iter().map(|entry| say::always_would_cover(&entry.covers));
    card(approval, offers)
}

/// The request once it is answered. It speaks of "always" only if that was the answer.
pub(super) fn answered(approval: &Approval, resolution: Resolution) -> String {
    let entries = approval.always_allow.iter().filter(|_| matches!(resolution, Resolution::AllowAlways));
    card(approval, entries.map(|entry| say::always_covers(&entry.covers)))
}

fn card(approval: &Approval, last_lines: impl Iterator<Item = Message>) -> String {
    let state = match approval.held_until {
        Some(until) => say::held_until(local_time(until)),
        None => say::refused_at(local_time(approval.requested_at)),
    };
    let mut lines =
        vec![say::code(&approval.approval_id, &approval.source_framework, risk(approval.risk_level), state)];
    lines.extend(call(approval));
    lines.push(say::directory(&approval.directory));
    let preview = approval.preview.as_ref().filter(|preview| !preview.groups.is_empty());
    let objections: Vec<_> =
        approval.effects.iter().filter(|effect| effect.verdict > Verdict::Allow).collect();
    if objections.is_empty() || approval.event_type == EventType::PrePrompt {
        lines.push(say::why(approval.reason.as_deref().unwrap_or_default()));
    } else if let Some(preview) = preview {
        lines.extend(losses(preview, approval));
    } else {
        lines.extend(
            objections.iter().map(|it| say::effect(&it.summary, it.rule.as_deref().unwrap_or_default())),
        );
    }
    lines.extend(last_lines);
    lines.iter().map(|line| spoken(line) + "\n").collect()
}

/// What comes of an answer. Without `retry_until`, the call was still held.
pub(crate) fn outcome(approval: &Approval, resolution: Resolution, retry_until: Option<Timestamp>) -> String {
    spoken(&match (resolution, retry_until.map(local_time)) {
        (Resolution::Deny, _) => say::refused(),
        (Resolution::AllowAlways, _) => say::always_allowed(),
        (Resolution::AllowOnce, None) => say::goes_ahead(),
        (Resolution::AllowOnce, Some(_)) if approval.supervised => say::agent_is_woken(),
        (Resolution::AllowOnce, Some(time)) if approval.event_type == EventType::PrePrompt => {
            say::send_again(time)
        }
        (Resolution::AllowOnce, Some(time)) => say::retry_passes(time),
    })
}

pub(crate) fn risk(risk: Risk) -> Message {
    match risk {
        Risk::Low => say::low_risk(),
        Risk::Medium => say::medium_risk(),
        Risk::High => say::high_risk(),
        Risk::Critical => say::critical_risk(),
    }
}

fn call(approval: &Approval) -> Vec<Message> {
    let command = approval.command.as_deref().unwrap_or_default();
    let excerpt = approval.preview.as_ref().and_then(|preview| preview.excerpt.as_ref());
    let numbered = |number: usize, text: &str| verbatim(format!("{number:9}  {text}"));
    match (approval.event_type, approval.tool_name.as_deref(), &approval.tool_input, excerpt) {
        (EventType::PrePrompt, ..) => vec![say::prompt(command)],
        (_, Some(tool), Some(input), _) if tool != "bash" => vec![say::call(format!("{tool} {input}"))],
        (.., None) => vec![say::command(command)],
        (.., Some(excerpt)) => {
            let whole = excerpt.command.iter().flat_map(|command| command.lines().zip(1..));
            let whole = whole.map(|(text, number)| numbered(number, text));
            let risky = excerpt.lines.iter().map(|line| numbered(line.number, &line.text));
            whole.chain([say::long_command(excerpt.line_count)]).chain(risky).collect()
        }
    }
}

fn losses(preview: &CallPreview, approval: &Approval) -> Vec<Message> {
    let unseen = preview.steps.iter().filter(|step| approval.command.as_ref() != Some(step));
    let mut lines: Vec<_> = unseen.map(say::runs).collect();
    for group in &preview.groups {
        let total =
            group.bytes.map_or(verbatim(group.count), |bytes| say::count_and_size(group.count, size(bytes)));
        lines.push(say::group(group.title.get(language()), total, &group.rule));
        lines.extend(group.items.iter().flat_map(|item| item_lines(item, group)));
        let more = group.count.saturating_sub(group.items.len());
        let undo = group.beyond_undo.map(|count| match count {
            0 => say::undo_brings_back(),
            all if all == group.count => say::beyond_undo(),
            some => say::partly_beyond_undo(some),
        });
        lines.extend(
            (more > 0).then(|| say::more_items(more)).into_iter().chain(undo).map(|line| indented(1, &line)),
        );
    }
    lines.extend(preview.is_abridged.then(|| say::see_all(&approval.approval_id)));
    lines
}

fn item_lines(item: &LostItem, group: &LossGroup) -> Vec<Message> {
    let name = item.path.as_deref().or(item.effect.as_ref().map(|effect| effect.get(language())));
    let name = verbatim(name.unwrap_or_default());
    let stands_out = item.is_beyond_undo && group.beyond_undo != Some(group.count);
    let mut lines = vec![indented(1, &if stands_out { say::item_beyond_undo(name) } else { name })];
    if let Some(lost) = &item.lines {
        lines.extend(lost.first.iter().map(|line| indented(2, &verbatim(line.replace('\t', "    ")))));
        let more = lost.count.saturating_sub(lost.first.len());
        lines.extend((more > 0).then(|| indented(2, &say::more_lines(more))));
    }
    lines
}

fn size(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{} KiB", bytes.div_ceil(1 << 10)),
        _ => format!("{} MiB", bytes.div_ceil(1 << 20)),
    }
}

fn indented(depth: usize, line: &Message) -> Message {
    verbatim("  ".repeat(depth) + &line.render(language()))
}
