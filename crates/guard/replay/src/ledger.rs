//! Gathers what the readers find, counting each thing once.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{io, mem};

use kingsentry_hosts::Host;
use kingsentry_scan::seal_text;

use crate::session::digest;
use crate::{Basis, Change, Counts, Place, Report, Secret, SkippedFile, Stop};

const VERSION: u32 = 1;

/// Of each list, so that memory does not grow with the transcripts.
const MAX_LISTED: usize = 2_000;

#[derive(Clone, Copy, Hash)]
pub(crate) enum Kind {
    Prompt,
    Call,
    Result,
}

#[derive(Default)]
pub(crate) struct Ledger(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    counts: Counts,
    /// The digests of all that has been counted.
    counted: HashSet<u64>,
    stops: Vec<Stop>,
    possible_stops: Vec<Stop>,
    changes: Vec<Change>,
    /// By their values.
    secrets: HashMap<String, Secret>,
    skipped_files: Vec<SkippedFile>,
}

impl Ledger {
    /// Says whether `key` is new.
    pub(crate) fn count(&self, host: Host, session: &str, kind: Kind, key: u64) -> bool {
        let Entries { counts, counted, .. } = &mut *self.entries();
        if !counted.insert(digest((host, kind, key))) {
            return false;
        }
        *counts.sessions.entry(host.framework()).or_default() +=
            u64::from(counted.insert(digest((host, session))));
        match kind {
            Kind::Prompt => counts.prompts += 1,
            Kind::Call => counts.calls += 1,
            Kind::Result => {}
        }
        true
    }

    pub(crate) fn add_stop(&self, stop: Stop) {
        let Entries { counts, counted, stops, possible_stops, .. } = &mut *self.entries();
        if stop.basis == Basis::UnsavedWork {
            counts.possible_stops += 1;
            return add(possible_stops, stop, |stop| &stop.place);
        }
        counts.stops += 1;
        counts.interrupted_sessions +=
            u64::from(counted.insert(digest((stop.place.host, &stop.place.session))));
        add(stops, stop, |stop| &stop.place);
    }

    pub(crate) fn add_change(&self, change: Change) {
        let Entries { counts, changes, .. } = &mut *self.entries();
        counts.changes += 1;
        add(changes, change, |change| &change.stop.place);
    }

    pub(crate) fn add_secret(&self, kind: &str, basis: Basis, value: &str, place: Place) {
        let Entries { counts, counted, secrets, .. } = &mut *self.entries();
        counts.secrets += u64::from(counted.insert(digest(value)));
        if let Some(known) = secrets.get_mut(value) {
            known.times += 1;
            // Files are read in no fixed order, and the report must not depend on it.
            if (basis, kind) < (known.basis, known.kind.as_str()) {
                (known.basis, known.kind) = (basis, kind.to_owned());
            }
            if place > known.place {
                known.place = place;
            }
        } else if secrets.len() < MAX_LISTED {
            let kind = kind.to_owned();
            secrets.insert(value.to_owned(), Secret { kind, basis, masked: mask(value), times: 1, place });
        }
    }

    pub(crate) fn skip_rows(&self, count: u64) {
        self.entries().counts.skipped_rows += count;
    }

    pub(crate) fn skip_file(&self, path: &Path, cause: &io::Error) {
        let (path, cause) = (seal_text(path.to_string_lossy().into_owned()), seal_text(cause.to_string()));
        self.entries().skipped_files.push(SkippedFile { path, cause });
    }

    pub(crate) fn report(&self, has_trial: bool) -> Report {
        let Entries {
            counts, mut stops, mut possible_stops, mut changes, secrets, mut skipped_files, ..
        } = mem::take(&mut *self.entries());
        let (values, mut secrets): (Vec<_>, Vec<_>) = secrets.into_iter().unzip();
        keep_newest(&mut stops, |stop| &stop.place);
        keep_newest(&mut possible_stops, |stop| &stop.place);
        keep_newest(&mut changes, |change| &change.stop.place);
        secrets.sort_by(|one, other| one.masked.cmp(&other.masked));
        keep_newest(&mut secrets, |secret| &secret.place);
        skipped_files.sort();

        // An agent may use a secret that it has read in a place where nothing marks it as one.
        let hide = |text: &mut String| {
            for value in &values {
                if text.contains(value) {
                    *text = text.replace(value, "[redacted]");
                }
            }
        };
        for stop in
            stops.iter_mut().chain(&mut possible_stops).chain(changes.iter_mut().map(|it| &mut it.stop))
        {
            stop.edit_texts(hide);
        }
        secrets.iter_mut().filter_map(|secret| secret.place.command.as_mut()).for_each(hide);
        let changes = has_trial.then_some(changes);
        Report { version: VERSION, counts, stops, possible_stops, secrets, changes, skipped_files }
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn add<T>(list: &mut Vec<T>, item: T, place: fn(&T) -> &Place) {
    list.push(item);
    if list.len() > 2 * MAX_LISTED {
        keep_newest(list, place);
    }
}

fn keep_newest<T>(list: &mut Vec<T>, place: fn(&T) -> &Place) {
    list.sort_by(|one, other| place(other).cmp(place(one)));
    list.truncate(MAX_LISTED);
}

/// Shows at most a fifth, and nothing of what is as short as a password.
fn mask(value: &str) -> String {
    let characters: Vec<_> = value.chars().collect();
    let (first, last) = match characters.len() {
        ..20 => (0, 0),
        20..40 => (4, 0),
        40.. => (4, 4),
    };
    let (start, end) = (characters.iter().take(first), characters.iter().skip(characters.len() - last));
    start.chain(&['*'; 8]).chain(end).collect()
}
