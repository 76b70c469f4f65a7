//! A scripted model, throw-away homes and the pinned coding CLIs, for tests.

#![expect(
    clippy::expect_used,
    clippy::missing_panics_doc,
    clippy::panic,
    reason = "a test whose set-up fails should fail, with the cause"
)]

mod case;
pub mod guide;
mod messenger;
mod placeholders;
mod postgres;
#[cfg(feature = "real-clis")]
pub mod real;
mod world;

pub use case::{Call, Case, Expect};
pub use messenger::{Messenger, Trouble};
pub use placeholders::{KEY_SHAPES, with_secrets};
pub use postgres::Postgres;
pub use world::{Held, World};
