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
mod harness;
mod output;
mod rules;
pub mod setup;
mod status;

use std::env;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::Parser as _;
use commands::Command;
use harness::Harness;

/// Runs the program. It never exits with 2, which a coding CLI would take for a refusal of every call.
pub fn main() -> ExitCode {
    run(&env::args_os().collect::<Vec<_>>())
}

/// Runs `clawsentry harness` with this program's arguments.
pub fn harness_main() -> ExitCode {
    let verb = ["clawsentry", "harness"].map(OsString::from);
    run(&verb.into_iter().chain(env::args_os().skip(1)).collect::<Vec<_>>())
}

fn run(arguments: &[OsString]) -> ExitCode {
    let command = match arguments.get(1..) {
        // The hook does not pay for setting up the other commands.
        Some(rest @ [verb, ..]) if verb == "harness" => Harness::try_parse_from(rest).map(Command::Harness),
        _ => Command::try_parse_from(arguments),
    };
    match command.map(Command::run) {
        Ok(Ok(code)) => code,
        Ok(Err(error)) => report_failure(&error),
        Err(error) => report_usage(&error, arguments),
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

fn report_usage(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    let _ = error.print();
    let is_help = !error.use_stderr();
    let verb = arguments.iter().skip(1).find(|word| !word.as_encoded_bytes().starts_with(b"-"));
    let is_hook = verb.is_some_and(|verb| verb == "harness");
    if is_hook && !is_help {
        harness::record_misuse(error);
        if let Some(hook) = Harness::despite_misuse(arguments) {
            hook.run();
        }
    }
    if is_hook || is_help { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn current_directory() -> Result<PathBuf> {
    env::current_dir().context("cannot find the current directory")
}
