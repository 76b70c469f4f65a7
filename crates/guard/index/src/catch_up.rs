//! Brings the index up to date with the journal.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt as _;
use std::path::Path;

use kingsentry_files::lock;
use kingsentry_journal::Day;
use rusqlite::{Transaction, TransactionBehavior};

use crate::batch::Batch;
use crate::sieve::BLOCK_RECORDS;
use crate::{Index, Result, column};

/// Records in one transaction, which bounds both memory and the work that a crash loses.
const BATCH_RECORDS: usize = 4096;

/// A place in one of the journal's files.
#[derive(Clone, Copy)]
struct Position {
    inode: i64,
    offset: i64,
}

impl Index {
    /// Indexes what the journal has gained, and forgets the days that it has lost.
    pub fn catch_up(&mut self) -> Result<()> {
        let _lock = self.lock_file.as_deref().map(lock).transpose()?;
        let mut read = self.positions()?;
        let mut growing = Vec::new();
        let mut is_in_order = true;
        for day in self.journal.days()?.into_iter().rev() {
            let file = match fs::metadata(day.path()) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                file => file?,
            };
            let (number, inode, length) =
                (column::day_number(&day), file.ino().cast_signed(), file.len().cast_signed());
            // A file that was replaced or cut is forgotten below, and read again.
            let known =
                read.get(&number).copied().filter(|known| known.inode == inode && known.offset <= length);
            // So are the days after it, or after one that turns up late, to keep the numbers in order.
            is_in_order &= known.is_some() || length == 0;
            let known = known.filter(|_| is_in_order);
            if known.is_some() {
                read.remove(&number);
            }
            let position = known.unwrap_or(Position { inode, offset: 0 });
            if position.offset < length {
                growing.push((day, position));
            }
        }
        read.into_keys().try_for_each(|day| self.forget(day))?;
        growing.iter().try_for_each(|(day, position)| self.read_on(day, *position))
    }

    fn positions(&self) -> Result<HashMap<i64, Position>> {
        let mut select = self.database.prepare_cached("SELECT day, inode, offset FROM days")?;
        let rows = select
            .query_map([], |row| Ok((row.get(0)?, Position { inode: row.get(1)?, offset: row.get(2)? })))?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    fn read_on(&mut self, day: &Day, from: Position) -> Result<()> {
        let number = column::day_number(day);
        let mut tail = day.tail(from.offset.cast_unsigned())?;
        let mut count = BATCH_RECORDS;
        while count == BATCH_RECORDS {
            let transaction = self.begin()?;
            let mut batch = Batch::new(&transaction, number);
            count = 0;
            while count < BATCH_RECORDS {
                let start = tail.offset().cast_signed();
                let Some(record) = tail.next().transpose()? else { break };
                batch.add(&record, start..tail.offset().cast_signed())?;
                count += 1;
            }
            batch.finish()?;
            transaction.prepare_cached("REPLACE INTO days VALUES (?, ?, ?)")?.execute((
                number,
                from.inode,
                tail.offset().cast_signed(),
            ))?;
            transaction.commit()?;
        }
        Ok(())
    }

    fn forget(&mut self, day: i64) -> Result<()> {
        let transaction = self.begin()?;
        transaction.execute_batch(&format!(
            "DELETE FROM texts WHERE number IN (SELECT number FROM records WHERE day = {day});
             DELETE FROM alerts WHERE number IN (SELECT number FROM records WHERE day = {day});
             DELETE FROM records WHERE day = {day};
             DELETE FROM sieves WHERE block < (SELECT min(number) FROM records) / {BLOCK_RECORDS};
             DELETE FROM tallies WHERE day = {day};
             DELETE FROM sessions WHERE id NOT IN (SELECT session FROM tallies);
             DELETE FROM days WHERE day = {day};"
        ))?;
        Ok(transaction.commit()?)
    }

    fn begin(&mut self) -> rusqlite::Result<Transaction<'_>> {
        self.database.transaction_with_behavior(TransactionBehavior::Immediate)
    }
}

/// Waits its turn, however long a rebuild takes. SQLite's own lock would starve a second writer.
pub(crate) fn lock(file: &Path) -> io::Result<File> {
    let lock = lock::open(file)?;
    lock.lock().map(|()| lock)
}
