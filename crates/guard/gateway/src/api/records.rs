//! Journal records, as the feed and a session's timeline show them.

use jiff::Timestamp;
use kingsentry_journal::{Decision, EventType, Stage, Waiver};
use kingsentry_judge::{Risk, Verdict};
use kingsentry_messages::Language;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::names;

/// One journal record. All of its text is redacted, and none of it is to be trusted.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Entry {
    /// Grows with each record.
    pub record_id: i64,
    pub event_id: String,
    pub timestamp: Timestamp,
    /// The coding CLI, or `clawsentry` for what the person or the guard did.
    pub source_framework: String,
    /// Empty if the host named none.
    pub session_id: String,
    pub directory: String,
    #[schema(value_type = names::EventType)]
    pub event_type: EventType,
    /// The host's name for the event, such as `PreToolUse` or `SubagentStart`. The guard's own are `Hold`,
    /// `Approve`, `Refuse`, `AlwaysAllow`, `Revoke`, `Withdraw`, `Acknowledge`, `Pause`, `Resume`, `Release`,
    /// `Loss`, `Restore`, `CheckpointFailed` and `HookMisuse`.
    pub event_subtype: String,
    pub tool_name: Option<String>,
    /// The command, or else the call's target or the prompt.
    pub command: Option<String>,
    #[schema(value_type = names::Decision)]
    pub decision: Decision,
    /// The host cannot rewrite a call, so a `modify` was refused.
    pub degraded: bool,
    /// Why the call went ahead in spite of the decision.
    #[schema(value_type = Option<names::Waiver>)]
    pub waived: Option<Waiver>,
    pub approval_id: Option<String>,
    #[schema(value_type = Option<names::Stage>)]
    pub approval_stage: Option<Stage>,
    #[schema(value_type = names::Risk)]
    pub risk_level: Risk,
    /// The rules that objected, the gravest first.
    pub rules: Vec<String>,
    pub reason: Option<String>,
    pub effects: Vec<Effect>,
    /// The alert that the record raised.
    pub alert_id: Option<String>,
    pub problems: Vec<String>,
    /// The host's event, with members such as `tool_input`, `tool_output` and `prompt`.
    #[schema(value_type = HashMap<String, Value>)]
    pub payload: Value,
}

/// One thing that a call would do.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Effect {
    pub command: String,
    /// A verb phrase: "deletes src/app.js, which has uncommitted edits".
    pub summary: String,
    pub target: String,
    #[schema(value_type = names::Verdict)]
    pub verdict: Verdict,
    pub rule: Option<String>,
    pub safer: Option<String>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FeedQuery {
    /// Words that must all occur in the command, directory, tool, CLI, rules, their titles or the
    /// reason, in any letter case.
    pub q: Option<String>,
    pub session_id: Option<String>,
    /// Decisions, with commas between them.
    pub decision: Option<String>,
    /// As `decision`, but by what happened to a tool call or a prompt: one that a pause let through is `allow`.
    pub outcome: Option<String>,
    /// Only sessions that last worked in this folder or below it.
    pub directory: Option<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// Whether the call went ahead in spite of its decision.
    pub waived: Option<bool>,
    /// Event types, with commas between them.
    pub event_type: Option<String>,
    #[param(value_type = Option<names::Risk>)]
    pub min_risk: Option<Risk>,
    pub source_framework: Option<String>,
    pub tool_name: Option<String>,
    pub rule: Option<String>,
    pub window_seconds: Option<u32>,
    /// The `next_before` of the previous page.
    pub before: Option<i64>,
    /// 50 by default, and at most 1,000.
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Feed {
    /// The newest first.
    pub entries: Vec<Entry>,
    /// Null on the last page.
    pub next_before: Option<i64>,
    /// Open the stream with this `last_event_id` to get exactly what came after this page.
    pub last_event_id: i64,
}

impl Effect {
    pub(crate) fn list(effects: &[kingsentry_judge::Effect], language: Language) -> Vec<Self> {
        let told = effects.iter().map(|effect| Self {
            command: effect.command.clone(),
            summary: effect.summary_in(language),
            target: effect.target.clone(),
            verdict: effect.verdict(),
            rule: effect.ruling.as_ref().map(|ruling| ruling.rule.clone()),
            safer: effect.ruling.as_ref().map(|ruling| ruling.safer_in(language)),
        });
        told.collect()
    }
}
