//! Shows the changes that set-up makes to the person's files.

use std::io::{self, Write};

use kingsentry_hosts::Change;
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, setup as say};
use kingsentry_scan::redact;
use similar::TextDiff;

use crate::output::tell;

pub(super) fn changed_files(changes: &[Change]) -> Option<Message> {
    let changed = changes.iter().filter(|change| !change.is_empty());
    changed.map(|change| verbatim(change.path.display())).reduce(say::and)
}

pub(super) fn print_diffs(out: &mut impl Write, changes: &[Change]) -> io::Result<()> {
    changes.iter().try_for_each(|change| print_diff(out, change))?;
    tell(out, say::dry_run())
}

fn print_diff(out: &mut impl Write, change: &Change) -> io::Result<()> {
    let path = change.path.display().to_string();
    if change.is_empty() {
        return tell(out, say::would_stay(&path));
    }
    let [(old_name, old), (new_name, new)] = [&change.before, &change.after].map(|text| match text {
        // Otherwise a last line without an ending shows as changed, though its text stays.
        Some(text) => (path.as_str(), text.lines().flat_map(|line| [line, "\n"]).collect()),
        None => ("/dev/null", String::new()),
    });
    // The file holds API keys, so the lines around a change stay out of sight.
    let diff = TextDiff::from_lines(&old, &new)
        .unified_diff()
        .context_radius(0)
        .header(old_name, new_name)
        .to_string();
    write!(out, "{}", redact(&diff))
}
