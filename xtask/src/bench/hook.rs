//! Calls a hook as a coding CLI does: a new process, with one payload on standard input.

use std::fmt;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use kingsentry_testkit::World;
use serde_json::Value;

use crate::run::Run;

/// A hook's other way of refusing a call, besides saying so in its reply.
const EXIT_REFUSED: i32 = 2;

const MEMORY_FILE: &str = "peak-memory";

pub(super) struct Hook<'a> {
    world: &'a World,
    command: Command,
    tool_name: Option<&'static str>,
}

pub(super) struct Answer {
    pub(super) time: Duration,
    pub(super) reply: String,
}

impl<'a> Hook<'a> {
    /// `command` has to name its program by full path, or searching for it would be timed too.
    pub(super) fn new(world: &'a World, command: Command) -> Self {
        Self { world, command, tool_name: None }
    }

    /// For a hook that knows the tool being called by another name than Kimi CLI's.
    pub(super) fn with_tool_name(self, name: &'static str) -> Self {
        Self { tool_name: Some(name), ..self }
    }

    /// For a second guard, which must not meet the first one's journal and sessions.
    pub(super) fn with_own_state(mut self) -> Self {
        self.command.env("CS_HOME", self.world.home().join(".clawsentry-released"));
        self
    }

    /// The yardstick: about the least that a process can do with the same input.
    pub(super) fn cat(world: &'a World) -> Result<Self> {
        let cat = world.command("sh").args(["-c", "command -v cat"]).read()?;
        Ok(Self::new(world, world.command(cat.trim_end())))
    }

    /// The guard's hook for events that it can refuse.
    pub(super) fn gate(world: &'a World, guard: &Path) -> Self {
        let mut command = world.command(guard);
        command.args(["harness", "--framework", "kimi-cli"]);
        Self::new(world, command)
    }

    /// The guard's hook for events that it only records.
    pub(super) fn observer(world: &'a World, guard: &Path) -> Self {
        let mut hook = Self::gate(world, guard);
        hook.command.arg("--async");
        hook
    }

    pub(super) fn call(&mut self, payload: &Value) -> Result<Answer> {
        let input = self.input(payload)?;
        self.command.stdin(input);

        let start = Instant::now();
        let output = self.command.output();
        let time = start.elapsed();

        let output = output.with_context(|| format!("cannot start {self}"))?;
        ensure!(
            matches!(output.status.code(), Some(0 | EXIT_REFUSED)),
            "{self} failed ({}): {}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(Answer { time, reply: String::from_utf8(output.stdout)? })
    }

    /// The peak resident memory of one call, in bytes.
    pub(super) fn peak_memory(&self, payload: &Value) -> Result<u32> {
        weighing(self.world)
            .envs(self.command.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .arg(self.command.get_program())
            .args(self.command.get_args())
            .stdin(self.input(payload)?)
            .output()
            .context("measuring memory needs GNU time on PATH")?;
        peak_memory(self.world)
    }

    fn input(&self, payload: &Value) -> Result<Stdio> {
        let mut payload = payload.clone();
        if let (Some(name), Some(field)) = (self.tool_name, payload.get_mut("tool_name")) {
            *field = name.into();
        }
        let file = self.world.outside().join("payload.json");
        fs::write(&file, payload.to_string())?;
        Ok(File::open(file)?.into())
    }
}

impl fmt::Display for Hook<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.command.get_program().display().fmt(f)
    }
}

/// Runs the command in its further arguments, and notes that one's [`peak_memory`].
///
/// Linux counts a parent's memory into its child's peak, so the parent here is GNU `time`,
/// which is tiny, and not this program.
pub(super) fn weighing(world: &World) -> Command {
    let mut time = world.command("time");
    time.args(["--quiet", "--format=%M", "--output"]).arg(world.outside().join(MEMORY_FILE));
    time
}

/// In bytes, of the last command that [`weighing`] ran.
pub(super) fn peak_memory(world: &World) -> Result<u32> {
    let figure = fs::read_to_string(world.outside().join(MEMORY_FILE))?;
    figure
        .trim()
        .parse()
        .map(|kibibytes: u32| kibibytes.saturating_mul(1024))
        .context("GNU time gave no figure")
}

/// A guard that skipped its journal would look faster than it is.
pub(super) fn ensure_recorded(world: &World, guard: &Path, calls: usize) -> Result<()> {
    let audit =
        world.command(guard).args(["audit", "--format", "json", "--limit", &calls.to_string()]).read()?;
    let records = serde_json::from_str::<Vec<Value>>(&audit)?.len();
    ensure!(records == calls, "{calls} calls were made, but the journal holds {records}");
    Ok(())
}
