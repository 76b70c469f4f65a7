//! All that must change together, in one file.
//!
//! An alert's cooldown, its share of the daily cap, its push and its line for the log are one write.
//! So a crash leaves an alert either not raised, to be found again, or raised with nothing missing.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use kingsentry_files::json::Version;
use kingsentry_notify::Outbox;
use serde::{Deserialize, Serialize};

use crate::{Alert, Severity};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ledger {
    format: Version,
    last_id: u64,
    /// By rule.
    pub(crate) accounts: BTreeMap<String, RuleState>,
    pub(crate) flags: Vec<RecentAlert>,
    /// Raised, but perhaps not yet in the log.
    pub(crate) unlogged: Vec<Alert>,
    /// For a reader whose environment does not say where the log is.
    pub(crate) moved_alert_log: Option<PathBuf>,
    pub(crate) outbox: Outbox,
    pub(crate) sources: Vec<Source>,
    /// The last few local days that have had their brief.
    pub(crate) briefed: VecDeque<Date>,
}

/// What is remembered of one rule.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RuleState {
    pub(crate) marks: BTreeMap<String, LastRaised>,
    /// The local day, and the warnings that were queued on it.
    pub(crate) tally: Option<(Date, u32)>,
}

/// The last time that a rule raised something.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct LastRaised {
    pub(crate) at: Timestamp,
    pub(crate) severity: Severity,
    /// The time of the newest quote that has shown it.
    pub(crate) quoted_at: Option<Timestamp>,
    /// A run that does not push must not use up an alert for one that does.
    pub(crate) by_pushing_run: bool,
}

/// A recent alert about an asset, for confluence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecentAlert {
    pub(crate) at: Timestamp,
    pub(crate) rule: String,
    pub(crate) asset: String,
    pub(crate) direction: f64,
}

/// The health of a rule, or of `okx`, `telegram`, `brief` or `log`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub id: String,
    pub checked_at: Timestamp,
    pub last_ok_at: Option<Timestamp>,
    /// Why it is degraded, if it is.
    pub problem: Option<String>,
}

impl Source {
    pub(crate) const MARKET: &str = "okx";
    pub(crate) const TELEGRAM: &str = "telegram";
    pub(crate) const BRIEF: &str = "brief";
    pub(crate) const LOG: &str = "log";
    /// Those that are not rules.
    pub(crate) const SERVICES: [&str; 4] = [Self::MARKET, Self::TELEGRAM, Self::BRIEF, Self::LOG];
}

impl Ledger {
    /// Near the time in milliseconds, so that ids go on growing if the ledger is deleted.
    pub(crate) fn next_id(&mut self, now: Timestamp) -> u64 {
        self.last_id = now.as_millisecond().unsigned_abs().max(self.last_id + 1);
        self.last_id
    }

    /// Says whether the source's health has changed.
    pub(crate) fn note_health(&mut self, id: &str, problem: Option<String>, now: Timestamp) -> bool {
        let before = self.sources.extract_if(.., |source| source.id == id).next();
        let last_ok_at = problem.is_none().then_some(now).or(before.as_ref().and_then(|it| it.last_ok_at));
        let has_changed = before.and_then(|source| source.problem) != problem;
        self.sources.push(Source { id: id.to_owned(), checked_at: now, last_ok_at, problem });
        self.sources.sort_by(|one, other| one.id.cmp(&other.id));
        has_changed
    }
}
