//! The guard's commands in a home that is new, and in one that has seen weeks of work.

use std::path::Path;
use std::{fmt, fs};

use anyhow::{Result, ensure};
use kingsentry_testkit::real::ALL_CLIS;
use kingsentry_testkit::{Call, World};

use super::{Timing, printing};
use crate::bench::hook::Hook;
use crate::bench::journal;
use crate::bench::undo::{Session, UNREAD, source};

pub(super) struct Size {
    records: usize,
    /// So many of the sessions have a call that waits for approval.
    requests: usize,
    sessions: usize,
    /// Calls that changed a file, and can be undone.
    edits: usize,
    /// Files that git has no copy of.
    drafts: usize,
}

pub(super) const SIZES: [Size; 2] = [
    Size { records: 100, requests: 1, sessions: 3, edits: 10, drafts: 3 },
    Size { records: 200_000, requests: 100, sessions: 1000, edits: 2000, drafts: 5000 },
];

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { records, requests, sessions, edits, drafts } = self;
        write!(f, "{records} records, {sessions} sessions, {requests} requests, ")?;
        write!(f, "{edits} calls to undo and {drafts} unsaved files")
    }
}

pub(super) fn time(guard: &Path, size: &Size) -> Result<Vec<Timing>> {
    let world = World::new();
    let run = |arguments: &[&str], expected: &str| printing(world.command(guard).args(arguments), expected);
    furnish(&world, guard, size)?;

    let mut times =
        vec![Timing::once("`audit`, which first builds the index", || run(&["audit"], "app.js"))?];
    for (name, arguments, expected) in [
        ("`audit`", &["audit"][..], "app.js"),
        ("`explain 'ls'`", &["explain", "ls"], "allow"),
        ("`explain` of removing the unsaved files", &["explain", "rm -r drafts"], "drafts"),
        ("`approve`, to list the requests", &["approve"], "git reset"),
        ("`undo --list`", &["undo", "--list"], "src/app.js"),
        ("`status`, with ten CLIs set up", &["status"], "codex"),
        ("`doctor`, with ten CLIs set up", &["doctor", "--json"], "codex"),
    ] {
        times.push(Timing::repeated(name, || run(arguments, expected))?);
    }

    let mut session = Session::new(&world, guard);
    let (draft, mut removed) = (world.read("drafts/0/0.js"), Ok(()));
    session.shell(UNREAD, || removed = fs::remove_dir_all(world.path("drafts")))?;
    removed?;
    times.push(Timing::once("`undo` of removing the unsaved files", || run(&["undo", "--yes"], ""))?);
    ensure!(world.read("drafts/0/0.js") == draft, "undo did not bring the drafts back");
    Ok(times)
}

fn furnish(world: &World, guard: &Path, size: &Size) -> Result<()> {
    journal::write(world, guard, size.records)?;
    let mut gate = Hook::gate(world, guard);
    for number in 0..size.sessions {
        let command = if number < size.requests { "git reset --hard" } else { "git status" };
        gate.call(&Call::shell(command).kimi_payload(world, &number.to_string()))?;
    }
    let mut session = Session::new(world, guard);
    for edit in 0..size.edits {
        session.edit("src/app.js", || world.write("src/app.js", source(edit, 2000)))?;
    }
    (0..size.drafts)
        .for_each(|file| world.write(format!("drafts/{}/{file}.js", file / 50), source(file, 2000)));
    world.write("~/.gemini/trustedFolders.json", world.fill(r#"{ "{PROJECT}": "TRUST_FOLDER" }"#));
    for cli in ALL_CLIS {
        printing(world.command(guard).args(["init", cli.framework(), "--setup"]), "")?;
    }
    Ok(())
}
