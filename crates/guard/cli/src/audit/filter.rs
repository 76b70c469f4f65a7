//! Which records a person asked for.

use clap::Args;
use jiff::Timestamp;
use kingsentry_journal::Decision;
use kingsentry_judge::Risk;
use serde::Deserialize;
use serde::de::value::{Error, StringDeserializer};

use crate::duration;

#[derive(Debug, Args)]
pub(super) struct Filter {
    /// Only this session, by its id or as the table shows it
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only the last 30m, 1h, 7d...
    #[arg(long, value_name = "DURATION", value_parser = duration::time_ago)]
    since: Option<Timestamp>,
    /// Only these risk levels: low, medium, high, critical
    #[arg(long, value_name = "LEVEL", value_delimiter = ',', value_parser = by_name::<Risk>)]
    risk: Vec<Risk>,
    /// Only these decisions: allow, defer (ask), block (deny), modify
    #[arg(long, value_delimiter = ',', value_parser = by_name::<Decision>)]
    decision: Vec<Decision>,
    /// Only this tool; every shell tool is also bash
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
}

impl From<Filter> for kingsentry_index::Filter {
    fn from(Filter { session, since, risk, decision, tool }: Filter) -> Self {
        Self { session, since, risks: risk, decisions: decision, tool, ..Self::default() }
    }
}

/// Takes the names that records use, in any letter case.
fn by_name<T: for<'de> Deserialize<'de>>(name: &str) -> Result<T, Error> {
    T::deserialize(StringDeserializer::new(name.trim().to_lowercase()))
}
