//! When each host last called the guard.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use kingsentry_hosts::Host;
use kingsentry_journal::Journal;

/// A host that has never called would otherwise cost a read of the whole journal.
const TIME_LIMIT: Duration = Duration::from_secs(2);

pub(super) struct LastCalls {
    times: HashMap<&'static str, Option<Timestamp>>,
    /// Set if time ran out.
    pub(super) searched_back_to: Option<Timestamp>,
}

impl LastCalls {
    /// What cannot be read counts as no call.
    pub(super) fn find(journal: &Journal, hosts: impl Iterator<Item = Host>) -> Self {
        let mut times: HashMap<_, _> = hosts.map(|host| (host.framework(), None)).collect();
        let deadline = Instant::now() + TIME_LIMIT;
        let days = journal.days().unwrap_or_default();
        let days = days.iter().filter_map(|day| day.newest_first().ok());
        for record in days.flat_map(|records| records.map_while(Result::ok)) {
            if let Some(time) = times.get_mut(record.host.as_str()) {
                time.get_or_insert(record.time);
            }
            if times.values().all(Option::is_some) {
                break;
            }
            if Instant::now() > deadline {
                return Self { times, searched_back_to: Some(record.time) };
            }
        }
        Self { times, searched_back_to: None }
    }

    pub(super) fn of(&self, host: Host) -> Option<Timestamp> {
        *self.times.get(host.framework())?
    }
}
