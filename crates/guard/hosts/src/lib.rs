//! The payloads, replies and config files of each coding CLI.
//!
//! Host formats stop here. To add a CLI, write a module that implements `Adapter`, and name it in
//! [`Host`].

mod arguments;
mod event;
mod host;
mod kimi;
mod payload;

pub use event::{Event, EventKind, Reply};
pub use host::{Capabilities, Host, Places, Profile, UnknownHost};
pub use payload::{MAX_PAYLOAD_BYTES, read_payload};
