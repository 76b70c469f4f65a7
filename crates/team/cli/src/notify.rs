//! `king-ai notify`.

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use kingsentry_computer::{Home, variables};
use kingsentry_messages::notify as say;
use kingsentry_notify::{Command, Settings};

use crate::{lifetime, serve};

pub(crate) fn settings(home: &Home) -> Settings {
    Settings::from_environment("King AI", variables::NOTIFY_URL, home.root())
}

pub(crate) fn run(command: Command) -> Result<ExitCode> {
    lifetime::refuse_agents()?;
    let home = Home::from_environment()?;
    let obstacle = (!home.is_taken(serve::ROLE)).then(say::needs_server);
    Ok(command.run("king-ai", &settings(&home), obstacle, &mut io::stdout())?)
}
