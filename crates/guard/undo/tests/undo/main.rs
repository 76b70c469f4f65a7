#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a test may panic")]

mod bad_input;
mod limits;
mod losses;
mod property;
mod repositories;
mod restoring;
mod rig;
