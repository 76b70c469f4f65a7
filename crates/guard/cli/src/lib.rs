//! The `clawsentry` commands.

mod ahp;
mod approve;
mod audit;
mod commands;
mod control;
mod doctor;
mod duration;
mod explain;
mod gateway;
mod notify;
mod output;
mod replay;
mod rules;
mod run;
mod setup;
mod status;
mod undo;

use std::env;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::{CommandFactory as _, FromArgMatches as _};
use commands::Command;
use kingsentry_messages::{guard_cli as say, help};

/// Runs the program. It never exits with 2, which a coding CLI would take for a refusal of every call.
pub fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().collect();
    if let Some(code) = kingsentry_hook::run(&arguments) {
        return code;
    }
    let matches = help::translate(Command::command(), output::language()).try_get_matches_from(arguments);
    match matches.and_then(|matches| Command::from_arg_matches(&matches)).map(Command::run) {
        Ok(Ok(code)) => code,
        Ok(Err(error)) => report_failure(&error),
        Err(error) => report_usage(&error),
    }
}

fn report_failure(error: &anyhow::Error) -> ExitCode {
    // A reader such as `head` has seen all it wanted.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    output::warn(format_args!("{error:#}"));
    ExitCode::FAILURE
}

fn report_usage(error: &clap::Error) -> ExitCode {
    let _ = error.print();
    if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn current_directory() -> Result<PathBuf> {
    env::current_dir().context(say::no_current_directory())
}
