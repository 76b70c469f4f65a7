//! Text on its way to a terminal or a spreadsheet. What agents wrote stays text in both.

use std::env;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::TimeZone;
pub(crate) use kingsentry_files::terminal::escape_line as inert;
use kingsentry_files::terminal::escape_text;
use kingsentry_messages::{Language, Message, guard_cli};
use kingsentry_pipeline::PolicyProblem;
use serde::Serialize;

pub(crate) fn language() -> Language {
    static LANGUAGE: LazyLock<Language> = LazyLock::new(|| Language::of_locale(|name| env::var(name).ok()));
    *LANGUAGE
}

/// A policy file with a problem is left out, which a listing would otherwise pass over in silence.
pub(crate) fn warn_of_unused(problems: &[PolicyProblem]) {
    for problem in problems {
        warn(spoken(&guard_cli::not_used(problem)));
    }
}

/// In the terminal's language, and inert.
pub(crate) fn spoken(message: &Message) -> String {
    inert(&message.render(language()))
}

/// Text for the person, in the terminal's language.
pub(crate) fn tell(out: &mut (impl Write + ?Sized), text: impl Display) -> io::Result<()> {
    writeln!(out, "{}", escape_text(&language().display(&text)))
}

/// As [`tell`], for what may quote an agent and must stay on one line.
pub(crate) fn tell_line(out: &mut (impl Write + ?Sized), text: impl Display) -> io::Result<()> {
    writeln!(out, "{}", inert(&language().display(&text)))
}

/// Puts a question that takes yes or no. `None` if standard input has ended.
pub(crate) fn ask(
    out: &mut (impl Write + ?Sized),
    question: &Message,
    default: bool,
) -> io::Result<Option<bool>> {
    write!(out, "{} {} ", spoken(question), if default { "[Y/n]" } else { "[y/N]" })?;
    out.flush()?;
    let answer = io::stdin().lines().next().transpose()?;
    Ok(answer.map(|answer| match answer.trim().to_lowercase().as_str() {
        "" => default,
        word => ["y", "yes", "是"].contains(&word),
    }))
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
