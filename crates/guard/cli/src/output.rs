//! Text on its way to a terminal or a spreadsheet. What agents wrote stays text in both.

use std::env;
use std::fmt::Display;
use std::io::{self, Write};

use jiff::Timestamp;
use jiff::tz::TimeZone;
pub(crate) use kingsentry_files::terminal::escape_line as inert;
use kingsentry_files::terminal::escape_text;
use kingsentry_messages::{Language, Message, explain};
use kingsentry_pipeline::PolicyProblem;
use serde::Serialize;

pub(crate) fn language() -> Language {
    Language::of_locale(|name| env::var(name).ok())
}

/// A policy file with a problem is left out, which a listing would otherwise pass over in silence.
pub(crate) fn warn_of_unused(problems: &[PolicyProblem]) {
    for problem in problems {
        warn(spoken(&explain::not_used(problem)));
    }
}

/// In the terminal's language, and inert.
pub(crate) fn spoken(message: &Message) -> String {
    inert(&message.render(language()))
}

/// A line for the person, in the terminal's language.
pub(crate) fn tell(out: &mut (impl Write + ?Sized), text: impl Display) -> io::Result<()> {
    writeln!(out, "{}", escape_text(&language().display(&text)))
}

pub(crate) fn warn(text: impl Display) {
    kingsentry_hook::warn(language().display(&text));
}

pub(crate) fn shorten(mut text: String, characters: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(characters) {
        text.replace_range(end.., "…");
    }
    text
}

/// Indented JSON with the same value, and nothing in it for a terminal to act on.
pub(crate) fn json(value: &impl Serialize) -> io::Result<String> {
    Ok(escape_text(&serde_json::to_string_pretty(value)?))
}

/// As [`json`], on one line.
pub(crate) fn json_line(value: &impl Serialize) -> io::Result<String> {
    Ok(escape_text(&serde_json::to_string(value)?))
}

pub(crate) fn csv_row(out: &mut dyn Write, cells: &[&str]) -> io::Result<()> {
    let cells: Vec<_> = cells.iter().map(|cell| csv_cell(cell)).collect();
    writeln!(out, "{}", cells.join(","))
}

pub(crate) fn local_time(time: Timestamp) -> String {
    time.to_zoned(TimeZone::system()).strftime("%F %T").to_string()
}

fn csv_cell(text: &str) -> String {
    let mut cell = inert(text);
    if cell.trim_start().starts_with(['=', '+', '-', '@']) {
        cell.insert(0, '\'');
    }
    // Spreadsheets in many countries split on semicolons.
    if cell.contains([',', ';', '"']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}
