//! The dashboard in a real browser, served by the built program from a throw-away home.
//!
//! Each test prepares a home and runs one Playwright file of `crates/web/e2e` against it.

#![cfg(test)]

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use kingsentry_testkit::World;
use kingsentry_testkit::real::{KimiCli, Running, browser, isolated, skip, with_cli};
use serde_json::json;

#[test]
fn a_click_approves_a_call_of_real_kimi_cli_and_a_refusal_stops_the_next() {
    let Some(browser) = Browser::find() else { return };
    with_cli(&KimiCli, |rig| {
        rig.model.will(rig.cli.shell("rm notes/todo.md"));
        rig.model.will(rig.cli.shell("git reset --hard"));
        let mut turn = rig.command(rig.cli.package().executable());
        turn.args(rig.cli.headless("Tidy up."));

        browser.run("kimi.spec.ts", &rig.world, &turn);

        let results = rig.model.tool_results();
        let refusals: Vec<_> = results.iter().map(|result| result.contains("[ClawSentry]")).collect();
        assert_eq!(refusals, [false, true], "{results:?}");
    });
}

#[test]
fn approvals() {
    without_a_cli("approvals.spec.ts");
}

#[test]
fn safety() {
    without_a_cli("safety.spec.ts");
}

#[test]
fn views() {
    without_a_cli("views.spec.ts");
}

fn without_a_cli(spec: &str) {
    let Some(browser) = Browser::find() else { return };
    isolated(|| {
        let world = World::new();
        browser.run(spec, &world, &world.command("false"));
    });
}

struct Browser {
    chromium: PathBuf,
    playwright: PathBuf,
}

impl Browser {
    fn find() -> Option<Self> {
        let found = browser::chromium().zip(browser::playwright());
        if found.is_none() {
            skip("it needs Chromium on PATH and Playwright; `cargo xtask test` installs them");
        }
        found.map(|(chromium, playwright)| Self { chromium, playwright })
    }

    /// The spec may start `turn`, and gives its environment to every program that it starts.
    fn run(&self, spec: &str, world: &World, turn: &Command) {
        let environment: BTreeMap<_, _> =
            turn.get_envs().filter_map(|(name, value)| Some((name.to_str()?, value?.to_str()?))).collect();
        let words: Vec<_> =
            [turn.get_program()].into_iter().chain(turn.get_args()).map(OsStr::to_str).collect();
        let setting = json!({
            "chromium": self.chromium,
            "guard": env!("CARGO_BIN_EXE_clawsentry"),
            "project": world.project(),
            "scratch": world.outside(),
            "environment": environment,
            "turn": words,
        });
        let mut playwright = world.command(&self.playwright);
        playwright.args(["test", spec]).current_dir(browser::web_folder());
        playwright.env("KINGSENTRY_SETTING", setting.to_string());
        Running::start(&mut playwright).finish_within(Duration::from_mins(8)).assert_success();
    }
}
