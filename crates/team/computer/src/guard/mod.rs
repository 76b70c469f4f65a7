//! Keeps every engine under the guard. The daemon's side is a [`HookFolder`]; the engine's side is
//! [`kingsentry_hook::supervised`].

mod hook_folder;
mod note;

pub(crate) use hook_folder::{ActiveTurn, HookFolder};
pub use hook_folder::{turn_agent, turn_login};
use kingsentry_pipeline::{AnswerError, Choice};
use kingsentry_protocol::Decision;
pub(crate) use note::Note;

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
