//! The full-text index. The terms are ours, so both databases find the same, in any locale.

use std::ops::RangeInclusive;

use kingsentry_protocol::{ConversationId, Message};

use super::Reader;
use super::connection::Connection;
use super::sql::{Argument, args, json};
use crate::error::Result;
use crate::rules::terms::{self, Match, Query, matches_as_prefix};

const REBUILT_AT_ONCE: u8 = 50;

/// `$2` has a range of terms for each of the query's, and `$4` of them must match.
const SQLITE_SEARCH: &str = "SELECT body FROM (
        SELECT conversation, number FROM (
            SELECT position FROM json_each($2) AS wanted CROSS JOIN search_terms
            WHERE tenant = $1 AND term BETWEEN wanted.value ->> 0 AND wanted.value ->> 1
            GROUP BY position HAVING COUNT(DISTINCT wanted.key) >= $4
        ) CROSS JOIN search_messages USING (position)
        WHERE conversation IN (SELECT value FROM json_each($3))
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
        let (operator, needed) = match mode {
            Match::All => (" & ", terms.len()),
            Match::Most => (" | ", terms.len().div_ceil(2)),
        };
        if self.db.is_postgres() {
            // A term has only letters and digits, so it cannot leave its quotes.
            let quoted =
                |term: &String| format!("'{term}'{}", if matches_as_prefix(term) { ":*" } else { "" });
            let expression = terms.iter().map(quoted).collect::<Vec<_>>().join(operator);
            return self.records(POSTGRES_SEARCH, args![expression.as_str(), json(&within)?]).await;
        }
        let last = |term: &String| {
            if matches_as_prefix(term) { format!("{term}{}", char::MAX) } else { term.clone() }
        };
        let ranges: Vec<_> = terms.iter().map(|term| (term, last(term))).collect();
        let rows = self.scan(SQLITE_SEARCH, args![json(&ranges)?, json(&within)?, needed as u64]).await?;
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
    let terms = Vec::from_iter(terms::of_message(message)).join(" ");
    args![tenant, &message.conversation, message.number, terms.as_str()]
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
    let sql = "INSERT INTO search_terms SELECT $1, value, $3 FROM json_each($2)";
    db.rows(sql, args![tenant, json(&terms::of_message(message))?, position]).await.map(drop)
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
            "DELETE FROM search_terms WHERE tenant = $1 AND position IN (SELECT position FROM search_messages",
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
    db.script(db.dialect("DELETE FROM search_terms; DELETE FROM search_messages", "DELETE FROM search"))
        .await?;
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
