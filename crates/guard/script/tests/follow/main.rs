//! Follows programs on a machine that only records what it is told.

mod gaps;
mod javascript;
mod limits;
mod manifests;
mod others;
mod python;
mod recorder;
mod tasks;
