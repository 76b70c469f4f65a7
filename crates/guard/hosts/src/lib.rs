//! The payloads, replies and config files of each coding CLI.
//!
//! Host formats stop here. To add a CLI, write a module that implements `Adapter`, and name it in
//! [`Host`].

mod ahp;
mod arguments;
mod config;
mod discover;
mod event;
mod host;
mod kimi;
mod payload;

pub use ahp::AhpClient;
pub use config::{Change, Config, ConfigError, Fault, Installed, Launcher};
pub use event::{Event, EventKind, Reply};
pub use host::{Capabilities, Host, Places, Profile, UnknownHost};
pub use payload::{MAX_PAYLOAD_BYTES, parse_json, read_payload};
