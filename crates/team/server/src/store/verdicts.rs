//! The guard's verdicts, in the order of their time.
//!
//! People look for pieces of commands and paths, which an index of words would miss. So a search reads
//! the text itself, a window of verdicts at a time.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use kingsentry_messages::refusal as say;
use kingsentry_protocol::{AgentId, ComputerId, ConversationId};

use super::sql::{Argument, args, json};
use super::{Reader, Writer};
use crate::api::{SearchVerdicts, VerdictEntry, VerdictKind};
use crate::error::{Error, Result};
use crate::rules::terms;

/// The most verdicts that one search reads.
const WINDOW: u64 = 50_000;
/// A computer's guard keeps no more requests than this.
const ASKS_IN_REACH: u64 = 200;

/// The longest word, `$9`, spares most rows the look at all of them in `$10`.
macro_rules! search {
    ($has_words:literal) => {
        concat!(
            "SELECT body FROM verdicts WHERE tenant = $1 AND (at, id) < ($2, $3) AND at >= $4
            AND $5 IN ('', kind) AND $6 IN ('', computer) AND $7 IN ('', agent) AND ",
            $has_words,
            " ORDER BY at DESC, id DESC LIMIT $8"
        )
    };
}
const SQLITE_SEARCH: &str = search!(
    "instr(words, $9) > 0 AND NOT EXISTS (SELECT 1 FROM json_each($10) WHERE instr(words, value) = 0)"
);
const POSTGRES_SEARCH: &str = search!(
    "strpos(words, $9) > 0 AND 0 < ALL (SELECT strpos(words, word) FROM json_array_elements_text($10::json) AS word)"
);

/// A place among the verdicts. A search goes on with those before it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bookmark {
    at: Timestamp,
    id: String,
}

impl Bookmark {
    pub(crate) fn at(at: Timestamp) -> Self {
        Self { at, id: String::new() }
    }

    pub(crate) fn of(verdict: &VerdictEntry) -> Self {
        Self { at: verdict.at, id: verdict.id.clone() }
    }
}

impl fmt::Display for Bookmark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.at, self.id)
    }
}

impl FromStr for Bookmark {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.split_once('/').filter(|(_, id)| id.bytes().all(|byte| byte.is_ascii_graphic()));
        let bookmark = parts.and_then(|(at, id)| Some(Self { at: at.parse().ok()?, id: id.to_owned() }));
        bookmark.ok_or_else(|| Error::Invalid(say::bad_cursor()))
    }
}

impl Reader {
    /// The latest matches in one window, and the time that the window begins at if there is more before it.
    pub(crate) async fn search_verdicts(
        &mut self,
        search: &SearchVerdicts,
        before: &Bookmark,
        limit: u64,
    ) -> Result<(Vec<VerdictEntry>, Option<Timestamp>)> {
        let since = search.since.unwrap_or(Timestamp::UNIX_EPOCH);
        let sql = "SELECT at FROM verdicts WHERE tenant = $1 AND at < $2 AND at >= $3 ORDER BY at DESC LIMIT 1 OFFSET $4";
        let edge = self.scan(sql, args![before.at, since, WINDOW]).await?;
        let edge = edge.first().map(|row| row.get(0)).transpose()?;
        let edge = edge.and_then(|at| Timestamp::from_millisecond(at).ok());

        let query = folded(search.query.as_deref().unwrap_or_default());
        let words: Vec<_> = query.split_whitespace().collect();
        let arguments = args![
            before.at,
            before.id.as_str(),
            edge.unwrap_or(since),
            search.kind.map_or("", VerdictKind::as_str),
            search.computer.as_ref().map_or("", ComputerId::as_str),
            search.agent.as_ref().map_or("", AgentId::as_str),
            limit,
            words.iter().copied().max_by_key(|word| word.len()).unwrap_or_default(),
            json(&words)?,
        ];
        let sql = self.db.dialect(SQLITE_SEARCH, POSTGRES_SEARCH);
        let rows = self.scan(sql, arguments).await?;
        Ok((rows.iter().map(|row| row.record(0)).collect::<Result<_>>()?, edge))
    }

    /// The verdicts that came of an ask, up to `until`, and the latest first.
    pub(crate) async fn asks_in(
        &mut self,
        conversation: &ConversationId,
        until: Timestamp,
    ) -> Result<Vec<VerdictEntry>> {
        let sql = "SELECT body FROM verdicts WHERE tenant = $1 AND asked_in = $2 AND at <= $3
            ORDER BY at DESC, id DESC LIMIT $4";
        self.records(sql, args![conversation, until, ASKS_IN_REACH]).await
    }
}

impl Writer {
    pub(crate) async fn save_verdict(&mut self, verdict: &VerdictEntry) -> Result<()> {
        let VerdictEntry { tool, input, rules, reason, .. } = verdict;
        let words = format!("{tool} {input} {} {}", rules.join(" "), reason.as_deref().unwrap_or_default());
        let sql = "INSERT INTO verdicts VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
            ON CONFLICT (tenant, at, id) DO UPDATE SET kind = $5, words = $8, body = $9";
        let arguments = args![
            verdict.at,
            verdict.id.as_str(),
            Argument::Text(verdict.code.as_ref().map(|_| verdict.conversation.to_string())),
            verdict.kind.as_str(),
            &verdict.computer,
            &verdict.agent,
            folded(&words).as_str(),
            json(verdict)?,
        ];
        self.execute(sql, arguments).await
    }
}

/// Without controls, one of which PostgreSQL cannot store.
fn folded(text: &str) -> String {
    terms::fold(text)
        .into_iter()
        .map(|character| if character.is_control() { ' ' } else { character })
        .collect()
}
