//! The hook that the daemon gives its engines.

use std::io::{self, Write as _};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use kingsentry_computer::hook;
use kingsentry_hosts::{Host, read_payload};

use crate::output;

/// Every engine takes this code for a refusal.
const REFUSAL: u8 = 2;

#[derive(Debug, Args)]
pub(crate) struct Hook {
    #[arg(long)]
    seat: PathBuf,
    #[arg(long)]
    framework: Host,
    #[arg(long = "async")]
    is_async: bool,
}

impl Hook {
    pub(crate) fn run(&self) -> ExitCode {
        let answer = || -> anyhow::Result<()> {
            let payload = read_payload(io::stdin().lock())?;
            if let Some(answer) = hook::answer(&self.seat, self.framework, self.is_async, &payload)? {
                io::stdout().write_all((answer + "\n").as_bytes())?;
            }
            Ok(())
        };
        answer().inspect_err(|error| output::warn(error)).map_or(REFUSAL.into(), |()| ExitCode::SUCCESS)
    }
}
