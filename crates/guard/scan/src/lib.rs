//! Finds secrets and hostile instructions in text.
//!
//! Everything here is pure, runs in time linear in its input and has nothing to set up, because a
//! hook is a fresh process on every call.

mod bytes;
pub mod classifier;
mod concern;
mod reading;
mod seal;
mod secret;
mod terminal;

pub use concern::{Concern, ConcernKind, scan_output, scan_outside_text, scan_prompt};
pub use seal::{MAX_TEXT_BYTES, seal_in_place, seal_text, start_to_seal};
pub use secret::{Secret, find_secrets, is_secret_name, mask_secrets, redact};
pub use terminal::as_displayed;
