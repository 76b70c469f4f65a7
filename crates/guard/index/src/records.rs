//! Finds records, and reads them from the journal.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt as _;

use kingsentry_journal::Record;
use kingsentry_judge::Risk;
use rusqlite::OptionalExtension as _;

use crate::filter::Selection;
use crate::sieve::{self, BLOCK_RECORDS, Probe};
use crate::{Filter, Index, Result, column};

#[derive(Debug, Clone)]
pub struct Indexed {
    /// Grows with each record that is indexed.
    pub number: i64,
    pub record: Record,
    /// The highest risk that its session had shown. `None` for a session's first record.
    pub prior_risk: Option<Risk>,
}

impl Index {
    /// The number of the last record, or 0.
    pub fn last_number(&self) -> Result<i64> {
        let mut select = self.database.prepare_cached("SELECT coalesce(max(number), 0) FROM records")?;
        Ok(select.query_row([], |row| row.get(0))?)
    }

    /// The numbers of the last `limit` records below `before` that `filter` admits and that hold
    /// each word of `search` in any letter case. The newest comes first.
    pub fn find(&self, filter: &Filter, search: &str, before: i64, limit: usize) -> Result<Vec<i64>> {
        let selection = self.select(filter)?;
        if selection.shapes.is_empty() {
            return Ok(Vec::new());
        }
        let words = sieve::words(search);
        if !words.is_empty() {
            return self.search(&selection, &words, before, limit);
        }
        let condition = selection.condition("time");
        let sql = format!(
            "SELECT number FROM records WHERE number < ? AND {condition} ORDER BY number DESC LIMIT ?"
        );
        let mut select = self.database.prepare(&sql)?;
        let numbers = select.query_map((before, column::limit(limit)), |row| row.get(0))?;
        Ok(numbers.collect::<rusqlite::Result<_>>()?)
    }

    /// The records with these numbers, without any that the journal no longer has.
    pub fn read(&self, numbers: impl IntoIterator<Item = i64>) -> Result<Vec<Indexed>> {
        let days = self.journal.days()?;
        let mut files = HashMap::new();
        let mut select = self
            .database
            .prepare_cached("SELECT day, start, length, prior_risk FROM records WHERE number = ?")?;
        let mut found = Vec::new();
        for number in numbers {
            let place =
                select.query_row([number], |row| <(i64, i64, u32, Option<u8>)>::try_from(row)).optional()?;
            let Some((day, start, length, prior_risk)) = place else { continue };
            let file = match (files.entry(day), days.iter().find(|known| column::day_number(known) == day)) {
                (Entry::Occupied(open), _) => open.into_mut(),
                (Entry::Vacant(new), Some(day)) => new.insert(File::open(day.path())?),
                (Entry::Vacant(_), None) => continue,
            };
            let prior_risk = prior_risk.map(column::risk);
            found.extend(record_at(file, start, length)?.map(|record| Indexed {
                number,
                record,
                prior_risk,
            }));
        }
        Ok(found)
    }

    fn search(
        &self,
        selection: &Selection,
        words: &[Vec<u8>],
        before: i64,
        limit: usize,
    ) -> Result<Vec<i64>> {
        let decisions: BTreeSet<_> = selection.shapes.iter().map(|(_, shape)| shape.decision).collect();
        let probes: Vec<_> = decisions.into_iter().map(|decision| Probe::new(words, decision)).collect();
        let mut in_block = self.database.prepare(&format!(
            "SELECT records.number FROM records CROSS JOIN texts ON texts.number = records.number
             WHERE records.number >= ? AND records.number < ? AND {} AND {}
             ORDER BY records.number DESC",
            selection.condition("time"),
            sieve::holds_all("text", words)
        ))?;
        let mut select = self
            .database
            .prepare_cached("SELECT block, bits FROM sieves WHERE block <= ? ORDER BY block DESC")?;
        let mut sieves = select.query([before / BLOCK_RECORDS])?;
        let mut numbers = Vec::new();
        while numbers.len() < limit
            && let Some(row) = sieves.next()?
        {
            let bits = row.get_ref(1)?.as_blob().unwrap_or_default();
            if probes.iter().any(|probe| probe.passes(bits)) {
                let first = row.get::<_, i64>(0)? * BLOCK_RECORDS;
                let range = (first, before.min(first + BLOCK_RECORDS));
                for number in in_block.query_map(range, |row| row.get(0))? {
                    numbers.push(number?);
                }
            }
        }
        numbers.truncate(limit);
        Ok(numbers)
    }
}

/// The bytes may start with lines that were no records.
fn record_at(file: &File, start: i64, length: u32) -> io::Result<Option<Record>> {
    let mut bytes = vec![0; length as usize];
    match file.read_exact_at(&mut bytes, start.cast_unsigned()) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
        read => read?,
    }
    let line = bytes.trim_ascii_end().rsplit(|&byte| byte == b'\n').next();
    Ok(line.and_then(|line| serde_json::from_slice(line).ok()))
}
