//! Keeps every engine under the guard. The daemon's side is a [`Seat`]; the engine's side is
//! [`kingsentry_hook::supervised`].

mod note;
mod seat;

use kingsentry_pipeline::{AnswerError, Choice};
use kingsentry_protocol::Decision;
pub(crate) use note::Note;
pub(crate) use seat::{Seat, Sitting};
pub use seat::{turn_agent, turn_login};

/// Gives the guard a person's answer to a card.
pub(crate) fn decide(
    guard: &kingsentry_pipeline::Home,
    code: &str,
    decision: Decision,
    reason: Option<String>,
    by: &str,
) -> Result<(), AnswerError> {
    let choice = match decision {
        Decision::Approve => Choice::Once,
        Decision::AlwaysAllow => Choice::Always,
        Decision::Refuse => Choice::Refuse { reason },
    };
    match guard.answer_as(code, choice, Some(by)) {
        // The call that waits should not fail because the policy cannot take a new entry.
        Err(error @ (AnswerError::OnlyOnce | AnswerError::Policy(_))) => {
            guard.answer_as(code, Choice::Once, Some(by)).and(Err(error))
        }
        outcome => outcome.map(drop),
    }
}
