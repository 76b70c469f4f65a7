//! The processes that one daemon of the test has started, known by a variable of the test's own.

use std::fs;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

pub(super) const MARK: &str = "CHAOS_DAEMON";

#[derive(Debug)]
pub(super) struct Process {
    id: i32,
    pub(super) parent: u32,
    pub(super) command: String,
    agent_home: Option<Vec<u8>>,
}

impl Process {
    /// The live ones in which [`MARK`] is `mark`.
    pub(super) fn marked(mark: &str) -> Vec<Self> {
        let variable = format!("{MARK}={mark}");
        let read = |entry: fs::DirEntry| {
            let (id, folder) = (entry.file_name().to_str()?.parse().ok()?, entry.path());
            let environment = fs::read(folder.join("environ")).ok()?;
            environment.split(|byte| *byte == 0).find(|entry| *entry == variable.as_bytes())?;
            let status = fs::read_to_string(folder.join("status")).ok()?;
            Some(Self {
                id,
                parent: status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()?,
                command: fs::read_to_string(folder.join("cmdline")).ok()?.replace('\0', " "),
                agent_home: environment
                    .split(|byte| *byte == 0)
                    .find_map(|entry| entry.strip_prefix(b"KING_AI_AGENT_HOME="))
                    .map(Into::into),
            })
        };
        fs::read_dir("/proc").unwrap().flatten().filter_map(read).collect()
    }

    /// An engine, or something that an engine has started.
    pub(super) fn is_an_agents(&self) -> bool {
        self.agent_home.is_some()
    }

    pub(super) fn is_beside(&self, other: &Self) -> bool {
        self.agent_home == other.agent_home
    }

    pub(super) fn kill(&self) -> bool {
        kill(Pid::from_raw(self.id), Signal::SIGKILL).is_ok()
    }
}
