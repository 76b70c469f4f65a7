//! Takes one event through the guard on a real machine.
//!
//! [`Guard::handle`] first assesses an event, which changes nothing. It puts an ask to the person,
//! and then concludes: the reply, the session's memory and one journal record.

mod approval;
mod assignment;
mod call;
mod case;
mod contain;
mod guard;
mod home;
mod pause;
mod person;
mod policy;
mod sandbox;
mod scene;
mod secrecy;
mod stance;
mod standing;
mod undo;
mod wording;

pub use assignment::{Assignment, Supervisor};
pub use contain::{Fault, catching};
pub use guard::{Delivery, Guard, Outcome};
pub use home::{DEFAULT_DEFER_TIMEOUT, Home, NoHome};
pub use pause::{MAX_PAUSE, Pause, PauseError};
pub use person::{AnswerError, Choice};
pub use policy::{LoadedPolicy, PolicyProblem};
pub use sandbox::{Confinement, SandboxState, run_as_shell};
pub use scene::now;
pub use standing::PolicyEditError;
pub use wording::fault_refusal;
