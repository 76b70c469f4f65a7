//! What an export does with each table, and what a database says of its own.

use std::collections::BTreeMap;

use super::connection::Connection;
use super::sql::args;
use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Exported,
    /// An import makes it again.
    Derived,
    /// It is of no use after a minute, or to another server.
    Transient,
}

/// Every table that any schema has had.
pub(super) fn fate(table: &str) -> Option<Fate> {
    match table {
        "agenda" | "agents" | "attachments" | "cards" | "changes" | "computers" | "conversations"
        | "decisions" | "logins" | "messages" | "orders" | "pairing_codes" | "questions" | "read_marks"
        | "receipts" | "run_events" | "runs" | "tasks" | "token_use" | "unindexed_runs"
        | "unsent_attachments" | "verdicts" => Some(Fate::Exported),
        "schema_versions" | "search" | "search_messages" | "search_terms" => Some(Fate::Derived),
        _ if table.starts_with("search_index") => Some(Fate::Derived),
        "outboxes" | "pairing_attempts" => Some(Fate::Transient),
        _ => None,
    }
}

const SQLITE_COLUMNS: &str = "SELECT tables.name, columns.name, lower(columns.type), NULLIF(columns.pk, 0)
    FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
    WHERE tables.type = 'table' ORDER BY columns.cid";

const POSTGRES_COLUMNS: &str =
    "SELECT relname::text, attname::text, atttypid::regtype::text, array_position(conkey, attnum)
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped
    LEFT JOIN pg_constraint ON conrelid = pg_class.oid AND contype = 'p'
    WHERE relkind = 'r' AND pg_table_is_visible(pg_class.oid) ORDER BY attnum";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Number,
    Text,
    Bytes,
}

pub(super) struct Column {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) place_in_key: Option<i64>,
}

/// Our tables that the database has, by name. It may also hold another program's.
pub(super) async fn catalogue(db: &mut Connection) -> Result<BTreeMap<String, Vec<Column>>> {
    let mut tables = BTreeMap::<String, Vec<Column>>::new();
    for row in db.rows(db.dialect(SQLITE_COLUMNS, POSTGRES_COLUMNS), args![]).await? {
        let kind = match row.get(2)? {
            "bigint" => Kind::Number,
            "bytea" => Kind::Bytes,
            _ => Kind::Text,
        };
        tables.entry(row.get(0)?).or_default().push(Column {
            name: row.get(1)?,
            kind,
            place_in_key: row.get(3)?,
        });
    }
    tables.retain(|table, _| fate(table).is_some());
    Ok(tables)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::migrate::MIGRATIONS;

    #[test]
    fn every_table_is_exported_or_declared_derived_or_transient() {
        let scripts = MIGRATIONS.iter().flat_map(|step| [step.both, step.sqlite, step.postgres]);
        let text = scripts.collect::<Vec<_>>().join(" ").to_lowercase().replace("if not exists", "");
        let words: Vec<_> = text
            .split(|c: char| c.is_whitespace() || "(;".contains(c))
            .filter(|word| !word.is_empty())
            .collect();
        let made =
            words.windows(3).filter(|three| matches!(three, ["create", "table", _] | ["rename", "to", _]));
        let tables: Vec<_> = made.map(|three| three[2]).collect();

        assert!(tables.contains(&"messages") && tables.contains(&"search"));
        for table in tables {
            assert!(fate(table).is_some(), "`fate` does not say what an export does with `{table}`");
        }
    }
}
