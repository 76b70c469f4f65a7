//! The full-text index. The terms are ours, so both databases find the same, in any locale.

use kingsentry_protocol::{ConversationId, Message};

use super::sql::{args, json};
use super::{Reader, Writer};
use crate::error::Result;
use crate::rules::terms::{self, Match, Query, matches_as_prefix};

/// `$2` has a range of terms for each of the query's, and `$4` of them must match.
const SQLITE_SEARCH: &str = "SELECT body FROM (
        SELECT conversation, number FROM (
            SELECT position FROM json_each($2) AS wanted CROSS JOIN search_terms
            WHERE tenant = $1 AND term BETWEEN wanted.value ->> 0 AND wanted.value ->> 1
            GROUP BY position HAVING COUNT(DISTINCT wanted.key) >= $4
        ) CROSS JOIN search_messages USING (position)
        WHERE conversation IN (SELECT value FROM json_each($3))
        ORDER BY position DESC LIMIT 200
    ) AS hits CROSS JOIN messages USING (conversation, number) WHERE tenant = $1";

const POSTGRES_SEARCH: &str = "SELECT body FROM (
        SELECT conversation, number FROM search
        WHERE terms @@ $2::tsquery AND tenant = $1 AND conversation IN (SELECT json_array_elements_text($3::json))
        ORDER BY position DESC LIMIT 200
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
        self.records(SQLITE_SEARCH, args![json(&ranges)?, json(&within)?, needed as u64]).await
    }
}

impl Writer {
    pub(super) async fn index(&mut self, message: &Message) -> Result<()> {
        let terms: Vec<_> = terms::of_message(message).into_iter().collect();
        if self.db.is_postgres() {
            let sql = "INSERT INTO search (tenant, conversation, number, terms)
                VALUES ($1, $2, $3, array_to_tsvector(string_to_array($4, ' ')))";
            return self
                .execute(sql, args![&message.conversation, message.number, terms.join(" ").as_str()])
                .await;
        }
        let sql = "INSERT INTO search_messages (tenant, conversation, number) VALUES ($1, $2, $3) RETURNING position";
        let position = self.number(sql, args![&message.conversation, message.number]).await?.unwrap_or(0);
        let sql = "INSERT INTO search_terms SELECT $1, value, $3 FROM json_each($2)";
        self.execute(sql, args![json(&terms)?, position]).await
    }
}
