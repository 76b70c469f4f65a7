//! Market alerts that are never lost. It watches and alerts, and places no orders.
//!
//! ```text
//! source -> rule -> signal -> pipeline -> ledger -> alert log
//!                                            `----> outbox -> Telegram
//! ```
//!
//! A [`Watch`] does the work, as a daemon or for one check. A [`Viewer`] only looks. Time and the
//! engines come from outside, as a [`Clock`] and an [`Analyst`].

mod alert;
mod alert_log;
mod analyst;
mod brief;
mod clock;
mod config;
mod daemon;
mod daemon_lock;
mod delivery;
mod files;
mod ledger;
mod market;
mod pipeline;
mod rules;
mod sources;
mod store;
mod text;
mod viewer;
mod watch;

pub use alert::{Alert, Coin, PushStatus, Regime, Severity};
pub use analyst::{Analyst, NoAnswer, Question};
pub use brief::{Brief, NoSuchSection, Section};
pub use clock::{Clock, SystemClock, local};
pub use config::{CHAT_VARIABLE, Config, ConfigError, NoSuchRule, Rule, TOKEN_VARIABLE};
pub use daemon_lock::{DaemonLock, DaemonLockError};
pub use delivery::Delivery;
pub use files::{ALERT_LOG_VARIABLE, CONFIG_VARIABLE, Files, StoreError};
pub use kingsentry_notify::Pending;
pub use ledger::Source;
pub use viewer::{Filter, Overview, Page, Viewer};
pub use watch::{Checked, Mode, OpenError, Watch};
