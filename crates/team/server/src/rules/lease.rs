//! A turn as the server keeps it.

use std::time::Duration;

use jiff::Timestamp;
use kingsentry_protocol::{Failure, Ruling, TurnEvent, Verdict};
use serde::{Deserialize, Serialize};

use crate::api::{Attempt, AttemptStatus, Run, RunState};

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
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StopReason {
    Person,
    Budget,
}

/// An agent's back-off after a failure that another try would only repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Backoff {
    since: Timestamp,
    until: Timestamp,
}

impl Backoff {
    pub(crate) fn new(since: Timestamp, length: Duration) -> Self {
        Self { since, until: since.checked_add(length).unwrap_or(Timestamp::MAX) }
    }

    pub(crate) fn until(self) -> Timestamp {
        self.until
    }

    /// It does not hold in a conversation in which a person has asked for something since it began.
    pub(crate) fn holds(self, attended_at: Option<Timestamp>, now: Timestamp) -> bool {
        now < self.until && attended_at.is_none_or(|attended_at| attended_at < self.since)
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
            TurnEvent::Warning { text }
                if run.warnings.len() < MAX_LISTED && !run.warnings.contains(text) =>
            {
                run.warnings.push(text.clone());
            }
            TurnEvent::AttemptFailed { failure } => {
                self.enter_in_ledger(AttemptStatus::FailedRetrying, failure.clone(), now);
            }
            _ => {}
        }
    }
}
