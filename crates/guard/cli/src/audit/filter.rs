//! Which records a person asked for.

use clap::Args;
use jiff::Timestamp;
use kingsentry_journal::{Day, Decision, Record};
use kingsentry_judge::Risk;
use serde::Deserialize;
use serde::de::value::{Error, StringDeserializer};
use serde_json::Value;

use crate::duration::{self, NotADuration};

const UUID_BYTES: usize = 36;

#[derive(Debug, Args)]
pub(super) struct Filter {
    /// Only this session, by its id or as the table shows it
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only the last 30m, 1h, 7d...
    #[arg(long, value_name = "DURATION", value_parser = time_ago)]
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

impl Filter {
    pub(super) fn reaches(&self, day: &Day) -> bool {
        self.since.is_none_or(|since| !day.ends_before(since))
    }

    pub(super) fn admits(&self, record: &Record) -> bool {
        self.since.is_none_or(|since| record.time >= since)
            && self.session.as_ref().is_none_or(|name| names_session(name, &record.session))
            && (self.risk.is_empty() || self.risk.contains(&record.risk_level))
            && (self.decision.is_empty() || self.decision.contains(&record.decision))
            && self.tool.as_ref().is_none_or(|name| names_tool(name, record))
    }
}

pub(crate) fn names_session(name: &str, id: &str) -> bool {
    name == id || name == short_session(id)
}

/// The first group of a UUID. Any other id has no part that is sure to tell it from its neighbours.
pub(super) fn short_session(id: &str) -> &str {
    let uuid = Some(id.strip_prefix("session_").unwrap_or(id)).filter(|uuid| uuid.len() == UUID_BYTES);
    uuid.and_then(|uuid| uuid.split('-').next()).filter(|group| group.len() == 8).unwrap_or(id)
}

fn names_tool(name: &str, record: &Record) -> bool {
    let raw = record.payload.pointer("/_clawsentry_meta/raw_tool_name").and_then(Value::as_str);
    record.tool.as_deref().into_iter().chain(raw).any(|tool| tool.eq_ignore_ascii_case(name))
}

fn time_ago(text: &str) -> Result<Timestamp, NotADuration> {
    Ok(Timestamp::now().checked_sub(duration::parse(text)?).unwrap_or(Timestamp::MIN))
}

/// Takes the names that records use, in any letter case.
fn by_name<T: for<'de> Deserialize<'de>>(name: &str) -> Result<T, Error> {
    T::deserialize(StringDeserializer::new(name.trim().to_lowercase()))
}
