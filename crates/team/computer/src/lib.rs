//! The daemon that runs the agents of a team on one computer.
//!
//! It dials out to its server and is handed turns. For each it readies the agent's home and the
//! conversation's workspace, runs an engine under the guard, and delivers the result.

mod agent_home;
mod client;
pub mod consult;
mod daemon;
pub mod doctor;
mod guard;
mod holder;
mod home;
mod log;
mod measure;
mod offer;
mod outbox;
mod pairing;
mod places;
mod processes;
pub mod project;
mod review;
mod sessions;
mod settings;
mod signals;
pub mod skills;
pub mod stored;
mod triage;
mod turn;
mod undo;
pub mod variables;
mod vitals;
mod workload;
pub mod workspace;
pub mod worktrees;

pub use client::{AddressError, CallError, Client, Login};
pub use daemon::{Daemon, DaemonError};
pub use guard::{turn_agent, turn_login};
pub use holder::Holder;
pub use home::{Home, HomeError, RoleLock};
pub use kingsentry_engines::ProcessTree;
pub use log::{Follower, Log};
pub use offer::host_name;
pub use pairing::{PairError, Pairing};
pub use settings::{Settings, SettingsError};
pub use turn::prompt::{message_text, task_text, teammate_line};
pub use vitals::Pulse;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Runs `work` where it holds up no other turn.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(done) => done,
        Err(error) => std::panic::resume_unwind(Box::new(error)),
    }
}
