//! Records and asks once when a host runs two of the guard's hooks for one event.
//!
//! No hook steps back because of what a config file says, which the host may not have loaded. It
//! does so only when it has seen the other one at work.

use std::env;
use std::path::Path;

use serde_json::{Value, json};

use crate::attach::{MARK, MARK_OF_HOOK};
use crate::event::META;
use crate::notes::Notes;
use crate::{Event, Host, Reply};

const LED_RUNS: &str = "led-runs";

/// This run of the hook, as one of perhaps several for its event.
pub struct Twins(Option<Kind>);

enum Kind {
    /// Grok runs its own hooks, Claude Code's and an agent file's, in turn and on the same payload.
    InTurn { notes: Notes, event: String, hook: String },
    /// A hook is attached to this run, and answers every event itself.
    Led,
}

impl Twins {
    /// `installed_for` and `is_async` are this hook's own arguments.
    pub fn of(event: &Event, installed_for: Host, is_async: bool, state: &Path) -> Self {
        let variable = |name| env::var(name).ok();
        if let Some(mark) = variable(MARK) {
            let (notes, run) = (Notes::per_session(state, LED_RUNS), run_of(event));
            let is_led = notes.read::<()>(&run).is_some();
            // The attached hook fails closed, and may know more of the run than an installed one can.
            if mark == MARK_OF_HOOK {
                if !is_led && !event.session.is_empty() {
                    notes.write(&run, &());
                }
                return Self(None);
            } else if is_led {
                return Self(Some(Kind::Led));
            }
        }
        Self(match event.host {
            Host::Grok => event.payload.get("timestamp").map(|_| Kind::InTurn {
                notes: Notes::per_event(state, "grok-answers"),
                event: format!("{is_async} {}", without_meta(event)),
                hook: format!("{installed_for} {:?}", variable("GROK_HOOK_NAME")),
            }),
            _ => None,
        })
    }

    /// Calls `judge`, unless another hook answers for this event.
    pub fn once(self, judge: impl FnOnce() -> Reply) -> Reply {
        match self.0 {
            None => judge(),
            Some(Kind::Led) => Reply::Allow,
            Some(Kind::InTurn { notes, event, hook }) => {
                match notes.read::<(String, Option<String>)>(&event) {
                    Some((other, refusal)) if other != hook => {
                        refusal.map_or(Reply::Allow, |reason| Reply::Deny { reason })
                    }
                    _ => {
                        let reply = judge();
                        // A rewrite or a replaced result stands when later hooks are silent.
                        let refusal = match &reply {
                            Reply::Ask { reason } | Reply::Deny { reason } => Some(reason),
                            Reply::Allow
                            | Reply::Rewrite { .. }
                            | Reply::Notice { .. }
                            | Reply::Replace { .. } => None,
                        };
                        notes.write(&event, &(hook, refusal));
                        reply
                    }
                }
            }
        }
    }
}

/// A Claude Code that the agent starts inherits the mark, but is another process.
fn run_of(event: &Event) -> String {
    format!("{} {:?}", event.session, env::var_os("CLAUDE_PID"))
}

/// What the host sent, without what either hook has added.
fn without_meta(event: &Event) -> Value {
    let members = event.payload.as_object().into_iter().flatten().filter(|(key, _)| *key != META);
    json!(members.collect::<Vec<_>>())
}
