//! Adds a run of one day's records. Rows that many of them touch are written once, at the end.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;
use std::ops::Range;

use kingsentry_journal::{EventType, Record};
use rusqlite::{Connection, OptionalExtension as _};

use crate::sieve::{self, BLOCK_RECORDS, Sieve};
use crate::{Result, Shape, alerts, short_session};

const TITLE_CHARACTERS: usize = 120;

pub(crate) struct Batch<'a> {
    database: &'a Connection,
    day: i64,
    shapes: HashMap<String, i64>,
    sessions: HashMap<String, Session>,
    /// The count and the last time, by session and shape.
    tallies: HashMap<(i64, i64), (i64, i64)>,
    sieves: HashMap<i64, Sieve>,
}

#[derive(Default)]
struct Session {
    id: i64,
    risk: Option<u8>,
    host: Option<String>,
    directory: Option<String>,
    title: Option<String>,
    last_time: i64,
}

impl<'a> Batch<'a> {
    pub(crate) fn new(database: &'a Connection, day: i64) -> Self {
        let (shapes, sessions, tallies, sieves) = Default::default();
        Self { database, day, shapes, sessions, tallies, sieves }
    }

    /// `bytes` is the part of the day's file that ends with the record.
    pub(crate) fn add(&mut self, record: &Record, bytes: Range<i64>) -> Result<()> {
        let time = record.time.as_microsecond();
        let shape = self.shape(record)?;
        let (session, prior_risk) = self.join_session(record)?.unzip();
        if let Some(session) = session {
            let (count, last_time) = self.tallies.entry((session, shape)).or_default();
            (*count, *last_time) = (*count + 1, time.max(*last_time));
        }
        let number =
            self.database.prepare_cached("INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)")?.insert(
                (shape, time, session, self.day, bytes.start, bytes.end - bytes.start, prior_risk.flatten()),
            )?;
        let text = sieve::searchable(record);
        self.sieve(number / BLOCK_RECORDS)?.add(&text, record.decision);
        self.database.prepare_cached("INSERT INTO texts VALUES (?, ?)")?.execute((number, text))?;
        alerts::apply(self.database, number, record)
    }

    pub(crate) fn finish(self) -> Result<()> {
        let mut update = self.database.prepare_cached(
            "UPDATE sessions SET risk = ?2, host = coalesce(?3, host), directory = coalesce(?4, directory),
                 title = coalesce(title, ?5), last_time = max(last_time, ?6) WHERE id = ?1",
        )?;
        for Session { id, risk, host, directory, title, last_time } in self.sessions.into_values() {
            update.execute((id, risk, host, directory, title, last_time))?;
        }
        let mut tally = self.database.prepare_cached(
            "INSERT INTO tallies VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET count = count + ?4, last_time = max(last_time, ?5)",
        )?;
        for ((session, shape), (count, last_time)) in self.tallies {
            tally.execute((session, shape, self.day, count, last_time))?;
        }
        let mut replace = self.database.prepare_cached("REPLACE INTO sieves VALUES (?, ?)")?;
        for (block, Sieve(bits)) in self.sieves {
            replace.execute((block, bits))?;
        }
        Ok(())
    }

    fn shape(&mut self, record: &Record) -> Result<i64> {
        let json = serde_json::to_string(&Shape::of(record)).map_err(io::Error::from)?;
        if let Some(&id) = self.shapes.get(&json) {
            return Ok(id);
        }
        self.database.prepare_cached("INSERT OR IGNORE INTO shapes (json) VALUES (?)")?.execute([&json])?;
        let mut select = self.database.prepare_cached("SELECT id FROM shapes WHERE json = ?")?;
        let id = select.query_row([&json], |row| row.get(0))?;
        self.shapes.insert(json, id);
        Ok(id)
    }

    /// Returns the session's id, and its risk before this record.
    fn join_session(&mut self, record: &Record) -> Result<Option<(i64, Option<u8>)>> {
        if record.session.is_empty() {
            return Ok(None);
        }
        let session = match self.sessions.entry(record.session.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Session::of(record, self.database)?),
        };
        let prior_risk = session.risk;
        if record.event_type != EventType::Guard {
            session.risk = prior_risk.max(Some(record.risk_level as u8));
            session.host = Some(record.host.clone());
            session.directory = Some(record.directory.clone());
            session.last_time = session.last_time.max(record.time.as_microsecond());
        }
        if record.event_type == EventType::PrePrompt && session.title.is_none() {
            session.title =
                record.command.as_ref().map(|prompt| prompt.chars().take(TITLE_CHARACTERS).collect());
        }
        Ok(Some((session.id, prior_risk)))
    }

    fn sieve(&mut self, block: i64) -> Result<&mut Sieve> {
        Ok(match self.sieves.entry(block) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let mut select = self.database.prepare_cached("SELECT bits FROM sieves WHERE block = ?")?;
                new.insert(
                    select.query_row([block], |row| row.get(0).map(Sieve)).optional()?.unwrap_or_default(),
                )
            }
        })
    }
}

impl Session {
    fn of(record: &Record, database: &Connection) -> Result<Self> {
        database
            .prepare_cached(
                "INSERT OR IGNORE INTO sessions (name, short_name, first_time, last_time) VALUES (?1, ?2, ?3, ?3)",
            )?
            .execute((&record.session, short_session(&record.session), record.time.as_microsecond()))?;
        let mut select = database.prepare_cached("SELECT id, risk FROM sessions WHERE name = ?")?;
        Ok(select.query_row([&record.session], |row| {
            Ok(Self { id: row.get(0)?, risk: row.get(1)?, ..Self::default() })
        })?)
    }
}
