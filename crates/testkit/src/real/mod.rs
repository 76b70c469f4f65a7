//! The real, pinned coding CLIs, talking to a scripted model on loopback.
//!
//! A test calls [`with_cli`] and gets a [`Rig`]. To add a CLI, implement [`Cli`] in a module of
//! `clis` and list it in [`ALL_CLIS`]; to add a model API, add a module to `model`.

pub mod browser;
mod clis;
pub mod isolation;
mod model;
mod package;
mod process;
mod rig;
mod team;
mod terminal;

pub use clis::*;
pub use model::{Model, Outage, Reply};
pub use package::{Package, Registry};
pub use process::{Finished, Running, eventually};
pub use rig::{Rig, isolated, skip, skips_are_failures, with_cli, with_clis};
pub use team::Team;
pub use terminal::Terminal;
