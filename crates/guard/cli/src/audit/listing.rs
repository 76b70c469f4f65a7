//! Prints records as they come, so that a long listing takes no more memory than a short one.

use std::io::{self, Write};

use anyhow::Result;
use kingsentry_index::short_session;
use kingsentry_journal::Record;
use kingsentry_messages::guard_cli as say;

use super::Format;
use crate::output::{self, csv_row, inert, local_time, shorten, tell};

/// JSON and CSV have all that the journal kept.
const TABLE_COMMAND_CHARACTERS: usize = 160;

#[rustfmt::skip]
const CSV_HEADER: [&str; 14] = [
    "time", "id", "host", "session", "directory", "event", "tool", "command", "decision", "degraded", "waived",
    "risk_level", "rules", "reason",
];

/// Returns how many records there were.
pub(super) fn print(
    records: impl Iterator<Item = Result<Record>>,
    format: Format,
    out: &mut dyn Write,
) -> Result<usize> {
    if format == Format::Csv {
        csv_row(out, &CSV_HEADER)?;
    }
    let mut count = 0;
    for record in records {
        let record = record?;
        match format {
            Format::Table if count == 0 => {
                tell(out, say::audit_header()).and_then(|()| in_table(&record, out))
            }
            Format::Table => in_table(&record, out),
            Format::Json => write!(out, "{}\n{}", if count == 0 { '[' } else { ',' }, output::json(&record)?),
            Format::Csv => in_csv(&record, out),
        }?;
        count += 1;
    }
    match (format, count) {
        (Format::Table, 0) => tell(out, say::no_records())?,
        (Format::Json, 0) => writeln!(out, "[]")?,
        (Format::Json, _) => writeln!(out, "\n]")?,
        _ => {}
    }
    Ok(count)
}

fn in_table(record: &Record, out: &mut dyn Write) -> io::Result<()> {
    let decision = match record.waived {
        Some(waiver) => format!("{} ({waiver})", record.decision),
        None if record.degraded => format!("{} (degraded)", record.decision),
        None => record.decision.to_string(),
    };
    let command = record.command.as_ref().or(record.problems.first()).map_or("", String::as_str);
    let mut command = shorten(command.to_owned(), TABLE_COMMAND_CHARACTERS);
    if !record.rules.is_empty() {
        command = format!("{command}  [{}]", record.rules.join(", "));
    }
    let (time, risk) = (local_time(record.time), record.risk_level.to_string());
    let tool = record.tool.as_deref().unwrap_or("-");
    table_row(
        out,
        [&time, short_session(&record.session), &record.event, tool, &decision, &risk, command.trim_start()],
    )
}

fn table_row(out: &mut dyn Write, cells: [&str; 7]) -> io::Result<()> {
    let [time, session, event, tool, decision, risk, command] = cells.map(inert);
    let row = format!("{time:19}  {session:8}  {event:18}  {tool:9}  {decision:17}  {risk:8}  {command}");
    writeln!(out, "{}", row.trim_end())
}

fn in_csv(record: &Record, out: &mut dyn Write) -> io::Result<()> {
    let cells: [&str; CSV_HEADER.len()] = [
        &record.time.to_string(),
        &record.id,
        &record.host,
        &record.session,
        &record.directory,
        &record.event,
        record.tool.as_deref().unwrap_or_default(),
        record.command.as_deref().unwrap_or_default(),
        &record.decision.to_string(),
        &record.degraded.to_string(),
        &record.waived.map(|waiver| waiver.to_string()).unwrap_or_default(),
        &record.risk_level.to_string(),
        &record.rules.join(" "),
        record.reason.as_deref().unwrap_or_default(),
    ];
    csv_row(out, &cells)
}
