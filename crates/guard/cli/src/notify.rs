//! `notify`, and what `status` says of notifications.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use kingsentry_gateway::{Running, notify_health, notify_settings};
use kingsentry_hosts::program::GUARD;
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, notify as say};
use kingsentry_notify::{Command, Health};
use kingsentry_pipeline::Home;

pub(crate) fn run(command: Command, out: &mut dyn Write) -> Result<ExitCode> {
    let home = Home::from_environment()?;
    let obstacle = Running::find(&home).is_none().then(say::needs_gateway);
    Ok(command.run(GUARD, &notify_settings(&home), obstacle, out)?)
}

/// A running gateway may have another environment than this command, so its word counts.
pub(crate) fn status(home: &Home) -> Vec<Message> {
    let settings = notify_settings(home);
    let health = match (settings.destinations(), Running::find(home)) {
        (Err(error), _) => return vec![error.0],
        (Ok(destinations), None) if !destinations.is_empty() => return vec![say::needs_gateway()],
        (Ok(_), None) => Ok(Vec::new()),
        (Ok(_), Some(_)) => notify_health(home),
    };
    match health {
        Ok(health) if health.is_empty() => [say::off(GUARD)].into_iter().chain(settings.reminder()).collect(),
        Ok(health) => health.iter().map(Health::summary).collect(),
        Err(error) => vec![say::cannot_work(verbatim(error.to_string()))],
    }
}
