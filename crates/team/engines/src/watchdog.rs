//! Decides when an attempt has taken too long.

use std::time::Duration;

use kingsentry_messages::{Message, turn as say};
use kingsentry_protocol::FailureCategory;

use crate::failure::Fault;
use crate::{Environment, Mode};

const SILENCE: &str = "KING_AI_SESSION_NO_OUTPUT_TIMEOUT_MS";
const TOOL: &str = "KING_AI_TOOL_TIMEOUT_MS";
const SESSION_TURN: &str = "KING_AI_SESSION_TIMEOUT_MS";
const ONE_SHOT: &str = "KING_AI_TURN_TIMEOUT_MS";

/// `None` is no limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// Without progress, while no tool runs.
    pub silence: Option<Duration>,
    /// Without progress, while a tool runs. A tool's own output is not progress.
    pub tool: Option<Duration>,
    /// For a whole turn of a [`Mode::Conversation`].
    pub session_turn: Option<Duration>,
    /// For a whole turn whose process ends with it, as each of Grok's does.
    pub one_shot: Option<Duration>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{variable} is {value:?}; it must be a whole number of milliseconds, or 0 for no limit")]
pub struct BadLimit {
    variable: &'static str,
    value: String,
}

impl Default for Limits {
    fn default() -> Self {
        let (silence, tool) = (Some(Duration::from_mins(5)), Some(Duration::from_mins(30)));
        Self { silence, tool, session_turn: None, one_shot: None }
    }
}

impl Limits {
    /// Reads the four `KING_AI_*_TIMEOUT_MS` variables.
    pub fn from_environment(environment: &Environment) -> Result<Self, BadLimit> {
        let read = |variable, default| {
            let value = environment.get(variable).unwrap_or_default().to_string_lossy();
            match value.trim().parse() {
                _ if value.trim().is_empty() => Ok(default),
                Ok(0) => Ok(None),
                Ok(milliseconds) => Ok(Some(Duration::from_millis(milliseconds))),
                Err(_) => Err(BadLimit { variable, value: value.into_owned() }),
            }
        };
        let default = Self::default();
        Ok(Self {
            silence: read(SILENCE, default.silence)?,
            tool: read(TOOL, default.tool)?,
            session_turn: read(SESSION_TURN, default.session_turn)?,
            one_shot: read(ONE_SHOT, default.one_shot)?,
        })
    }
}

/// Knows only the time that it is told of, so waiting for a person never counts.
#[derive(Debug)]
pub(crate) struct Watchdog {
    limits: Limits,
    elapsed: Duration,
    quiet: Duration,
}

impl Watchdog {
    pub(crate) fn new(limits: Limits, mode: Mode, is_persistent: bool) -> Self {
        let session_turn = limits.session_turn.filter(|_| mode == Mode::Conversation);
        let one_shot = limits.one_shot.filter(|_| mode != Mode::Conversation || !is_persistent);
        let limits = Limits { session_turn, one_shot, ..limits };
        Self { limits, elapsed: Duration::ZERO, quiet: Duration::ZERO }
    }

    pub(crate) fn progress(&mut self) {
        self.quiet = Duration::ZERO;
    }

    pub(crate) fn pass(&mut self, time: Duration, is_tool_running: bool) -> Result<(), Fault> {
        self.elapsed += time;
        self.quiet += time;
        let check = |spent,
                     limit: Option<Duration>,
                     category,
                     what: fn(String, &'static str) -> Message,
                     variable| match limit {
            Some(limit) if spent >= limit => Err(Fault::new(category, &what(format!("{limit:?}"), variable))),
            _ => Ok(()),
        };
        for (limit, variable) in [(self.limits.session_turn, SESSION_TURN), (self.limits.one_shot, ONE_SHOT)]
        {
            check(self.elapsed, limit, FailureCategory::Timeout, say::turn_too_long, variable)?;
        }
        if is_tool_running {
            check(self.quiet, self.limits.tool, FailureCategory::Timeout, say::tool_too_long, TOOL)
        } else {
            check(self.quiet, self.limits.silence, FailureCategory::Silence, say::no_progress, SILENCE)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minutes(watchdog: &mut Watchdog, minutes: u64, is_tool_running: bool) -> Option<FailureCategory> {
        watchdog.pass(Duration::from_mins(minutes), is_tool_running).err().map(|fault| fault.category)
    }

    #[test]
    fn silence_is_watched_after_progress_too_and_a_tool_has_longer() {
        let mut watchdog = Watchdog::new(Limits::default(), Mode::Conversation, true);
        assert_eq!(minutes(&mut watchdog, 4, false), None);
        watchdog.progress();
        assert_eq!(minutes(&mut watchdog, 29, true), None);
        assert_eq!(minutes(&mut watchdog, 1, true), Some(FailureCategory::Timeout));
        watchdog.progress();
        assert_eq!(minutes(&mut watchdog, 5, false), Some(FailureCategory::Silence));
    }

    #[test]
    fn each_hard_limit_holds_for_its_own_kind_of_turn() {
        for (variable, mode, is_persistent, holds) in [
            (SESSION_TURN, Mode::Conversation, true, true),
            (SESSION_TURN, Mode::Conversation, false, true),
            (SESSION_TURN, Mode::OneShot, false, false),
            (ONE_SHOT, Mode::Conversation, true, false),
            (ONE_SHOT, Mode::Conversation, false, true),
            (ONE_SHOT, Mode::WithoutTools, true, true),
        ] {
            let limits = Limits::from_environment(&Environment::from_iter([(variable, " 60000")])).unwrap();
            let verdict = minutes(&mut Watchdog::new(limits, mode, is_persistent), 1, false);
            assert_eq!(verdict, holds.then_some(FailureCategory::Timeout), "{variable} {mode:?}");
        }
    }

    #[test]
    fn zero_is_off_and_nonsense_is_named() {
        let read = |value| Limits::from_environment(&Environment::from_iter([(SILENCE, value)]));
        assert_eq!(read("0").unwrap().silence, None);
        assert_eq!(read(" \r"), Ok(Limits::default()));
        assert!(read("5m").unwrap_err().to_string().starts_with(&format!("{SILENCE} is \"5m\"")));
    }
}
