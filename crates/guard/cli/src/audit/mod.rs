//! `audit`: reads the journal, newest first.

mod filter;
mod listing;
mod stats;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::{Args, ValueEnum};
use filter::Filter;
pub(crate) use filter::names_session;
use kingsentry_journal::{Day, Record};
use kingsentry_pipeline::Home;
use stats::Stats;

use crate::output::warn;

#[derive(Debug, Args)]
pub(crate) struct Audit {
    #[command(flatten)]
    filter: Filter,
    /// How to print the records
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    /// Count all matching records instead of listing them
    #[arg(long)]
    stats: bool,
    /// The most records to list; 0 lists all
    #[arg(long, default_value_t = 100)]
    limit: usize,
    // Scripts for the Python ClawSentry pass this. There is no colour to turn off.
    #[arg(long, hide = true)]
    no_color: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Table,
    Json,
    Csv,
}

impl Audit {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        let journal = Home::from_environment()?.journal();
        let days = journal.days().with_context(|| format!("cannot read {}", journal.folder().display()))?;
        let mut records = days
            .iter()
            .take_while(|day| self.filter.reaches(day))
            .flat_map(records_of)
            .filter(|record| record.as_ref().map_or(true, |record| self.filter.admits(record)));
        if self.stats {
            Stats::of(records)?.print(self.format, out)?;
        } else {
            let limit = if self.limit == 0 { usize::MAX } else { self.limit };
            let listed = listing::print(records.by_ref().take(limit), self.format, out)?;
            if listed == limit && self.format == Format::Table {
                out.flush()?;
                warn(format_args!("these are the newest {limit}; `--limit 0` lists all"));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn records_of(day: &Day) -> impl Iterator<Item = Result<Record>> {
    let (records, failure): (_, Option<io::Result<Record>>) = match day.newest_first() {
        Ok(records) => (Some(records), None),
        Err(error) => (None, Some(Err(error))),
    };
    let records = records.into_iter().flatten().chain(failure);
    records.map(|record| record.with_context(|| format!("cannot read {}", day.path().display())))
}
