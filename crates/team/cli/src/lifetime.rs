//! What the commands that keep running have in common.

use std::io::{self, IsTerminal as _};
use std::process;

use anyhow::{Result, ensure};
use kingsentry_computer::variables;
use tokio::signal::unix::{SignalKind, signal};

use crate::output::aside;

/// The guard denies an agent these commands. This also stops one that a script of the agent's runs.
pub(crate) fn refuse_agents() -> Result<()> {
    ensure!(
        variables::text(variables::SEAT).is_none(),
        "this command is for people; an agent uses `king-ai reply` or `king-ai send`"
    );
    Ok(())
}

pub(crate) fn begin() -> Result<()> {
    refuse_agents()?;
    let _ = tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false)
        .try_init();
    Ok(())
}

/// Resolves at the first request to end. A second one ends the process at once.
pub(crate) fn asked_to_end() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    // Listening for a hang-up would undo `nohup`, which also takes the terminal away.
    let mut hang_up = io::stderr().is_terminal().then(|| signal(SignalKind::hangup())).transpose()?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => aside("Stopping. Press Ctrl-C again to leave at once."),
            _ = terminate.recv() => {}
            Some(()) = async { hang_up.as_mut()?.recv().await } => {}
        }
        tokio::spawn(async move {
            interrupt.recv().await;
            process::exit(130);
        });
    })
}
