//! The payloads, replies and config files of each coding CLI.
//!
//! Host formats stop here. To add a CLI, write a module that implements `Adapter`, and give it
//! a row in `table.rs`.

mod ahp;
mod arguments;
mod attach;
mod claude;
mod codex;
mod config;
mod copilot;
mod dialect;
mod discover;
mod event;
mod gemini;
mod grok;
mod host;
mod kimi;
mod mentions;
mod notes;
mod opencode;
mod payload;
mod pi;
mod plugin;
pub mod program;
mod qwen;
mod readiness;
mod recorded;
mod relay;
mod replacing;
mod route;
mod switches;
mod table;
pub mod team;
mod trial;
mod twins;
mod variables;

pub use ahp::AhpClient;
pub use attach::{AttachError, Attachment, Run};
pub use config::{Change, Config, ConfigError, Fault, Installed, Launcher, parse_settings};
pub use dialect::output::edit_texts;
pub use event::{Event, EventKind, Reply, quoted_file};
pub use host::{Capabilities, Places, Profile, UnknownHost};
pub use notes::Notes;
pub use payload::{MAX_PAYLOAD_BYTES, parse_json, read_payload};
pub use readiness::{Checks, Problem, Readiness, Status};
pub use recorded::text_of_result;
pub use relay::Relay;
pub use route::{Reach, Route, Script};
pub use table::{Host, footprints};
pub use trial::{HookFailure, Sample};
pub use twins::Twins;
pub use variables::PersonsVariables;
