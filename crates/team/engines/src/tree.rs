//! Finds and ends everything that an engine has started.
//!
//! A process id can be reused, and a grandchild can leave its group and session. So a tree is known
//! by a variable that all its processes inherit, and that can be recorded before the first starts.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::str::FromStr;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, getpgid, getpgrp};
use serde::{Deserialize, Serialize};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};
use uuid::Uuid;

/// How long a tree has to save its state after `SIGTERM`.
const GRACE: Duration = Duration::from_secs(2);
/// A process in uninterruptible sleep may outlast any wait.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(20);

/// Every process of one [`Session`](crate::Session). It is stored as a string.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ProcessTree(Uuid);

/// A tree, with those of its processes that have been seen. They are found again even without the
/// variable, which a process can clear, and which macOS does not show for Apple's own programs.
#[derive(Clone)]
pub(crate) struct Members {
    tree: ProcessTree,
    /// Each with the time at which it started, because an id can be reused.
    seen: BTreeMap<Pid, u64>,
}

/// A live process.
struct Entry {
    id: Pid,
    started: u64,
    parent: Option<Pid>,
    group: Option<Pid>,
    is_marked: bool,
}

impl ProcessTree {
    pub fn fresh() -> Self {
        Self(Uuid::new_v4())
    }

    /// Makes `command`, and all that it starts, a part of this tree.
    pub fn adopt(&self, command: &mut Command) {
        command.process_group(0).env(self.variable(), "1");
    }

    /// Asks the processes to end, and kills those that stay. It works from any process, also
    /// after the one that started them was killed, and blocks for up to a few seconds.
    pub fn end(&self) {
        Members::of(*self).end();
    }

    pub fn is_running(&self) -> bool {
        !Members::of(*self).find(None).is_empty()
    }

    /// With the id in its name, a tree inside a tree keeps both marks.
    fn variable(&self) -> String {
        format!("KING_AI_TREE_{}", self.0.simple())
    }
}

impl fmt::Display for ProcessTree {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl FromStr for ProcessTree {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl Members {
    pub(crate) fn of(tree: ProcessTree) -> Self {
        Self { tree, seen: BTreeMap::new() }
    }

    /// Remembers all that descends from `engine` now. It reads no environments, and so is quick.
    pub(crate) fn note_descendants(&mut self, engine: Pid) {
        let table = table(None);
        self.seen
            .extend(table.iter().filter(|entry| entry.id == engine).map(|entry| (entry.id, entry.started)));
        self.update(&table);
    }

    pub(crate) fn end(&mut self) {
        let mut members = self.find(None);
        signal(&members, Signal::SIGTERM);
        let start = Instant::now();
        while !members.is_empty() && start.elapsed() < GRACE {
            thread::sleep(POLL);
            members = self.find(None);
        }
        if !members.is_empty() {
            self.kill();
        }
    }

    pub(crate) fn kill(&mut self) {
        self.kill_all_but(None);
    }

    /// Spares `engine` and all that still descends from it. The others may be forking, so it looks again.
    pub(crate) fn kill_all_but(&mut self, engine: Option<Pid>) {
        let start = Instant::now();
        loop {
            let found = self.find(engine);
            if found.is_empty() {
                return;
            } else if start.elapsed() > PATIENCE {
                return tracing::warn!(?found, "some of an engine's processes could not be ended");
            }
            signal(&found, Signal::SIGKILL);
            thread::sleep(POLL);
        }
    }

    /// The live members, without `spared` and its descendants.
    fn find(&mut self, spared: Option<Pid>) -> BTreeSet<Pid> {
        let table = table(Some(self.tree));
        &self.update(&table) - &with_descendants(&table, spared)
    }

    /// A process is ours if it is marked or was seen, or shares a group with one that is, or descends
    /// from any of those.
    fn update(&mut self, table: &[Entry]) -> BTreeSet<Pid> {
        let is_known = |entry: &&Entry| entry.is_marked || self.seen.get(&entry.id) == Some(&entry.started);
        let groups: BTreeSet<_> = table.iter().filter(is_known).filter_map(|entry| entry.group).collect();
        let own_group = getpgrp();
        let in_group =
            |entry: &Entry| entry.group.is_some_and(|group| group != own_group && groups.contains(&group));
        let roots = table.iter().filter(|entry| is_known(entry) || in_group(entry));
        let members = with_descendants(table, roots.map(|entry| entry.id));
        let live = table.iter().filter(|entry| members.contains(&entry.id));
        self.seen = live.map(|entry| (entry.id, entry.started)).collect();
        members
    }
}

/// All live processes. With `tree`, their environments are read for its mark.
fn table(tree: Option<ProcessTree>) -> Vec<Entry> {
    let mark = tree.map(|tree| OsString::from(tree.variable() + "=1"));
    let unreadable = |error: &_| tracing::warn!(%error, "the list of processes cannot be read");
    let Ok(mut system) = System::new().inspect_err(unreadable) else { return Vec::new() };
    let environment = if mark.is_some() { UpdateKind::Always } else { UpdateKind::Never };
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(environment);
    system.refresh_processes_specifics(ProcessesToUpdate::All, false, wanted);
    let id = |id: sysinfo::Pid| Pid::from_raw(id.as_u32().cast_signed());
    let live = system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie);
    live.map(|process| Entry {
        id: id(process.pid()),
        started: process.start_time(),
        parent: process.parent().map(id),
        group: getpgid(Some(id(process.pid()))).ok(),
        is_marked: mark.as_ref().is_some_and(|mark| process.environ().contains(mark)),
    })
    .collect()
}

fn with_descendants(table: &[Entry], roots: impl IntoIterator<Item = Pid>) -> BTreeSet<Pid> {
    let mut children = HashMap::<_, Vec<_>>::new();
    for entry in table {
        children.entry(entry.parent).or_default().push(entry.id);
    }
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
    while let Some(id) = pending.pop() {
        found.insert(id);
        pending.extend(children.remove(&Some(id)).unwrap_or_default());
    }
    found
}

fn signal(members: &BTreeSet<Pid>, signal: Signal) {
    for member in members {
        // It may have ended by itself.
        kill(*member, signal).ok();
    }
}
