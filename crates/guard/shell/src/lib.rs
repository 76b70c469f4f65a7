//! Turns shell text into the commands that would run, with their words resolved.
//!
//! [`follow`] parses bash or zsh and interprets it against a [`World`], which supplies files and variables
//! and is told of every command. Nothing is ever run. What cannot be known becomes a [`Hole`].
//! Nothing is left out in silence: the world is told of each [`Gap`], and an [`Error`] ends the text.

mod environment;
mod error;
mod escape;
mod expand;
mod gap;
mod hole;
mod interpret;
mod limits;
mod meter;
mod parse;
mod path;
mod pattern;
mod print;
mod syntax;
mod table;
mod world;

pub use environment::Environment;
pub use error::Error;
pub use escape::{Escapes, unescape};
pub use expand::{GlobOptions, glob};
pub use gap::Gap;
pub use hole::Hole;
pub use interpret::follow;
pub use limits::{MAX_NESTING, MAX_SOURCE_BYTES};
pub use meter::{Branch, Meter, Moment, Reserve, Stage};
pub use parse::check;
pub use path::{absolute, normalize};
pub use pattern::Pattern;
pub use print::{printed_by, quote};
pub use world::{Command, Dialect, Outcome, Presence, Status, World};
