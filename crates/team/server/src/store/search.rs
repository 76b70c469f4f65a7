//! The full-text index. The terms are ours, so both databases find the same, in any locale.

use kingsentry_protocol::{ConversationId, Message};

use super::sql::{args, json};
use super::{Reader, Writer};
use crate::error::Result;
use crate::rules::terms::{self, Match, Query};

const SQLITE_SEARCH: &str = "SELECT body FROM (
        SELECT conversation, number FROM search
        WHERE search MATCH $2 AND tenant = $1 AND conversation IN (SELECT value FROM json_each($3))
        ORDER BY rowid DESC LIMIT 200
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
        let is_postgres = self.db.is_postgres();
        // A term has only letters and digits, so it cannot leave its quotes.
        let terms = query.terms().iter().map(|term| match (is_postgres, terms::matches_as_prefix(term)) {
            (true, true) => format!("'{term}':*"),
            (true, false) => format!("'{term}'"),
            (false, true) => format!("\"{term}\"*"),
            (false, false) => format!("\"{term}\""),
        });
        let operator = match mode {
            Match::All => self.db.dialect(" AND ", " & "),
            Match::Most => self.db.dialect(" OR ", " | "),
        };
        let expression = terms.collect::<Vec<_>>().join(operator);
        let sql = self.db.dialect(SQLITE_SEARCH, POSTGRES_SEARCH);
        self.records(sql, args![expression.as_str(), json(&within)?]).await
    }
}

impl Writer {
    pub(super) async fn index(&mut self, message: &Message) -> Result<()> {
        let terms: Vec<_> = terms::of_message(message).into_iter().collect();
        let sql = self.db.dialect(
            "INSERT INTO search (tenant, conversation, number, terms) VALUES ($1, $2, $3, $4)",
            "INSERT INTO search (tenant, conversation, number, terms)
                VALUES ($1, $2, $3, array_to_tsvector(string_to_array($4, ' ')))",
        );
        self.execute(sql, args![&message.conversation, message.number, terms.join(" ").as_str()]).await
    }
}
