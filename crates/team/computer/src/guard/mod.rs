//! Keeps every engine under the guard. The daemon's side is a [`HookFolder`]; the engine's side is
//! [`kingsentry_hook::supervised`].

mod answers;
mod hook_folder;
mod note;

pub(crate) use answers::pass_on_answers;
pub(crate) use hook_folder::{ActiveTurn, HookFolder};
pub use hook_folder::{turn_agent, turn_login};
use jiff::Timestamp;
use kingsentry_pipeline::{AnswerError, Choice};
use kingsentry_protocol::{Answered, Decision};
pub(crate) use note::Note;

use crate::blocking;

/// A card has only the first few of each kind of loss. The rest stay here until somebody asks.
pub(crate) async fn losses(guard: kingsentry_pipeline::Home, code: String) -> Answered {
    blocking(move || match guard.approvals().in_full(&code, Timestamp::now()) {
        Ok(request) => request.and_then(|request| request.preview).map_or_else(
            || Answered::Failed(AnswerError::Unknown(code.clone()).to_string()),
            |preview| Answered::Losses(Box::new(preview)),
        ),
        Err(error) => Answered::Failed(error.to_string()),
    })
    .await
}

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
