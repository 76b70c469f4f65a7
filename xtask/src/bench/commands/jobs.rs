//! Reviewing the jobs of a night, which the real Codex has done on a scripted model.

use std::fmt;
use std::path::Path;

use anyhow::{Context as _, Result};
use kingsentry_testkit::real::{Cli as _, Codex, Reply, Rig, Team};

use super::{Timing, printing};
use crate::bench::jobs::wait_until_done;
use crate::bench::undo::source;

pub(super) struct Size {
    jobs: usize,
    /// In the repository.
    files: usize,
    /// What each job adds.
    new_files: usize,
}

pub(super) const SIZES: [Size; 2] =
    [Size { jobs: 1, files: 10, new_files: 1 }, Size { jobs: 30, files: 1000, new_files: 100 }];

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { jobs, files, new_files } = self;
        write!(f, "{jobs} finished jobs, each of which adds {new_files} files to {files}")
    }
}

pub(super) fn time(king_ai: &Path, size: &Size) -> Result<Vec<Timing>> {
    let rig = Rig::new(&Codex);
    let world = &rig.world;
    (0..size.files)
        .for_each(|file| world.write(format!("modules/{}/{file}.js", file / 50), source(file, 2000)));
    world.git(&["add", "modules"]);
    world.git(&["commit", "--quiet", "--message", "modules"]);
    let work = format!("seq {} | split --lines 100 - part-$RANDOM$RANDOM-", size.new_files * 100);
    rig.model.improvise(move |request| {
        let has_worked = request.to_string().contains("function_call_output");
        if has_worked { Reply::Say("Done.".to_owned()) } else { Codex.shell(&work) }
    });
    let team = Team::start(rig.command(king_ai), &["up"], &world.outside().join("log"));
    let run = |arguments: &[&str], expected: &str| printing(team.command().args(arguments), expected);

    world.write("~/jobs.txt", "Add the parts\n".repeat(size.jobs));
    let (list, mut ids) = (world.fill("{HOME}/jobs.txt"), String::new());
    let queue = || run(&["run", "--file", &list], "").map(|printed| ids = printed);
    let queued = Timing::once("`run --file`, to queue them", queue)?;
    let id = ids.lines().next().context("no job was queued")?;
    wait_until_done(&team)?;
    let times = vec![
        queued,
        Timing::once("`list`, which first measures every job", || run(&["list"], "Add the parts"))?,
        Timing::repeated("`list`", || run(&["list"], "Add the parts"))?,
        Timing::repeated("`status`", || run(&["status"], "Add the parts"))?,
        Timing::repeated("`diff` of one", || run(&["diff", id], "part-"))?,
        Timing::once("`merge` of one", || run(&["merge", id], "main"))?,
    ];
    team.stop();
    Ok(times)
}
