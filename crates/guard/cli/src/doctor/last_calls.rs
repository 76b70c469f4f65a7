//! When each host last called the guard.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead as _, BufReader};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use kingsentry_hosts::Host;
use kingsentry_journal::{Day, Journal};
use memchr::memmem::Finder;

/// A host that has never called would otherwise cost a read of the whole journal.
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// What comes before the host's name in a record.
const HOST_MEMBER: &str = r#""host":""#;
const BUFFER_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(super) struct LastCalls {
    times: HashMap<&'static str, Timestamp>,
    /// Set if time ran out.
    pub(super) searched_back_to: Option<Timestamp>,
}

impl LastCalls {
    /// What cannot be read counts as no call.
    pub(super) fn find(journal: &Journal, hosts: impl Iterator<Item = Host>) -> Self {
        let (mut found, mut missing) = (Self::default(), hosts.map(Host::framework).collect::<Vec<_>>());
        let deadline = Instant::now() + TIME_LIMIT;
        for day in journal.days().unwrap_or_default() {
            found.times.extend(last_calls_on(&day, &missing).unwrap_or_default());
            missing.retain(|host| !found.times.contains_key(host));
            if missing.is_empty() {
                break;
            }
            if Instant::now() > deadline {
                found.searched_back_to = day.date().to_zoned(TimeZone::UTC).ok().map(Timestamp::from);
                break;
            }
        }
        found
    }

    pub(super) fn of(&self, host: Host) -> Option<Timestamp> {
        self.times.get(host.framework()).copied()
    }
}

fn last_calls_on(day: &Day, hosts: &[&'static str]) -> io::Result<Vec<(&'static str, Timestamp)>> {
    let (mut expected, mut times) = (named_in(day, hosts)?, Vec::new());
    let mut records = day.newest_first()?;
    while !expected.is_empty()
        && let Some(Ok(record)) = records.next()
    {
        times.extend(expected.take(record.host.as_str()).map(|host| (host, record.time)));
    }
    Ok(times)
}

/// Those of `hosts` that may have a record that day. Searching the text is far quicker than parsing it.
fn named_in(day: &Day, hosts: &[&'static str]) -> io::Result<HashSet<&'static str>> {
    let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(day.path())?);
    let (finder, mut line, mut named) = (Finder::new(HOST_MEMBER), Vec::new(), HashSet::new());
    while named.len() < hosts.len() && file.read_until(b'\n', &mut line)? > 0 {
        for rest in finder.find_iter(&line).filter_map(|start| line.get(start + HOST_MEMBER.len()..)) {
            named.extend(hosts.iter().filter(|host| rest.starts_with(host.as_bytes())));
        }
        line.clear();
    }
    Ok(named)
}
