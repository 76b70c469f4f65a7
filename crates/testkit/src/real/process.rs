//! Child processes that have a time limit and take their descendants with them.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::NamedTempFile;

/// Far above what any step needs, so that a busy machine does not fail a test.
pub(super) const PATIENCE: Duration = Duration::from_mins(2);

/// Waits until `condition` holds, and says whether it did before patience ran out.
#[must_use]
pub fn eventually(condition: impl FnMut() -> bool) -> bool {
    within(PATIENCE, condition)
}

fn within(limit: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > limit {
            return false;
        }
        thread::sleep(Duration::from_millis(50));
    }
    true
}

/// A child that leads its own process group. Dropping it kills the group.
#[derive(Debug)]
pub(super) struct Group(pub(super) Child);

impl Group {
    pub(super) fn status(&mut self) -> Option<ExitStatus> {
        self.0.try_wait().expect("a child can be waited for")
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Either call fails only when there is nothing left to end.
        kill_process_group(Pid::from_child(&self.0), Signal::KILL).ok();
        self.0.wait().ok();
    }
}

/// A program at work, with no input. Dropping it kills its process group.
#[derive(Debug)]
pub struct Running {
    group: Group,
    // Files and not pipes, which a stray grandchild could keep open.
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let log = || NamedTempFile::new().expect("a temporary file can be made");
        let writer = |log: &NamedTempFile| File::options().append(true).open(log).expect("the log exists");
        let (stdout, stderr) = (log(), log());
        command.stdin(Stdio::null()).stdout(writer(&stdout)).stderr(writer(&stderr)).process_group(0);
        let child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        Self { group: Group(child), stdout, stderr }
    }

    pub fn process_id(&self) -> u32 {
        self.group.0.id()
    }

    /// What it has printed so far.
    pub fn stdout(&self) -> String {
        text(&self.stdout)
    }

    pub fn finish(self) -> Finished {
        self.finish_within(PATIENCE)
    }

    /// Waits for the program to end, or ends it when `limit` has passed.
    pub fn finish_within(mut self, limit: Duration) -> Finished {
        within(limit, || self.group.status().is_some());
        Finished { status: self.group.status(), stdout: text(&self.stdout), stderr: text(&self.stderr) }
    }
}

fn text(log: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(log).expect("the log exists")).into_owned()
}

#[derive(Debug)]
pub struct Finished {
    /// `None` if the program ran out of time.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn assert_success(&self) {
        assert!(self.status.is_some_and(|status| status.success()), "{self}");
    }
}

impl fmt::Display for Finished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ending = self.status.map_or_else(|| "out of time".to_owned(), |status| status.to_string());
        write!(f, "{ending}\n--- stdout\n{}\n--- stderr\n{}", self.stdout, self.stderr)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_out_of_time_ends_grandchildren_too() {
        let running = Running::start(Command::new("sh").args(["-c", "sleep 600 & echo $!; wait"]));
        assert!(eventually(|| fs::read(&running.stdout).unwrap().ends_with(b"\n")));

        let finished = running.finish_within(Duration::ZERO);

        assert_eq!(finished.status, None);
        assert!(eventually(|| {
            let state = Command::new("ps").args(["-o", "state=", "-p", finished.stdout.trim()]).output();
            matches!(state.unwrap().stdout.first(), None | Some(b'Z'))
        }));
    }
}
