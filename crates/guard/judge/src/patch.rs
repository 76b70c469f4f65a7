//! What a patch in the `apply_patch` format does to each file.

use crate::{Action, Replacement};

const ADD: &str = "*** Add File:";
const DELETE: &str = "*** Delete File:";
const UPDATE: &str = "*** Update File:";
const MOVE: &str = "*** Move to:";

/// Empty if the text names no file.
pub fn patch_actions(patch: &str) -> Vec<Action> {
    let mut actions = Vec::new();
    for line in patch.lines() {
        // The tool takes an indented header too, though not within an update, where it is context.
        // To take it for both misses nothing.
        let header = |marker| line.trim_start().strip_prefix(marker).map(|path| path.trim().to_owned());
        if let Some(path) = header(ADD) {
            actions.push(Action::Write { path, content: String::new(), append: false });
        } else if let Some(path) = header(DELETE) {
            actions.push(Action::Delete { path });
        } else if let Some(path) = header(UPDATE) {
            actions.push(Action::Edit { path, replacements: vec![empty()] });
        } else if let (Some(to), Some(Action::Edit { path, .. })) = (header(MOVE), actions.last_mut()) {
            let from = std::mem::replace(path, to.clone());
            actions.insert(actions.len() - 1, Action::Move { from, to });
        } else if let Some(action) = actions.last_mut() {
            extend(action, line);
        }
    }
    for action in &mut actions {
        if let Action::Edit { replacements, .. } = action {
            replacements.retain(|Replacement { old, new }| old != new);
        }
    }
    actions
}

fn extend(action: &mut Action, line: &str) {
    let (sign, text) = line.split_at_checked(1).unwrap_or((" ", line));
    match action {
        Action::Write { content, .. } if sign == "+" => content.extend([text, "\n"]),
        Action::Edit { replacements, .. } if sign == "@" => replacements.push(empty()),
        Action::Edit { replacements, .. } => {
            let Some(Replacement { old, new }) = replacements.last_mut() else { return };
            if matches!(sign, " " | "-") {
                old.extend([text, "\n"]);
            }
            if matches!(sign, " " | "+") {
                new.extend([text, "\n"]);
            }
        }
        _ => {}
    }
}

fn empty() -> Replacement {
    Replacement { old: String::new(), new: String::new() }
}
