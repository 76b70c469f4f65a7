//! The one vocabulary in which every engine's turn is told.

use std::fmt::Display;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Ask, Engine, Failure, RunId, Translations, call};

/// Events of a turn, which the computer numbers from 0. The server skips those that it has, and
/// takes none that would leave a gap. Send one report at a time, with all that has gathered.
///
/// Status 409 means that the turn is over for the server: end the engine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub run: RunId,
    /// The number of the first of `events`.
    pub first: u64,
    pub events: Vec<TurnEvent>,
}
call!(Report, "/api/computer/report", Reported);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reported {
    /// The number of the event that the server needs next.
    pub next: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TurnEvent {
    /// An attempt begins. Report it before the engine acts, so that a crash is not taken for a turn
    /// that never arrived.
    Started {
        engine: Engine,
        model: Option<String>,
        /// The activation snapshot of the skills that it has.
        skill_snapshot: Option<String>,
    },
    /// The skills that the turn has, if it has any.
    Skills { snapshot: SkillSnapshot },
    /// More of what the agent says. What follows the last tool call is the draft of its reply.
    Text { delta: String },
    /// More of its reasoning.
    Thinking { delta: String },
    ToolCall {
        /// The engine's id for the call.
        call: String,
        tool: String,
        /// The command, the path or the arguments, as a person would read them.
        input: String,
    },
    ToolResult {
        call: String,
        /// Cut to a few thousand characters.
        output: String,
        is_error: bool,
        /// Absent if the guard did not see the call.
        verdict: Option<Verdict>,
        /// Why the guard did not simply allow it.
        reason: Option<String>,
        #[serde(default, skip_serializing_if = "Translations::is_empty")]
        zh: Translations,
        duration_ms: Option<u64>,
    },
    /// The guard's last word on a call or a refused prompt. It is filed with the verdicts, and is not
    /// kept among the run's events.
    Judged { ruling: Ruling },
    /// Tokens used since the last such event; never a running total.
    Usage { usage: Usage },
    /// What the requests since the last such event cost, in millionths of a US dollar, by the engine's account.
    Cost { micro_usd: u64 },
    /// The job has a check, which is to run once its agents have nothing left to do.
    CheckDue,
    /// The guard asks. This makes a card.
    ApprovalAsked { ask: Ask },
    /// The call no longer waits. Unanswered, its card stays, and approving it wakes the agent.
    HoldEnded { code: String },
    /// What a person who is away should hear of an ask, a denial or a loss. It is not kept among the run's
    /// events.
    Notification { notification: serde_json::Value },
    /// An attempt failed and another follows. The last failure goes in [`Finish`](crate::Finish).
    AttemptFailed { failure: Failure },
    /// Something that the person should see, such as a setting that this engine ignores.
    Warning {
        text: String,
        #[serde(default, skip_serializing_if = "Translations::is_empty")]
        zh: Translations,
    },
}

impl TurnEvent {
    pub fn warning(warning: &impl Display) -> Self {
        let mut zh = Translations::default();
        Self::Warning { text: zh.add(warning), zh }
    }
}

/// A copy of a set of skills, on the computer that ran the turn.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SkillSnapshot {
    /// The same for as long as the skills are.
    pub id: String,
    /// The folder that holds the copies and `manifest.json`.
    pub path: String,
    pub skills: Vec<ActiveSkill>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ActiveSkill {
    pub name: String,
    /// Of its files' paths, executable bits and contents.
    pub sha256: String,
    /// The agent saved it for itself.
    pub is_learned: bool,
}

/// What the guard made of a tool call or a prompt. Secrets are masked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Ruling {
    /// The engine's id for the call.
    pub call: String,
    /// [`Ruling::PROMPT`] for a prompt.
    pub tool: String,
    /// The command or the path. A prompt's is empty.
    pub input: String,
    pub verdict: Verdict,
    /// Why the guard did not simply allow it.
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Translations::is_empty")]
    pub zh: Translations,
    pub rules: Vec<String>,
    /// The [`Ask::code`], if the guard asked.
    pub code: Option<String>,
}

impl Ruling {
    pub const PROMPT: &str = "prompt";
}

/// What became of a tool call at the guard.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Allowed,
    /// The guard asked, and a person agreed.
    Approved,
    /// The guard asked, and the answer was no or did not come in time.
    Refused,
    Denied,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Usage {
    /// Without those read from the cache.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
}

impl Usage {
    /// What counts against a budget. Reading the cache does not.
    pub fn spent(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(more.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
    }
}
