//! Finds the lines of a long command that the guard objects to.

use std::collections::BTreeMap;

use kingsentry_judge::Step;
use kingsentry_preview::{CommandExcerpt, NumberedLine};

/// A command within both of these is shown whole.
const GLANCE_LINES: usize = 8;
const GLANCE_BYTES: usize = 600;
const LINE_BYTES: usize = 200;
/// How much of a long line is shown before the command in it.
const LEAD_BYTES: usize = 40;
const COMPARED_WORDS: usize = 8;
const LINES_PER_STEP: usize = 2;
/// Of a longer command only the excerpt is kept, since each request would store it again.
const MAX_WHOLE_BYTES: usize = 256 << 10;

/// A step has no place in the text, since it may come of a loop, a variable or a script. So its
/// line is the one that has most of its words.
pub(super) fn of(command: &str, steps: &[&Step]) -> Option<CommandExcerpt> {
    if command.len() <= GLANCE_BYTES && command.lines().count() <= GLANCE_LINES {
        return None;
    }
    let command = kingsentry_scan::redact(command).into_owned();
    let lines: Vec<_> = command.lines().collect();
    // Where in its line each excerpt starts, by the line's index.
    let mut starts = BTreeMap::new();
    for step in steps {
        let words: Vec<_> = step.label().split(' ').take(COMPARED_WORDS).map(unquoted).collect();
        let matches =
            lines.iter().enumerate().filter_map(|(index, line)| Some((best_match(line, &words)?, index)));
        let matches: Vec<_> = matches.collect();
        let most = matches.iter().map(|((count, _), _)| *count).max();
        let best = matches.iter().rev().filter(|((count, _), _)| Some(*count) == most);
        starts.extend(best.take(LINES_PER_STEP).map(|((_, start), index)| (*index, *start)));
    }
    if starts.is_empty() {
        starts.extend([(0, 0), (lines.len().saturating_sub(1), 0)]);
    }
    let shown = starts.into_iter().filter_map(|(index, start)| {
        Some(NumberedLine { number: index + 1, text: clipped(lines.get(index)?, start) })
    });
    let (line_count, lines) = (lines.len(), shown.collect());
    Some(CommandExcerpt { line_count, lines, command: (command.len() <= MAX_WHOLE_BYTES).then_some(command) })
}

/// How many of `words` follow the first of them in `line` at best, and where.
fn best_match(line: &str, words: &[&str]) -> Option<(usize, usize)> {
    let (program, arguments) = words.split_first().filter(|(program, _)| !program.is_empty())?;
    let is_in_word = |character: char| character.is_alphanumeric() || "_-.".contains(character);
    let matches = line.match_indices(program).filter_map(|(start, _)| {
        let (before, rest) = line.split_at(start);
        let after = rest.split_at(rest.floor_char_boundary(LINE_BYTES)).0.strip_prefix(program)?;
        let count = || arguments.iter().filter(|word| after.contains(**word)).count();
        (!before.ends_with(is_in_word) && !after.starts_with(is_in_word)).then(|| (count(), start))
    });
    matches.max()
}

fn unquoted(word: &str) -> &str {
    word.trim_matches(['\'', '"'])
}

/// As much of `line` as fits a row, with what is at `focus` in it.
pub(super) fn clipped(line: &str, focus: usize) -> String {
    let start = if line.len() > LINE_BYTES { focus.saturating_sub(LEAD_BYTES) } else { 0 };
    let (before, rest) = line.split_at(line.floor_char_boundary(start));
    let (shown, after) = rest.split_at(rest.floor_char_boundary(LINE_BYTES));
    let mark = |omitted: &str| if omitted.is_empty() { "" } else { "…" };
    format!("{}{shown}{}", mark(before), mark(after))
}
