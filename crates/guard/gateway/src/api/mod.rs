//! Every request and response of the HTTP interface.

mod approvals;
mod events;
mod guard;
mod names;
mod records;
mod reports;
mod sessions;
mod undo;

pub use approvals::*;
pub use events::*;
pub use guard::*;
pub use records::*;
pub use reports::*;
pub use sessions::*;
pub use undo::*;
