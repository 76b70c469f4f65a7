//! A turn as the server keeps it.

use jiff::Timestamp;
use kingsentry_protocol::{Failure, Ruling, TurnEvent, Verdict};
use serde::{Deserialize, Serialize};

use super::backoff::EngineChoice;
use crate::api::{Attempt, AttemptStatus, Progress, Run, RunState};

/// A run's card is sent whole with each change, so its lists are bounded. Its events keep everything.
const MAX_LISTED: usize = 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Lease {
    pub(crate) run: Run,
    pub(crate) next_event: u64,
    /// The last message that the agent has been given.
    pub(crate) delivered: u64,
    /// The last message that was meant for the agent when the turn began.
    pub(crate) addressed: u64,
    /// Digests of what the agent has posted in this turn.
    pub(crate) said: Vec<String>,
    pub(crate) stop: Option<StopReason>,
    /// The guard kept the prompt from the model.
    #[serde(default)]
    pub(crate) is_prompt_refused: bool,
    /// The folder that it keeps other turns out of.
    pub(crate) folder: Option<String>,
    pub(crate) is_structured: bool,
    pub(crate) memory_revision: u64,
    pub(crate) budget: Option<u64>,
    #[serde(default)]
    pub(crate) engine: EngineChoice,
    /// The codes of its calls that wait for a person.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) held: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cost_micro_usd: Option<u64>,
    #[serde(default)]
    pub(crate) is_check_due: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StopReason {
    Person,
    Budget,
}

impl Progress {
    /// Adds a turn that has ended to the sums, or takes back one that turns out to run on.
    pub(crate) fn count(&mut self, lease: &Lease, operation: fn(u64, u64) -> u64) {
        let run = &lease.run;
        let time = run.ended_at.map(|end| end.duration_since(run.started_at).as_millis());
        for (sum, part) in [
            (&mut self.worked_ms, time.and_then(|time| time.try_into().ok()).unwrap_or(0)),
            (&mut self.usage.input_tokens, run.usage.input_tokens),
            (&mut self.usage.cached_tokens, run.usage.cached_tokens),
            (&mut self.usage.output_tokens, run.usage.output_tokens),
        ] {
            *sum = operation(*sum, part);
        }
        if let Some(cost) = lease.cost_micro_usd {
            self.cost_micro_usd = Some(operation(self.cost_micro_usd.unwrap_or(0), cost));
        }
    }
}

impl Lease {
    pub(crate) fn is_live(&self) -> bool {
        matches!(self.run.state, RunState::Running | RunState::Stopping)
    }

    pub(crate) fn enter_in_ledger(&mut self, status: AttemptStatus, failure: Failure, at: Timestamp) {
        let attempts = &mut self.run.attempts;
        let attempt = attempts.last().map_or(1, |last| last.attempt + 1);
        attempts.truncate(MAX_LISTED - 1);
        attempts.push(Attempt { attempt, status, failure, at });
    }

    /// Brings the run's card up to date with an event.
    pub(crate) fn tally(&mut self, event: &TurnEvent, now: Timestamp) {
        let run = &mut self.run;
        match event {
            TurnEvent::Started { engine, model, skill_snapshot } => {
                run.engine = Some(*engine);
                run.model.clone_from(model);
                run.skill_snapshot.clone_from(skill_snapshot);
            }
            TurnEvent::ToolCall { .. } => run.tool_calls += 1,
            TurnEvent::ToolResult { verdict: Some(Verdict::Refused | Verdict::Denied), .. } => {
                run.refusals += 1;
            }
            TurnEvent::Judged { ruling } if ruling.tool == Ruling::PROMPT => self.is_prompt_refused = true,
            TurnEvent::Usage { usage } => run.usage += *usage,
            TurnEvent::Cost { micro_usd } => {
                self.cost_micro_usd = Some(self.cost_micro_usd.unwrap_or(0).saturating_add(*micro_usd));
            }
            TurnEvent::CheckDue => self.is_check_due = true,
            TurnEvent::ApprovalAsked { ask } if ask.held_until.is_some() => self.held.push(ask.code.clone()),
            TurnEvent::HoldEnded { code } => self.held.retain(|held| held != code),
            TurnEvent::Warning { text, zh }
                if run.warnings.len() < MAX_LISTED && !run.warnings.contains(text) =>
            {
                run.warnings.push(run.zh.add(&zh.message(text)));
            }
            TurnEvent::AttemptFailed { failure } => {
                self.enter_in_ledger(AttemptStatus::FailedRetrying, failure.clone(), now);
            }
            _ => {}
        }
    }
}
