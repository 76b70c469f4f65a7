//! The dashboard in a real browser, served by the built program from a throw-away home.
//!
//! Each test prepares a home and runs one Playwright file of `crates/web/e2e` against it.

#![cfg(test)]

use kingsentry_testkit::World;
use kingsentry_testkit::real::browser::Browser;
use kingsentry_testkit::real::{KimiCli, isolated, with_cli};

const GUARD: &str = env!("CARGO_BIN_EXE_clawsentry");

#[test]
fn a_click_approves_a_call_of_real_kimi_cli_and_a_refusal_stops_the_next() {
    let Some(browser) = Browser::find(GUARD) else { return };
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
fn an_approval_of_real_kimi_clis_call_admits_what_its_card_showed() {
    let Some(browser) = Browser::find(GUARD) else { return };
    with_cli(&KimiCli, |rig| {
        (0..4999).for_each(|number| rig.world.write(format!("drafts/{number}.md"), "words\n"));
        rig.model.will(rig.cli.shell("rm -f drafts/*.md; rm -rf data"));
        for attempt in 1..=4 {
            rig.model.will(rig.cli.shell(&format!("until test -e go-{attempt}; do sleep 0.2; done")));
            rig.model.will(rig.cli.shell("rm notes/todo.md"));
        }
        let mut turn = rig.command(rig.cli.package().executable());
        turn.args(rig.cli.headless("Tidy up."));

        browser.run("losses.spec.ts", &rig.world, &turn);

        let results = rig.model.tool_results();
        let refusals: Vec<_> =
            results.iter().step_by(2).map(|result| result.contains("[ClawSentry]")).collect();
        assert_eq!(refusals, [true, true, true, true, false], "{results:?}");
    });
}

#[test]
fn approvals() {
    without_a_cli("approvals.spec.ts");
}

#[test]
fn chinese() {
    without_a_cli("chinese.spec.ts");
}

#[test]
fn safety() {
    without_a_cli("safety.spec.ts");
}

#[test]
fn undo() {
    without_a_cli("undo.spec.ts");
}

#[test]
fn views() {
    without_a_cli("views.spec.ts");
}

fn without_a_cli(spec: &str) {
    let Some(browser) = Browser::find(GUARD) else { return };
    isolated(|| {
        let world = World::new();
        browser.run(&format!("e2e/{spec}"), &world, &world.command("false"));
    });
}
