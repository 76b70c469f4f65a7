//! `host-events.ndjson`: one line for each command, whether or not it was allowed.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use kingsentry_protocol::AgentId;
use kingsentry_protocol::host::HumanDecision;
use kingsentry_scan::seal_text;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Outcome, command};

pub(crate) const FILE: &str = "host-events.ndjson";
const PREVIEW_CHARACTERS: usize = 240;
/// The members of a result that say what it was about, and hold none of a user's prose.
const SUMMARISED: [&str; 5] = ["id", "status", "conversation", "card", "action"];

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Event {
    at: Timestamp,
    #[serde(rename = "type")]
    kind: String,
    command: String,
    ok: bool,
    exit_code: u8,
    #[serde(default)]
    destructive: bool,
    #[serde(default)]
    duration_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    actor_role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<AgentId>,
    /// As the server recorded it.
    #[serde(skip_serializing_if = "Option::is_none")]
    approval: Option<Approval>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text_preview: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    json_summary: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Approval {
    card: String,
    by: String,
}

/// On whose authority a command ran.
#[derive(Default)]
pub(crate) struct Authority {
    pub(crate) role: Option<String>,
    pub(crate) agent: Option<AgentId>,
    pub(crate) approval: Option<HumanDecision>,
}

impl Event {
    pub(crate) fn new(outcome: &Outcome, authority: Authority, took: Duration) -> Self {
        let member = |name: &str| Some((name.to_owned(), preview(outcome.json.get(name)?.as_str()?)?.into()));
        let summary: Map<_, _> = SUMMARISED.into_iter().filter_map(member).collect();
        let approval = |decision: HumanDecision| {
            Some(Approval { card: decision.id.to_string(), by: decision.answer?.by })
        };
        Self {
            at: Timestamp::now(),
            kind: "host.command".to_owned(),
            command: preview(&outcome.command).unwrap_or_default(),
            ok: outcome.ok,
            exit_code: outcome.exit_code,
            destructive: command::is_destructive(&outcome.command),
            duration_ms: took.as_millis().try_into().unwrap_or(u64::MAX),
            actor_role: authority.role.as_deref().and_then(preview),
            agent: authority.agent,
            approval: authority.approval.and_then(approval),
            text_preview: preview(&outcome.text),
            json_summary: (!summary.is_empty()).then(|| summary.into()),
            error: outcome.error.clone().map(seal_text),
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = if self.ok { "ok".to_owned() } else { format!("exit {}", self.exit_code) };
        write!(formatter, "{:.0}  {end:7}  {}", self.at, self.command)?;
        let facts = [
            self.agent.as_ref().map(|agent| format!(" by @{agent}")),
            self.actor_role.as_ref().map(|role| format!(" as {role}")),
            self.approval.as_ref().map(|approval| format!(", approved by {}", approval.by)),
            self.error.as_deref().and_then(preview).map(|error| format!(": {error}")),
        ];
        facts.iter().flatten().try_for_each(|fact| formatter.write_str(fact))
    }
}

/// The start of `text`, on one line and without its secrets. They go first, as half of one may not show.
pub(crate) fn preview(text: &str) -> Option<String> {
    let line = seal_text(text.to_owned()).split_whitespace().collect::<Vec<_>>().join(" ");
    (!line.is_empty()).then(|| line.chars().take(PREVIEW_CHARACTERS).collect())
}
