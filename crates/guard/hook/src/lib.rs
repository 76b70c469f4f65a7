//! The process that a coding CLI starts for each event.
//!
//! It starts hundreds of times in a session, so this crate depends on no argument parser, runtime,
//! database or server. Those are in `clawsentry-tools`, which has all the other commands.

mod ahp;
mod harness;
mod options;
pub mod supervised;

use std::env;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write as _};
use std::os::unix::process::CommandExt as _;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use kingsentry_files::terminal::escape_line;
use kingsentry_hosts::program::{self, GUARD, TOOLS};
use options::Options;

/// The `clawsentry` program. It never exits with 2 by mistake, which a coding CLI would take for a refusal.
pub fn main(arguments: &[OsString]) -> ExitCode {
    // The home is then looked up through the system's own libraries, which a static program cannot load.
    if env::var_os("HOME").is_none_or(|home| home.is_empty()) && tools().exists() {
        return hand_over(arguments);
    }
    run(arguments).unwrap_or_else(|| match arguments {
        // Set-up asks this of the copy that it keeps, which has no tools beside it.
        [_, flag] if flag == "--version" => {
            let _ = writeln!(io::stdout(), "{GUARD} {}", env!("CARGO_PKG_VERSION"));
            ExitCode::SUCCESS
        }
        _ => hand_over(arguments),
    })
}

/// Runs the command in `arguments`, if it is one of those that have to start fast.
///
/// Every program tries this first, so that each can stand in for a `clawsentry` that is not installed.
pub fn run(arguments: &[OsString]) -> Option<ExitCode> {
    if let Some(failure) = kingsentry_pipeline::run_as_shell(arguments) {
        return Some(failure);
    }
    let mut words = arguments.iter().skip(1);
    let verb = words.clone().find(|word| !word.as_encoded_bytes().starts_with(b"-"))?;
    match verb.to_str()? {
        "harness" if !words.any(|word| word == "-h" || word == "--help") => {
            Some(harness::run(&Options::parse(arguments)))
        }
        _ => None,
    }
}

/// A message for standard error. Unlike `eprintln!`, this survives a closed pipe.
pub fn warn(message: impl Display) {
    let lines: Vec<_> = message.to_string().lines().map(escape_line).collect();
    let _ = writeln!(io::stderr(), "{GUARD}: {}", lines.join("\n"));
}

fn tools() -> PathBuf {
    program::sibling(TOOLS).unwrap_or_else(|_| TOOLS.into())
}

/// Puts `clawsentry-tools` in this process's place. It returns only if that fails.
fn hand_over(arguments: &[OsString]) -> ExitCode {
    let tools = tools();
    let mut command = Command::new(&tools);
    if let [name, rest @ ..] = arguments {
        command.arg0(name).args(rest);
    }
    match command.exec() {
        error if error.kind() == ErrorKind::NotFound => warn(format_args!(
            "this command needs {}, which is missing. It comes with {GUARD}, and belongs in the same folder. \
             The hooks work without it.",
            tools.display()
        )),
        error => warn(format_args!("cannot start {}: {error}", tools.display())),
    }
    ExitCode::FAILURE
}
