//! A whole server in one file, which is the same from either database.
//!
//! An export holds the rows as they are, and the version of their schema. An import builds that schema,
//! adds the rows and then runs the later migrations, so an old export needs no code of its own.

mod format;

use std::fmt;
use std::fs;
use std::io::{BufRead, Write};

pub(crate) use format::{Cell, Table};
use format::{Entry, Reader, Writer};
use kingsentry_messages::database as say;

use crate::Database;
use crate::error::{Error, Result};
use crate::store::{Source, Target, check_schema};

/// What an export holds.
#[derive(Debug, Default)]
pub struct Contents {
    conversations: u64,
    messages: u64,
    attachments: u64,
}

impl Contents {
    fn count_row_of(&mut self, table: &str) {
        match table {
            "conversations" => self.conversations += 1,
            "messages" => self.messages += 1,
            "attachments" => self.attachments += 1,
            _ => {}
        }
    }
}

impl fmt::Display for Contents {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { conversations, messages, attachments } = self;
        write!(formatter, "{}", say::contents(conversations, messages, attachments))
    }
}

/// Writes one state of the database, which it neither changes nor locks. It blocks on `out`.
pub async fn export(database: &Database, out: impl Write) -> Result<Contents> {
    let mut source =
        Source::open(database).await.map_err(|error| Error::Open(database.clone(), error.into()))?;
    let (mut file, mut contents) = (Writer::begin(out, source.schema)?, Contents::default());
    for table in source.tables() {
        file.line(&table)?;
        let write = |row: Vec<Cell>| {
            contents.count_row_of(&table.name);
            file.line(&row)
        };
        source.each_row(&table, write).await?;
    }
    file.end().map(|()| contents)
}

/// Fills a new database, wholly or not at all. It blocks on `input`.
pub async fn import(database: &Database, input: impl BufRead) -> Result<Contents> {
    let mut file = Reader::begin(input)?;
    check_schema(file.schema)?;
    let new_file = match database {
        Database::Sqlite(path) if !path.exists() => Some(path),
        _ => None,
    };
    let target = Target::open(database, file.schema).await;
    let outcome = fill(target.map_err(|error| Error::Open(database.clone(), error.into()))?, &mut file).await;
    if outcome.is_err() {
        new_file.map(fs::remove_file).transpose()?;
        // Damage can first show as a row that the database refuses, and is the better explanation.
        while file.next()?.is_some() {}
    }
    outcome
}

/// Whether `input` begins like an export.
pub fn is_export(input: impl BufRead) -> bool {
    Reader::begin(input).is_ok()
}

async fn fill(mut target: Target, file: &mut Reader<impl BufRead>) -> Result<Contents> {
    let (mut contents, mut table_name) = (Contents::default(), String::new());
    while let Some(entry) = file.next()? {
        match entry {
            Entry::Table(table) => {
                target.begin(&table).await?;
                table_name = table.name;
            }
            Entry::Row(row) => {
                target.add(row).await?;
                contents.count_row_of(&table_name);
            }
        }
    }
    target.finish().await.map(|()| contents)
}
