//! The full-text index. The terms are ours, so both databases find the same, in any locale.

use std::ops::RangeInclusive;

use kingsentry_protocol::{ConversationId, Message};

use super::Reader;
use super::connection::Connection;
use super::sql::{Argument, args, json};
use crate::error::Result;
use crate::rules::terms::{self, Match, Query, matches_as_prefix};

const REBUILT_AT_ONCE: u8 = 50;

/// `$2` is a list of expressions, and `$4` of them must match.
const SQLITE_SEARCH: &str = "SELECT body FROM (
        SELECT conversation, number FROM (
            SELECT search_index.rowid AS position FROM json_each($2) AS wanted CROSS JOIN search_index
            WHERE search_index MATCH wanted.value GROUP BY position HAVING COUNT(*) >= $4
        ) CROSS JOIN search_messages USING (position)
        WHERE tenant = $1 AND conversation IN (SELECT value FROM json_each($3))
        ORDER BY position DESC LIMIT 201
    ) AS hits CROSS JOIN messages USING (conversation, number) WHERE tenant = $1";

const POSTGRES_SEARCH: &str = "SELECT body FROM (
        SELECT conversation, number FROM search
        WHERE terms @@ $2::tsquery AND tenant = $1 AND conversation IN (SELECT json_array_elements_text($3::json))
        ORDER BY position DESC LIMIT 201
    ) AS hits JOIN messages USING (conversation, number) WHERE tenant = $1";

impl Reader {
    /// The latest matches, in no order.
    pub(crate) async fn search(
        &mut self,
        query: &Query,
        mode: Match,
        within: &[&ConversationId],
    ) -> Result<Vec<Message>> {
        let terms = query.terms();
        // A term has only letters and digits, so it cannot leave its quotes.
        let quoted = |quote: char, prefix_mark: &str| {
            let mark = |term| if matches_as_prefix(term) { prefix_mark } else { "" };
            terms.iter().map(|term| format!("{quote}{term}{quote}{}", mark(term))).collect::<Vec<_>>()
        };
        if self.db.is_postgres() {
            let expression = quoted('\'', ":*").join(if matches!(mode, Match::All) { " & " } else { " | " });
            return self.records(POSTGRES_SEARCH, args![expression.as_str(), json(&within)?]).await;
        }
        let (expressions, needed) = match mode {
            Match::All => (vec![quoted('"', "*").join(" AND ")], 1),
            Match::Most => (quoted('"', "*"), terms.len().div_ceil(2)),
        };
        let rows =
            self.scan(SQLITE_SEARCH, args![json(&expressions)?, json(&within)?, needed as u64]).await?;
        rows.iter().map(|row| row.record(0)).collect()
    }
}

macro_rules! postgres_index {
    () => {
        "INSERT INTO search (tenant, conversation, number, terms)
            VALUES ($1, $2, $3, array_to_tsvector(string_to_array($4, ' ')))"
    };
}

fn postgres_entry(tenant: &str, message: &Message) -> Vec<Argument> {
    args![tenant, &message.conversation, message.number, terms_of(message).as_str()]
}

fn terms_of(message: &Message) -> String {
    Vec::from_iter(terms::of_message(message)).join(" ")
}

/// Adds the message itself and its terms, on PostgreSQL in one round trip.
pub(super) async fn insert_indexed(db: &mut Connection, tenant: &str, message: &Message) -> Result<()> {
    if db.is_postgres() {
        let sql = concat!(
            "WITH entry AS (",
            postgres_index!(),
            ") INSERT INTO messages VALUES ($1, $2, $3, $5, $6)"
        );
        let mut arguments = postgres_entry(tenant, message);
        arguments.extend(args![&message.id, json(message)?]);
        return db.rows(sql, arguments).await.map(drop);
    }
    let arguments = args![tenant, &message.conversation, message.number, &message.id, json(message)?];
    db.rows("INSERT INTO messages VALUES ($1, $2, $3, $4, $5)", arguments).await?;
    index(db, tenant, message).await
}

async fn index(db: &mut Connection, tenant: &str, message: &Message) -> Result<()> {
    if db.is_postgres() {
        return db.rows(postgres_index!(), postgres_entry(tenant, message)).await.map(drop);
    }
    let sql =
        "INSERT INTO search_messages (tenant, conversation, number) VALUES ($1, $2, $3) RETURNING position";
    let position = db.number(sql, args![tenant, &message.conversation, message.number]).await?.unwrap_or(0);
    let sql = "INSERT INTO search_index (rowid, terms) VALUES ($1, $2)";
    db.rows(sql, args![position, terms_of(message).as_str()]).await.map(drop)
}

/// Takes these messages of a conversation out of the index.
pub(super) async fn remove(
    db: &mut Connection,
    tenant: &str,
    conversation: &ConversationId,
    numbers: RangeInclusive<u64>,
) -> Result<()> {
    macro_rules! these {
        () => {
            " WHERE tenant = $1 AND conversation = $2 AND number BETWEEN $3 AND $4"
        };
    }
    let arguments = || args![tenant, conversation, *numbers.start(), *numbers.end()];
    if !db.is_postgres() {
        let sql = concat!(
            "DELETE FROM search_index WHERE rowid IN (SELECT position FROM search_messages",
            these!(),
            ")"
        );
        db.rows(sql, arguments()).await?;
    }
    let sql =
        db.dialect(concat!("DELETE FROM search_messages", these!()), concat!("DELETE FROM search", these!()));
    db.rows(sql, arguments()).await.map(drop)
}

/// Makes the index anew, the oldest message first, since a search takes the latest positions.
pub(super) async fn rebuild(db: &mut Connection) -> Result<()> {
    macro_rules! arrivals {
        ($time:literal) => {
            concat!(
                "CREATE TEMPORARY TABLE arrivals AS SELECT tenant, conversation, number, ROW_NUMBER() OVER (ORDER BY ",
                $time,
                ", number) AS place FROM messages; CREATE INDEX arrivals_in_order ON arrivals (place)"
            )
        };
    }
    let sqlite = "INSERT INTO search_index (search_index) VALUES ('delete-all'); DELETE FROM search_messages";
    db.script(db.dialect(sqlite, "DELETE FROM search")).await?;
    // PostgreSQL reads no field of a JSON text that has an escaped NUL.
    let postgres = arrivals!(r"(replace(body, E'\\u0000', E'\\u0020')::json ->> 'at')::timestamptz");
    db.script(db.dialect(arrivals!("julianday(body ->> 'at')"), postgres)).await?;

    let page = "SELECT tenant, (
            SELECT body FROM messages
            WHERE (tenant, conversation, number) = (arrivals.tenant, arrivals.conversation, arrivals.number)
        ) FROM arrivals WHERE place > $1 AND place <= $2 ORDER BY place";
    let all = db.number("SELECT COUNT(*) FROM arrivals", args![]).await?.unwrap_or(0);
    for done in (0..all).step_by(REBUILT_AT_ONCE.into()) {
        for row in db.rows(page, args![done, done + u64::from(REBUILT_AT_ONCE)]).await? {
            index(db, row.get(0)?, &row.record(1)?).await?;
        }
    }
    db.script("DROP TABLE arrivals").await
}
