//! What the commands that keep running have in common.

use std::io::{self, IsTerminal as _};
use std::process;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use kingsentry_computer::{Home, Log, variables};
use kingsentry_host::descends_from_turn;
use kingsentry_messages::team_cli as say;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::fmt::writer::{BoxMakeWriter, MakeWriterExt as _};

use crate::output::aside;

/// The guard denies an agent these commands. This also stops one that a script of the agent's runs.
pub(crate) fn refuse_agents() -> Result<()> {
    ensure!(!is_agent(), "this command is for people; an agent uses `king-ai reply` or `king-ai send`");
    Ok(())
}

/// Dropping the variable of its seat does not make an agent the person.
pub(crate) fn is_agent() -> bool {
    variables::text(variables::SEAT).is_some()
        || Home::from_environment().is_ok_and(|home| descends_from_turn(home.root()))
}

/// Logs to standard error, and also to `file` if there is one.
pub(crate) fn start_logging(file: Option<Log>) {
    let writer = match file {
        Some(file) => BoxMakeWriter::new(Mutex::new(file).and(io::stderr)),
        None => BoxMakeWriter::new(io::stderr),
    };
    let _ = tracing_subscriber::fmt()
        .with_writer(writer)
        .with_target(false)
        .log_internal_errors(false)
        .try_init();
}

/// Resolves at the first request to end. A second one ends the process at once.
pub(crate) fn asked_to_end() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    // Listening for a hang-up would undo `nohup`, which also takes the terminal away.
    let mut hang_up = io::stderr().is_terminal().then(|| signal(SignalKind::hangup())).transpose()?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => aside(say::stopping()),
            _ = terminate.recv() => {}
            Some(()) = async { hang_up.as_mut()?.recv().await } => {}
        }
        tokio::spawn(async move {
            interrupt.recv().await;
            process::exit(130);
        });
    })
}
