//! Takes one event through the guard on a real machine.
//!
//! [`Guard::handle`] first assesses an event, which changes nothing, and then concludes it: the
//! reply, the session's memory and one journal record.

mod call;
mod case;
mod contain;
mod guard;
mod home;
mod pause;
mod policy;
mod scene;
mod secrecy;
mod stance;
mod wording;

pub use contain::{Fault, catching};
pub use guard::{Delivery, Guard, Outcome};
pub use home::{Home, NoHome};
pub use pause::{MAX_PAUSE, Pause, PauseError};
pub use policy::{LoadedPolicy, PolicyProblem};
pub use scene::now;
pub use wording::fault_refusal;
