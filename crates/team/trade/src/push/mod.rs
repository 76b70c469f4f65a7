//! From the ledger to Telegram.

mod outbox;
mod parts;
mod sender;
mod telegram;

pub(crate) use outbox::{Outbox, Push};
pub use sender::Delivery;
pub(crate) use sender::Sender;
