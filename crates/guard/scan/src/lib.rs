//! Finds secrets and hostile instructions in text.
//!
//! Everything here is pure, runs in time linear in its input and has nothing to set up, because a
//! hook is a fresh process on every call.

mod concern;
mod intent;
mod secret;

pub use concern::{Concern, ConcernKind, scan_output, scan_prompt};
pub use secret::{Secret, find_secrets, is_secret_name, redact};
