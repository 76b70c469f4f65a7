//! Both pages in Chromium, when they are new and after long use. `crates/web/e2e/timing.spec.ts` drives it.

use std::path::Path;
use std::thread;

use anyhow::{Context as _, Result, ensure};
use kingsentry_testkit::World;
use kingsentry_testkit::real::Team;
use kingsentry_testkit::real::browser::Browser;

use super::gateway::Gateway;
use super::report::{Report, Table};
use super::{journal, team};
use crate::run::Run as _;

const MILLISECONDS: f64 = 1000.0;

struct Size {
    records: usize,
    messages: usize,
    jobs: usize,
}

const SIZES: [Size; 2] =
    [Size { records: 300, messages: 10, jobs: 1 }, Size { records: 1_000_000, messages: 20_000, jobs: 500 }];

pub(super) fn run(guard: &Path, king_ai: &Path, report: &mut Report) -> Result<()> {
    let browser = Browser::find(guard).context("there is no browser; run `cargo xtask install`")?;
    let [small, large] = SIZES.map(|size| time(&browser, guard, king_ai, &size));
    println!();
    for (name, Size { records, messages, jobs }) in ["Small", "Large"].iter().zip(SIZES) {
        println!("{name}: {records} records, a conversation of {messages} messages, and {jobs} queued jobs");
    }
    let table = Table::start("In Chromium", ["Small", "Large"]);
    for ((name, small), (_, large)) in small?.into_iter().zip(large?) {
        table.row(&name, &[small, large].map(|time| format!("{time:.0} ms")));
        report.require(small.max(large) <= MILLISECONDS, format!("{name}: within {MILLISECONDS} ms"));
    }
    Ok(())
}

/// Each measure with its milliseconds.
fn time(browser: &Browser, guard: &Path, king_ai: &Path, size: &Size) -> Result<Vec<(String, f64)>> {
    let world = World::new();
    journal::write(&world, guard, size.records)?;
    let gateway = Gateway::start(&world, guard)?;
    let team = Team::start(world.command(king_ai), &["up"], &world.outside().join("log"));
    thread::scope(|scope| {
        scope.spawn(|| team::fill_conversation(&team, size.messages));
        // It answers once the index is complete.
        gateway.record_count()
    })?;
    world.write("~/jobs.txt", "Add a test for the cart's total\n".repeat(size.jobs));
    let is_queued = team.command().args(["run", "--file"]).arg(world.path("~/jobs.txt")).works();
    ensure!(is_queued, "the jobs were not queued");

    let figures = world.outside().join("figures.json");
    let mut setting = world.command(king_ai);
    setting.env("DASHBOARD", &gateway.link).env("TEAM_PAGE", &team.link).env("FIGURES", &figures);
    browser.run("e2e/timing.spec.ts", &world, &setting);
    Ok(serde_json::from_str(&world.read(figures))?)
}
