//! Follows programs on a machine that only records what it is told.

mod javascript;
mod limits;
mod others;
mod python;
mod recorder;
mod tasks;
