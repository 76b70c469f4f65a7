//! Some hosts announce every message to the model as a prompt, whoever wrote it.
//!
//! The judge trusts the addresses that a prompt names, so only the person's words may count as one.

use std::time::{Duration, SystemTime};

use kingsentry_judge::Action;

use crate::notes::Notes;
use crate::{Event, EventKind, Places};

/// How the guard's own words begin.
const SIGNATURE: &str = "[ClawSentry]";
/// How Copilot CLI tells its model that something in the background has ended.
const NOTIFICATION: &str = "<system_notification>";
/// Longer than a host takes to pass on why its turn may not end, and shorter than a person takes to answer.
const ECHO_TIME: Duration = Duration::from_secs(10);

/// Makes a mere record of a prompt or an end of turn that is not the person's.
pub(crate) fn keep_only_the_persons(event: &mut Event, places: Places<'_>) {
    let stops = Notes::per_event(places.state, "stops");
    let is_subagents =
        event.payload.get("agent_id").is_some_and(|id| id.as_str().is_some_and(|id| !id.is_empty()));
    let follows_stop = || {
        stops
            .read::<SystemTime>(&event.session)
            .is_some_and(|at| at.elapsed().unwrap_or_default() < ECHO_TIME)
    };
    let is_the_persons = match (event.kind, event.actions.as_slice()) {
        (EventKind::Prompt | EventKind::Stop, _) if is_subagents => false,
        (EventKind::Prompt, [Action::Prompt { text }]) => {
            !(text.starts_with(NOTIFICATION) || (text.starts_with(SIGNATURE) && follows_stop()))
        }
        // Qwen Code sends an empty one with each tool's result.
        (EventKind::Prompt, _) => false,
        (EventKind::Stop, _) => {
            stops.write(&event.session, &SystemTime::now());
            true
        }
        _ => true,
    };
    if !is_the_persons {
        event.kind = EventKind::Lifecycle;
        event.actions.clear();
    }
}
