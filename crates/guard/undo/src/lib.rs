//! Checkpoints of a project's files and git state, and the way back to them.
//!
//! [`Store::begin`] saves what a call may change, and [`Store::finish`] compares that with what the
//! call left. The two make a [`Step`]. A [`Plan`] takes steps back, and [`Store::restore`] carries it
//! out as a step of its own. This crate knows nothing about calls: it is told which paths to save.

mod change;
mod checkpoint;
mod content;
mod contents;
mod diff;
mod encoding;
mod error;
mod git;
mod history;
mod listing;
mod recording;
mod restore;
mod scan;
mod store;

pub use change::{Change, Harm, Kind};
pub use checkpoint::{Checkpoint, Scope};
pub use diff::Diff;
pub use error::{Error, Result};
pub use git::Part;
pub use history::{Call, History, Step};
pub use listing::{Node, Skip};
pub use recording::Loss;
pub use restore::{Action, Item, Obstacle, Plan, Restored, Selection, shown};
pub use store::{Limits, Store, Usage};
