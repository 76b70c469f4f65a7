//! Takes one event through the guard on a real machine.

mod home;
mod pause;
mod policy;

pub use home::{Home, NoHome};
pub use pause::Pause;
pub use policy::{LoadedPolicy, PolicyProblem};
