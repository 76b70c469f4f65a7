//! Keeps an agent that was shown a mask from writing it over the secret.

use std::collections::BTreeSet;

use kingsentry_messages::masking as say;

use super::Analysis;
use crate::places::file_name;
use crate::rules::secret;
use crate::words::fits_one_of;
use crate::{Action, Fact, FileChange, Operation, Target, Unread, mask_for, masked_names};

/// A mask in a new report or log takes the place of nothing.
const PROSE: &str = "*.md *.txt *.log";
const MAX_FILE_BYTES: usize = 1 << 20;

impl Analysis<'_> {
    /// `action` has just been followed, and its facts start at `first`. It goes by the action's own
    /// text, since what an editor such as `sed` leaves in a file is often not known.
    pub(super) fn check_masks(&mut self, action: &Action, first: usize) {
        let masks = masks_in(action);
        if masks.is_empty() {
            return;
        }
        let facts = self.trace.observations.iter().skip(first).map(|seen| &seen.fact);
        let targets: Vec<_> = facts
            .filter_map(|fact| match fact {
                Fact::Change(change) if self.may_put(&masks, change) => {
                    Some((Target::Path(change.path.clone()), self.files.show(&change.path)))
                }
                Fact::Unread(Unread::Destination { pattern }) => Some((pattern.into(), pattern.clone())),
                _ => None,
            })
            .collect();
        for (target, shown) in targets {
            self.report(&secret::MASK, target, say::writes_mask(shown));
        }
    }

    fn may_put(&self, masks: &BTreeSet<String>, change: &FileChange) -> bool {
        let writes = match change.operation {
            Operation::Write => !fits_one_of(file_name(&change.path), PROSE),
            Operation::Edit | Operation::Rewrite | Operation::Overwrite => true,
            _ => false,
        };
        // A file that really has this text, such as a manual, may keep it.
        let has_all = |text: String| masks.iter().all(|mask| text.contains(mask));
        writes && !self.files.original_text(&change.path, MAX_FILE_BYTES).is_some_and(has_all)
    }
}

fn masks_in(action: &Action) -> BTreeSet<String> {
    let masks = |text: &str| masked_names(text).map(mask_for).collect::<BTreeSet<_>>();
    match action {
        Action::Shell { command: text, .. }
        | Action::InteractiveShell { command: text, .. }
        | Action::Write { content: text, .. } => masks(text),
        Action::Edit { replacements, .. } => replacements.iter().flat_map(|it| masks(&it.new)).collect(),
        Action::Tool { arguments, .. } => masks(&arguments.to_string()),
        _ => BTreeSet::new(),
    }
}
