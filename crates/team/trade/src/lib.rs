//! Market alerts that are never lost. It watches and alerts, and places no orders.
//!
//! ```text
//! source -> rule -> signal -> pipeline -> ledger -> alert log
//!                                            `----> outbox -> Telegram
//! ```
//!
//! A [`Watch`] does the work, as a daemon or for one check. A [`Board`] only looks. Time and the
//! engines come from outside, as a [`Clock`] and an [`Analyst`].

mod alert;
mod alert_log;
mod analyst;
mod board;
mod brief;
mod clock;
mod config;
mod daemon;
mod files;
mod ledger;
mod market;
mod pipeline;
mod push;
mod rules;
mod sources;
mod store;
mod tenure;
mod text;
mod watch;

pub use alert::{Alert, Coin, Fate, Regime, Severity};
pub use analyst::{Analyst, NoAnswer, Question};
pub use board::{Board, Filter, Overview, Page, Pending};
pub use brief::{Brief, NoSuchSection, Section};
pub use clock::{Clock, SystemClock, local};
pub use config::{CHAT_VARIABLE, Config, ConfigError, NoSuchRule, Rule, TOKEN_VARIABLE};
pub use files::{ALERT_LOG_VARIABLE, CONFIG_VARIABLE, Files, StoreError};
pub use ledger::Source;
pub use push::Delivery;
pub use tenure::{Tenure, TenureError};
pub use watch::{Checked, Mode, OpenError, Watch};
