//! Runs a command to its end, or to a deadline.

use std::io::{self, ErrorKind, Write as _};
use std::os::unix::process::CommandExt as _;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// Starts `command`, feeds it `input`, and has `collect` read its output and wait for it.
pub(crate) fn run(
    mut command: Command,
    input: &[u8],
    deadline: Option<Instant>,
    collect: impl FnOnce(Child) -> io::Result<Output> + Send + 'static,
) -> io::Result<Output> {
    let Some(deadline) = deadline else { return collect(spawn(&mut command, input)?) };
    let patience = deadline.checked_duration_since(Instant::now()).ok_or(ErrorKind::TimedOut)?;
    // In a group of its own, so that the filters which git has started end with it.
    let child = spawn(command.process_group(0), input)?;
    let group = Pid::from_raw(child.id().cast_signed());
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(collect(child)))?;
    receiver.recv_timeout(patience).unwrap_or_else(|_| {
        let _ = killpg(group, Signal::SIGKILL);
        Err(ErrorKind::TimedOut.into())
    })
}

fn spawn(command: &mut Command, input: &[u8]) -> io::Result<Child> {
    let mut child = command.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() }).spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // Git may fill its output's pipe before it has read all of its input.
        let input = input.to_vec();
        thread::Builder::new().spawn(move || stdin.write_all(&input))?;
    }
    Ok(child)
}
