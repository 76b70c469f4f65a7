//! Puts one run's own hook behind the installed one, for a host that takes no hooks for a single run.

use std::io::{self, Write as _};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use crate::{Host, Run, trial};

/// Holds the shell command of the run's own hook.
const VARIABLE: &str = "CS_RELAY";
/// A host runs the tool once its own timeout has passed.
const MARGIN: Duration = Duration::from_secs(10);

/// The hook to which the installed one hands every event of this run.
#[derive(Debug)]
pub struct Relay {
    command: String,
    time_limit: Duration,
}

impl Relay {
    /// Has the installed guard hand the events of `command` to the hook of `run`. Returns the file
    /// that each of them makes, like [`Attachment::beacon`](crate::Attachment::beacon).
    pub fn attach(host: Host, run: Run<'_>, command: &mut Command) -> io::Result<PathBuf> {
        command.env(VARIABLE, run.command(host)?);
        run.beacon()
    }

    /// Only for Kimi Code, since the others let a repository's settings give their hooks variables.
    pub fn from_environment(host: Host) -> Option<Self> {
        let command = (host == Host::KimiCode).then(|| env::var(VARIABLE).ok())??;
        let time_limit = host.capabilities().hook_timeout.saturating_sub(MARGIN);
        (!command.trim().is_empty()).then_some(Self { command, time_limit })
    }

    /// What the hook prints for `payload`. An error must be taken for a refusal.
    pub fn answer(&self, payload: Vec<u8>) -> io::Result<String> {
        let mut shell = trial::shell(&self.command);
        let mut hook = shell.env_remove(VARIABLE).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut stdin, stdout) =
            hook.stdin.take().zip(hook.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, printed) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let written = stdin.write_all(&payload);
            drop(stdin);
            sender.send(written.and_then(|()| io::read_to_string(stdout)))
        })?;
        let Ok(printed) = printed.recv_timeout(self.time_limit) else {
            hook.kill()?;
            return Err(io::ErrorKind::TimedOut.into());
        };
        match hook.wait()? {
            status if status.success() => printed,
            status => Err(io::Error::other(status.to_string())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_hook_that_ends_well_and_in_time_has_answered() {
        let answer =
            |command: &str, time_limit| Relay { command: command.into(), time_limit }.answer(b"{}".into());
        assert_eq!(answer("cat", Duration::MAX).unwrap(), "{}");
        assert!(answer("cat; exit 1", Duration::MAX).is_err());
        assert_eq!(answer("exec sleep 600", Duration::ZERO).unwrap_err().kind(), io::ErrorKind::TimedOut);
    }
}
