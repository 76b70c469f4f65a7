//! Turns shell text into the commands that would run, with their words resolved.

mod hole;

pub use hole::Hole;
