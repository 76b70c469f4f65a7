//! `audit`: reads the journal, newest first.

mod filter;
mod listing;
mod stats;

use std::io::Write;
use std::iter;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::{Args, ValueEnum};
use filter::Filter;
use kingsentry_index::Index;
use kingsentry_journal::Record;
use kingsentry_messages::guard_cli as say;
use kingsentry_pipeline::Home;
use stats::Stats;

use crate::output::warn;

const PAGE_RECORDS: usize = 256;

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
        let (index, filter) = (current_index(&Home::from_environment()?)?, self.filter.into());
        if self.stats {
            Stats::of(&index, &filter)?.print(self.format, out)?;
        } else {
            let limit = if self.limit == 0 { usize::MAX } else { self.limit };
            let listed = listing::print(records(&index, &filter, limit), self.format, out)?;
            if listed == limit && self.format == Format::Table {
                out.flush()?;
                warn(say::newest(limit));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The journal stays readable where the index cannot be written, such as on a full disk.
fn current_index(home: &Home) -> Result<Index> {
    let caught_up =
        |index: kingsentry_index::Result<Index>| index.and_then(|mut index| index.catch_up().map(|()| index));
    caught_up(Index::open(home.state()))
        .or_else(|_| caught_up(Index::temporary(home.state())))
        .with_context(|| say::cannot_read(home.journal().folder().display()))
}

/// The newest first, a page at a time.
fn records(
    index: &Index,
    filter: &kingsentry_index::Filter,
    limit: usize,
) -> impl Iterator<Item = Result<Record>> {
    let (mut before, mut left, mut page) = (i64::MAX, limit, Vec::new().into_iter());
    let mut next = move || -> Result<Option<Record>> {
        while page.len() == 0 && left > 0 {
            let size = left.min(PAGE_RECORDS);
            let numbers = index.find(filter, "", before, size)?;
            left = if numbers.len() < size { 0 } else { left - size };
            before = numbers.last().copied().unwrap_or_default();
            page = index.read(numbers)?.into_iter();
        }
        Ok(page.next().map(|indexed| indexed.record))
    };
    iter::from_fn(move || next().transpose())
}
