//! Reading all rows out of a database, and filling a new one with them.

use std::collections::BTreeMap;
use std::mem;

use kingsentry_messages::database as say;
use sqlx::{AssertSqlSafe, SqlSafeStr as _};

use super::connection::{Backend, Connection};
use super::migrate::{self, UNHURRIED};
use super::sql::{Argument, Row};
use super::tables::{Column, Fate, Kind, catalogue, fate};
use super::{is_empty_file, search};
use crate::Database;
use crate::backup::{Cell, Table};
use crate::error::{Error, Result};

/// Rows are inserted together, up to these.
const BATCH_ROWS: usize = 100;
const BATCH_BYTES: usize = 1 << 20;

/// One state of a database, at whatever schema it has. A server may go on writing to it.
pub(crate) struct Source {
    db: Connection,
    tables: BTreeMap<String, Vec<Column>>,
    pub(crate) schema: u64,
}

impl Source {
    pub(crate) async fn open(database: &Database) -> Result<Self> {
        let empty = || Error::Invalid(say::nothing_stored());
        if matches!(database, Database::Sqlite(path) if !path.exists() || is_empty_file(path)) {
            return Err(empty());
        }
        let mut db = Backend::open(database)?.snapshot().await?;
        db.script(db.dialect("", UNHURRIED)).await?;
        let mut tables = catalogue(&mut db).await?;
        if !tables.contains_key("schema_versions") {
            return Err(empty());
        }
        tables.retain(|table, _| fate(table) == Some(Fate::Exported));
        Ok(Self { schema: migrate::version(&mut db).await?.ok_or_else(empty)?, db, tables })
    }

    pub(crate) fn tables(&self) -> Vec<Table> {
        self.tables
            .iter()
            .map(|(name, columns)| Table { name: name.clone(), columns: names(columns) })
            .collect()
    }

    /// In the order of the table's key, which is the same on both databases and in any locale.
    pub(crate) async fn each_row(
        &mut self,
        table: &Table,
        mut take: impl FnMut(Vec<Cell>) -> Result<()>,
    ) -> Result<()> {
        let mut key: Vec<_> = self.tables.get(&table.name).into_iter().flatten().collect();
        key.retain(|column| column.place_in_key.is_some());
        key.sort_by_key(|column| column.place_in_key);
        let bytewise = self.db.dialect("", " COLLATE \"C\"");
        let order = |column: &&Column| {
            format!("{}{}", column.name, if column.kind == Kind::Text { bytewise } else { "" })
        };
        let order = key.iter().map(order).collect::<Vec<_>>().join(", ");
        let sql = format!("SELECT {} FROM {} ORDER BY {order}", table.columns.join(", "), table.name);
        let take = |Row(values)| take(values.into_iter().map(cell).collect());
        self.db.each_row(AssertSqlSafe(sql).into_sql_str(), take).await
    }
}

/// A new database that is being filled, in one transaction.
pub(crate) struct Target {
    db: Connection,
    tables: BTreeMap<String, Vec<Column>>,
    /// The table that rows go to, and those that wait to be inserted.
    table: (String, Vec<Column>),
    batch: Vec<Vec<Argument>>,
    batch_bytes: usize,
}

impl Target {
    /// Gives it the `schema` that the rows are of. [`Target::finish`] migrates them like any others.
    pub(crate) async fn open(database: &Database, schema: u64) -> Result<Self> {
        let mut db = Backend::open(database)?.transaction(migrate::LOCK).await?;
        db.script(db.dialect("PRAGMA temp_store = FILE", UNHURRIED)).await?;
        if !catalogue(&mut db).await?.is_empty() {
            return Err(Error::Conflict(match database {
                Database::Sqlite(_) => say::file_in_use(),
                Database::Postgres(_) => say::database_in_use(),
            }));
        }
        migrate::up_to(&mut db, schema).await?;
        let mut tables = catalogue(&mut db).await?;
        tables.retain(|table, _| fate(table) == Some(Fate::Exported));
        Ok(Self { db, tables, table: Default::default(), batch: Vec::new(), batch_bytes: 0 })
    }

    pub(crate) async fn begin(&mut self, table: &Table) -> Result<()> {
        self.insert().await?;
        let known =
            self.tables.remove_entry(&table.name).filter(|(_, columns)| names(columns) == table.columns);
        self.table = known.ok_or_else(|| Error::Invalid(say::unknown_table(format!("{table:?}"))))?;
        Ok(())
    }

    pub(crate) async fn add(&mut self, row: Vec<Cell>) -> Result<()> {
        let (table, columns) = &self.table;
        let misfit = || Error::Invalid(say::misfit(table));
        if row.len() != columns.len() || row.is_empty() {
            return Err(misfit());
        }
        self.batch_bytes += row.iter().map(Cell::size).sum::<usize>();
        let values = row.into_iter().zip(columns).map(|(cell, column)| argument(cell, column.kind));
        self.batch.push(values.collect::<Option<_>>().ok_or_else(misfit)?);
        if self.batch.len() == BATCH_ROWS || self.batch_bytes >= BATCH_BYTES {
            self.insert().await?;
        }
        Ok(())
    }

    pub(crate) async fn finish(mut self) -> Result<()> {
        self.insert().await?;
        migrate::up_to(&mut self.db, migrate::LATEST).await?;
        search::rebuild(&mut self.db).await?;
        self.db.commit().await
    }

    async fn insert(&mut self) -> Result<()> {
        let (rows, (table, columns)) = (mem::take(&mut self.batch), &self.table);
        self.batch_bytes = 0;
        if rows.is_empty() {
            return Ok(());
        }
        let places: Vec<_> = (1..=rows.len() * columns.len()).map(|number| format!("${number}")).collect();
        let tuples: Vec<_> =
            places.chunks(columns.len()).map(|row| format!("({})", row.join(", "))).collect();
        let sql = format!("INSERT INTO {table} VALUES {}", tuples.join(", "));
        self.db.rows(AssertSqlSafe(sql), rows.into_iter().flatten().collect()).await.map(drop)
    }
}

fn names(columns: &[Column]) -> Vec<String> {
    columns.iter().map(|column| column.name.clone()).collect()
}

fn cell(value: Argument) -> Cell {
    match value {
        Argument::Number(None) | Argument::Text(None) => Cell::Null,
        Argument::Number(Some(number)) => Cell::Number(number),
        Argument::Text(Some(text)) => Cell::Text(text),
        Argument::Bytes(bytes) => Cell::Bytes { bytes },
    }
}

fn argument(cell: Cell, kind: Kind) -> Option<Argument> {
    Some(match (cell, kind) {
        (Cell::Null, Kind::Number) => Argument::Number(None),
        (Cell::Null, Kind::Text) => Argument::Text(None),
        (Cell::Number(number), Kind::Number) => Argument::Number(Some(number)),
        (Cell::Text(text), Kind::Text) => Argument::Text(Some(text)),
        (Cell::Bytes { bytes }, Kind::Bytes) => Argument::Bytes(bytes),
        _ => return None,
    })
}
