//! What is known of each session.

use jiff::Timestamp;
use kingsentry_journal::EventType;
use kingsentry_judge::Risk;
use rusqlite::Params;

use crate::{Index, Result, Shape, column, sieve};

const MAX_WORDS: usize = 64;
const UUID_BYTES: usize = 36;

#[derive(Debug, Clone, Default)]
pub struct SessionFilter {
    /// Only sessions with a record from then on.
    pub since: Option<Timestamp>,
    pub min_risk: Risk,
    /// Words that must all occur in its title, folder, CLI or id.
    pub search: String,
    pub riskiest_first: bool,
    pub offset: u32,
    pub limit: usize,
}

#[derive(Debug, Clone)]
pub struct SessionSummary {
    pub id: String,
    pub host: String,
    pub directory: String,
    /// The start of its first prompt.
    pub title: Option<String>,
    /// The highest so far.
    pub risk: Risk,
    pub first_time: Timestamp,
    pub last_time: Timestamp,
    /// What its agent did, and how often.
    pub shapes: Vec<(Shape, u64)>,
}

impl Index {
    /// The most recently active first.
    pub fn sessions(&self, filter: &SessionFilter) -> Result<Vec<SessionSummary>> {
        let clauses = if filter.riskiest_first {
            "+last_time >= ? AND risk >= ? ORDER BY risk DESC, last_time DESC LIMIT ? OFFSET ?"
        } else {
            "last_time >= ? AND +risk >= ? ORDER BY last_time DESC LIMIT ? OFFSET ?"
        };
        let since = column::earliest(filter.since);
        // SQLite lowers only ASCII, so a word with other capitals is also tried as it was typed.
        let text = "CAST(lower(concat_ws(' ', title, directory, host, name)) AS BLOB)";
        let holds = filter.search.split_whitespace().take(MAX_WORDS).map(|word| {
            let spellings = [sieve::words(word), vec![word.to_ascii_lowercase().into_bytes()]];
            format!("({}) AND ", spellings.map(|words| sieve::holds_all(text, &words)).join(" OR "))
        });
        self.sessions_where(
            &(holds.collect::<String>() + clauses),
            (since, filter.min_risk as u8, column::limit(filter.limit), filter.offset),
        )
    }

    pub fn session(&self, id: &str) -> Result<Option<SessionSummary>> {
        Ok(self.sessions_where("name = ? AND risk IS NOT NULL", [id])?.pop())
    }

    /// The folders in which sessions last worked, the most recent first.
    pub fn directories(&self, limit: usize) -> Result<Vec<String>> {
        let mut select = self.database.prepare_cached(
            "SELECT directory FROM sessions WHERE directory != '' GROUP BY directory ORDER BY max(last_time) DESC LIMIT ?",
        )?;
        Ok(select.query_map([column::limit(limit)], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
    }

    pub fn sessions_since(&self, time: Timestamp) -> Result<u64> {
        let sql = "SELECT count(*) FROM sessions WHERE last_time >= ? AND +risk IS NOT NULL";
        let count: i64 =
            self.database.prepare_cached(sql)?.query_row([time.as_microsecond()], |row| row.get(0))?;
        Ok(count.cast_unsigned())
    }

    fn sessions_where(&self, clauses: &str, values: impl Params) -> Result<Vec<SessionSummary>> {
        let mut select = self.database.prepare_cached(&format!(
            "SELECT id, name, host, directory, title, risk, first_time, last_time FROM sessions WHERE {clauses}"
        ))?;
        let summaries = select.query_and_then(values, |row| {
            Ok(SessionSummary {
                id: row.get(1)?,
                host: row.get(2)?,
                directory: row.get(3)?,
                title: row.get(4)?,
                risk: column::risk(row.get(5)?),
                first_time: column::time(row.get(6)?),
                last_time: column::time(row.get(7)?),
                shapes: self.shapes_of_session(row.get(0)?)?,
            })
        })?;
        summaries.collect()
    }

    fn shapes_of_session(&self, session: i64) -> Result<Vec<(Shape, u64)>> {
        let mut select = self.database.prepare_cached(
            "SELECT json, sum(count) FROM tallies JOIN shapes ON id = shape WHERE session = ? GROUP BY shape",
        )?;
        let mut shapes = Vec::new();
        for row in select.query_map([session], |row| <(String, i64)>::try_from(row))? {
            let (json, count) = row?;
            let shape = Shape::parse(&json).filter(|shape| shape.event_type != EventType::Guard);
            shapes.extend(shape.map(|shape| (shape, count.cast_unsigned())));
        }
        Ok(shapes)
    }
}

/// The first group of a UUID. Any other id has no part that is sure to tell it from its neighbours.
pub fn short_session(id: &str) -> &str {
    let uuid = Some(id.strip_prefix("session_").unwrap_or(id)).filter(|uuid| uuid.len() == UUID_BYTES);
    uuid.and_then(|uuid| uuid.split('-').next()).filter(|group| group.len() == 8).unwrap_or(id)
}
