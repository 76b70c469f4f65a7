//! From the ledger to Telegram.

mod courier;
mod outbox;
mod parts;
mod telegram;

pub(crate) use courier::Courier;
pub use courier::Delivery;
pub(crate) use outbox::{Outbox, Push};
