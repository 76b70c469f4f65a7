//! Counts of records.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use anyhow::Result;
use kingsentry_journal::Record;
use serde::Serialize;

use super::Format;
use crate::output::{self, csv_row, inert};

#[derive(Default, Serialize)]
pub(super) struct Stats {
    total_records: usize,
    sessions: usize,
    by_decision: Tally,
    by_risk_level: Tally,
    by_host: Tally,
    by_event: Tally,
    by_tool: Tally,
    by_rule: Tally,
}

#[derive(Default, Serialize)]
struct Tally(BTreeMap<String, usize>);

impl Stats {
    pub(super) fn of(records: impl Iterator<Item = Result<Record>>) -> Result<Self> {
        let mut stats = Self::default();
        let mut sessions = HashSet::new();
        for record in records {
            let record = record?;
            stats.total_records += 1;
            stats.by_decision.count([record.decision.to_string()]);
            stats.by_risk_level.count([record.risk_level.to_string()]);
            stats.by_host.count([record.host]);
            stats.by_event.count([record.event]);
            stats.by_tool.count(record.tool);
            stats.by_rule.count(record.rules);
            sessions.insert(record.session);
        }
        sessions.remove("");
        Ok(Self { sessions: sessions.len(), ..stats })
    }

    pub(super) fn print(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Json => writeln!(out, "{}", output::json(self)?),
            Format::Table => self.print_table(out),
            Format::Csv => self.print_csv(out),
        }
    }

    fn print_table(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Records:  {}\nSessions: {}", self.total_records, self.sessions)?;
        for (group, tally) in self.groups().into_iter().filter(|(_, tally)| !tally.0.is_empty()) {
            writeln!(out, "\nBy {group}:")?;
            for (name, count) in tally.largest_first() {
                writeln!(out, "{count:8}  {}", inert(name))?;
            }
        }
        Ok(())
    }

    fn print_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        csv_row(out, &["group", "name", "count"])?;
        csv_row(out, &["total", "records", &self.total_records.to_string()])?;
        csv_row(out, &["total", "sessions", &self.sessions.to_string()])?;
        for (group, tally) in self.groups() {
            for (name, count) in tally.largest_first() {
                csv_row(out, &[group, name, &count.to_string()])?;
            }
        }
        Ok(())
    }

    fn groups(&self) -> [(&'static str, &Tally); 6] {
        [
            ("decision", &self.by_decision),
            ("risk", &self.by_risk_level),
            ("host", &self.by_host),
            ("event", &self.by_event),
            ("tool", &self.by_tool),
            ("rule", &self.by_rule),
        ]
    }
}

impl Tally {
    fn count(&mut self, names: impl IntoIterator<Item = String>) {
        for name in names {
            *self.0.entry(name).or_default() += 1;
        }
    }

    fn largest_first(&self) -> Vec<(&String, &usize)> {
        let mut counts: Vec<_> = self.0.iter().collect();
        counts.sort_by_key(|(_, count)| Reverse(**count));
        counts
    }
}
