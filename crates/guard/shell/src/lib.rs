//! Turns shell text into the commands that would run, with their words resolved.

mod hole;
mod path;
mod pattern;

pub use hole::Hole;
pub use path::normalize;
pub use pattern::Pattern;
