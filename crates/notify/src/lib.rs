//! Notifications by webhook, Telegram, Slack and Feishu, through a durable outbox.
//!
//! ```text
//! a program's log -> Notification -> State: an Outbox for each Destination -> Sender -> the service
//! ```
//!
//! A [`Notifier`] does all of that for a [`Program`], which stores the [`State`]. Market alerts keep an
//! [`Outbox`] in their own ledger, and use only the [`Sender`].

pub mod clock;
mod command;
mod destination;
pub mod http;
mod notification;
mod notifier;
mod outbox;
mod parts;
mod record;
mod sender;
mod services;
mod settings;
mod state;

pub use command::Command;
pub use destination::Destination;
pub use notification::{Kind, Notification, Text};
pub use notifier::{News, Notifier, Program};
pub use outbox::{Outbox, Pending, Push};
pub use sender::{Outcome, Sender, Sending, Step};
pub use services::Answer;
pub use settings::{Error, Settings};
pub use state::{Health, State};
