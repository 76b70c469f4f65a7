//! Private files, versioned JSON, append-only logs, locks, and text for terminals.

pub mod json;
pub mod lock;
pub mod log;
pub mod private;
pub mod replace;
pub mod terminal;
