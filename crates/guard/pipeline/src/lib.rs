//! Takes one event through the guard on a real machine.
//!
//! [`Guard::handle`] first assesses an event, which changes nothing. It puts an ask to the person,
//! and then concludes: the reply, the session's memory and one journal record.

mod always_allow;
mod approval;
mod assessment;
mod assignment;
mod call;
mod contain;
mod guard;
mod home;
mod judge_input;
mod judged_event;
mod masking;
mod pause;
mod person;
mod policy;
mod preview;
mod sandbox;
mod stakes;
mod undo;
mod withholding;
mod wording;
mod worktree;

pub use always_allow::PolicyEditError;
pub use assignment::{Assignment, Supervisor};
pub use call::subject;
pub use contain::{Fault, STACK_BYTES, catching};
pub use guard::{Delivery, Guard, Outcome};
pub use home::{DEFAULT_DEFER_TIMEOUT, Home, NoHome};
pub use judge_input::now;
pub use masking::{Found, ProjectSecrets};
pub use pause::{Pause, PauseError};
pub use person::{AnswerError, Choice};
pub use policy::{LoadedPolicy, PolicyProblem};
pub use sandbox::{ConfinedCommand, Confinement, SandboxState, run_as_shell};
pub use wording::fault_refusal;
