//! Finds and ends everything that an engine has started.
//!
//! A process id can be reused, and a grandchild can leave its group and session. So a tree is known
//! by a variable that all its processes inherit, and that can be recorded before the first starts.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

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

/// A live process.
struct Entry {
    id: Pid,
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
        let mut members = self.members(&BTreeSet::new());
        signal(&members, Signal::SIGTERM);
        let start = Instant::now();
        while !members.is_empty() && start.elapsed() < GRACE {
            thread::sleep(POLL);
            members = self.members(&members);
        }
        if !members.is_empty() {
            kill_until_gone(members, |known| self.members(known));
        }
    }

    pub fn is_running(&self) -> bool {
        !self.members(&BTreeSet::new()).is_empty()
    }

    pub(crate) fn kill(&self) {
        kill_until_gone(BTreeSet::new(), |known| self.members(known));
    }

    /// Kills what a turn has left behind: all that no longer descends from `engine`.
    pub(crate) fn kill_strays(&self, engine: Pid) {
        kill_until_gone(BTreeSet::new(), |known| {
            let table = self.table();
            &members(&table, known) - &with_descendants(&table, [engine])
        });
    }

    /// With the id in its name, a tree inside a tree keeps both marks.
    fn variable(&self) -> String {
        format!("KING_AI_TREE_{}", self.0.simple())
    }

    fn members(&self, known: &BTreeSet<Pid>) -> BTreeSet<Pid> {
        members(&self.table(), known)
    }

    fn table(&self) -> Vec<Entry> {
        let mark = OsString::from(self.variable() + "=1");
        let unreadable = |error: &_| tracing::warn!(%error, "the list of processes cannot be read");
        let Ok(mut system) = System::new().inspect_err(unreadable) else { return Vec::new() };
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, false, wanted);
        let id = |id: sysinfo::Pid| Pid::from_raw(id.as_u32().cast_signed());
        let live = system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie);
        live.map(|process| Entry {
            id: id(process.pid()),
            parent: process.parent().map(id),
            group: getpgid(Some(id(process.pid()))).ok(),
            is_marked: process.environ().contains(&mark),
        })
        .collect()
    }
}

/// A process that has cleared its environment is found by its parent or its group, or because it
/// was `known` a moment ago.
fn members(table: &[Entry], known: &BTreeSet<Pid>) -> BTreeSet<Pid> {
    let is_ours = |entry: &&Entry| entry.is_marked || known.contains(&entry.id);
    let groups: BTreeSet<_> = table.iter().filter(is_ours).filter_map(|entry| entry.group).collect();
    let own_group = getpgrp();
    let in_group =
        |entry: &Entry| entry.group.is_some_and(|group| group != own_group && groups.contains(&group));
    with_descendants(
        table,
        table.iter().filter(|entry| is_ours(entry) || in_group(entry)).map(|entry| entry.id),
    )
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

/// `find` is given those that it found before, and may find more: they can still be forking.
fn kill_until_gone(mut found: BTreeSet<Pid>, find: impl Fn(&BTreeSet<Pid>) -> BTreeSet<Pid>) {
    let start = Instant::now();
    loop {
        found = find(&found);
        if found.is_empty() {
            return;
        } else if start.elapsed() > PATIENCE {
            return tracing::warn!(?found, "some of an engine's processes could not be ended");
        }
        signal(&found, Signal::SIGKILL);
        thread::sleep(POLL);
    }
}

fn signal(members: &BTreeSet<Pid>, signal: Signal) {
    for member in members {
        // It may have ended by itself.
        kill(*member, signal).ok();
    }
}
