//! Runs the coding CLIs as agents, always under the guard.
//!
//! Describe the agent in a [`Launch`], make a [`Session`] of it, record [`Session::tree`], and call
//! [`Session::turn`]. A turn is told in [`Event`]s, whichever engine runs it. [`detect`] and
//! [`check_login`] say whether an engine is ready. Everything needs a Tokio runtime.
//!
//! To add a CLI, write a module that implements `Adapter`, and name it in `adapter::of`.

mod acp;
mod adapter;
mod attempt;
mod claude;
mod codex;
mod control;
mod copilot;
mod deny_rules;
mod environment;
mod failure;
mod grok;
mod guard;
mod inert;
mod json;
mod kimi;
mod launch;
mod opencode;
mod process;
mod project_code;
mod project_settings;
mod reset_time;
mod role;
mod schema;
mod session;
mod session_note;
mod settings_file;
mod status;
mod transcript;
mod tree;
mod turn;
mod watchdog;

pub use attempt::sweep;
pub use claude::REPLY_TOOL;
pub use control::Control;
pub use deny_rules::deny_rules;
pub use environment::Environment;
pub use failure::advise;
pub use guard::Guard;
pub use inert::without_command_or_files;
pub use launch::{Launch, Mode, Workspace};
pub use project_settings::ProjectSettings;
pub use role::INSTRUCTION_MARKS;
pub use schema::{BadSchema, Schema};
pub use session::Session;
pub use status::{check_login, detect};
pub use tree::ProcessTree;
pub use turn::{Event, Image, Prompt, Reply, TurnError};
pub use watchdog::{BadLimit, Limits};
