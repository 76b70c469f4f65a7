//! Counts of records.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Result;
use kingsentry_index::{Filter, Index};
use kingsentry_messages::{Message, guard_cli as say};
use serde::Serialize;

use super::Format;
use crate::output::{self, csv_row, inert, tell};

#[derive(Default, Serialize)]
pub(super) struct Stats {
    total_records: u64,
    sessions: u64,
    by_decision: Tally,
    by_risk_level: Tally,
    by_host: Tally,
    by_event: Tally,
    by_tool: Tally,
    by_rule: Tally,
}

#[derive(Default, Serialize)]
struct Tally(BTreeMap<String, u64>);

impl Stats {
    pub(super) fn of(index: &Index, filter: &Filter) -> Result<Self> {
        let mut stats = Self { sessions: index.count_sessions(filter)?, ..Self::default() };
        for (shape, count) in index.count(filter)? {
            stats.total_records += count;
            stats.by_decision.add([shape.decision.to_string()], count);
            stats.by_risk_level.add([shape.risk.to_string()], count);
            stats.by_host.add([shape.host], count);
            stats.by_event.add([shape.event], count);
            stats.by_tool.add(shape.tool, count);
            stats.by_rule.add(shape.rules, count);
        }
        Ok(stats)
    }

    pub(super) fn print(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Json => writeln!(out, "{}", output::json(self)?),
            Format::Table => self.print_table(out),
            Format::Csv => self.print_csv(out),
        }
    }

    fn print_table(&self, out: &mut dyn Write) -> io::Result<()> {
        tell(out, say::totals(self.total_records, self.sessions))?;
        for (group, tally) in self.groups().into_iter().filter(|(_, tally)| !tally.0.is_empty()) {
            tell(out, say::by(&group))?;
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
                csv_row(out, &[&group.to_string(), name, &count.to_string()])?;
            }
        }
        Ok(())
    }

    fn groups(&self) -> [(Message, &Tally); 6] {
        [
            (say::decision(), &self.by_decision),
            (say::risk(), &self.by_risk_level),
            (say::host(), &self.by_host),
            (say::event(), &self.by_event),
            (say::tool(), &self.by_tool),
            (say::rule(), &self.by_rule),
        ]
    }
}

impl Tally {
    fn add(&mut self, names: impl IntoIterator<Item = String>, count: u64) {
        for name in names {
            *self.0.entry(name).or_default() += count;
        }
    }

    fn largest_first(&self) -> Vec<(&String, &u64)> {
        let mut counts: Vec<_> = self.0.iter().collect();
        counts.sort_by_key(|(_, count)| Reverse(**count));
        counts
    }
}
