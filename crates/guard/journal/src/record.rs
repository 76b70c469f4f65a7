//! One line of the journal.

use std::fmt;
use std::hash::{BuildHasher as _, RandomState};

use jiff::Timestamp;
use kingsentry_judge::{Effect, Judgement, Reversible, Risk, Verdict};
use kingsentry_messages::{Language, Message};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Version;

/// Something that happened, and what the guard made of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub version: Version,
    pub id: String,
    pub time: Timestamp,
    /// The coding CLI, or `clawsentry` for what the person did.
    pub host: String,
    pub session: String,
    pub directory: String,
    /// The host's own name for the event.
    pub event: String,
    #[serde(default)]
    pub event_type: EventType,
    /// `bash` for every shell tool.
    pub tool: Option<String>,
    /// The command, or else the call's target or the prompt.
    pub command: Option<String>,
    pub decision: Decision,
    /// The host cannot rewrite a call, so a `modify` was refused instead.
    pub degraded: bool,
    /// Why the decision was recorded and not enforced.
    pub waived: Option<Waiver>,
    pub approval: Option<ApprovalStep>,
    /// Whether the sandbox held the call. Absent unless it is a shell call that was let through.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confined: Option<bool>,
    /// The run's supervisor notifies the person of this, so the gateway does not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub relayed: bool,
    pub risk_level: Risk,
    /// The rules that objected, the gravest first.
    pub rules: Vec<String>,
    pub reason: Option<String>,
    /// What a person is told of the reason, where no effect tells it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remark: Option<Message>,
    pub effects: Vec<Effect>,
    /// Of a call that asks: how much of it `undo` could take back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reversible: Option<Reversible>,
    /// Parts of the policy that could not be used, and faults of the guard's own.
    pub problems: Vec<String>,
    pub payload: Value,
}

/// A verdict under its name on the wire.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Allow,
    Modify,
    #[serde(alias = "ask")]
    Defer,
    #[serde(alias = "deny")]
    Block,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Waiver {
    Observed,
    Paused,
    Approved,
}

/// What kind of event a record is about, under AHP's name for it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventType {
    PreAction,
    PostAction,
    PrePrompt,
    /// The end of a turn.
    PostResponse,
    #[default]
    Session,
    /// What the person or the guard itself did.
    Guard,
}

/// What a record did to a request for approval.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApprovalStep {
    pub code: String,
    pub stage: Stage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The call waits inside its hook.
    Held,
    /// The call was refused at once, and its code can be approved.
    Offered,
    /// The hold ended with no answer. The code can still be approved.
    Lapsed,
    Approved,
    Refused,
    /// The call went through on an approval.
    Used,
    /// The held call was stopped by the person's refusal.
    Stopped,
}

impl Record {
    /// An event that is happening now, and that nothing objects to yet.
    pub fn new(host: &str, event: &str) -> Self {
        let time = Timestamp::now();
        Self {
            version: Version,
            id: format!("{:011x}{:013x}", time.as_millisecond(), RandomState::new().hash_one(time) >> 12),
            time,
            host: host.to_owned(),
            session: String::new(),
            directory: String::new(),
            event: event.to_owned(),
            event_type: EventType::Session,
            tool: None,
            command: None,
            decision: Decision::Allow,
            degraded: false,
            waived: None,
            approval: None,
            confined: None,
            relayed: false,
            risk_level: Risk::Low,
            rules: Vec::new(),
            reason: None,
            remark: None,
            effects: Vec::new(),
            reversible: None,
            problems: Vec::new(),
            payload: Value::Object(serde_json::Map::new()),
        }
    }

    /// An event of the guard's own, such as a pause.
    pub fn own(event: &str) -> Self {
        Self { event_type: EventType::Guard, ..Self::new("clawsentry", event) }
    }

    /// The reason is what the model was told, so in another language it is put together anew.
    pub fn reason_in(&self, language: Language) -> Option<String> {
        let translated = || {
            let remark = self.remark.as_ref().and_then(|remark| remark.try_render(language));
            Effect::objections(&self.effects, language)
                .into_iter()
                .chain(remark)
                .reduce(|all, next| all + &next)
        };
        let reason = self.reason.as_ref()?;
        Some((language != Language::English).then(translated).flatten().unwrap_or_else(|| reason.clone()))
    }

    /// An event of the guard's own about the call in this record.
    #[must_use]
    pub fn follow_up(&self, event: &str) -> Self {
        Self {
            session: self.session.clone(),
            directory: self.directory.clone(),
            tool: self.tool.clone(),
            command: self.command.clone(),
            ..Self::own(event)
        }
    }
}

impl Decision {
    pub fn of(judgement: &Judgement) -> Self {
        match judgement.verdict() {
            Verdict::Allow if judgement.rewrite.is_some() => Self::Modify,
            Verdict::Allow => Self::Allow,
            Verdict::Ask => Self::Defer,
            Verdict::Deny => Self::Block,
        }
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Allow => "allow",
            Self::Modify => "modify",
            Self::Defer => "defer",
            Self::Block => "block",
        })
    }
}

impl fmt::Display for Waiver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Observed => "observed",
            Self::Paused => "paused",
            Self::Approved => "approved",
        })
    }
}
