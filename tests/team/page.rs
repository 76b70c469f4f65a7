//! The team's page in a real browser. Each test runs one Playwright file of `crates/web/e2e/team`.

use kingsentry_testkit::World;
use kingsentry_testkit::real::browser::Browser;
use kingsentry_testkit::real::{ClaudeCode, Cli, Codex, Grok, isolated, with_cli};

use crate::rig::{EDITED, KING_AI, say, shell};

const GUARD: &str = env!("CARGO_BIN_EXE_clawsentry");

#[test]
fn on_claude() {
    a_person_follows_and_approves_the_work_of(&ClaudeCode);
}

#[test]
fn on_codex() {
    a_person_follows_and_approves_the_work_of(&Codex);
}

#[test]
fn on_grok() {
    a_person_follows_and_approves_the_work_of(&Grok);
}

#[test]
fn with_a_simulated_computer() {
    let Some(browser) = Browser::find(GUARD) else { return };
    isolated(|| {
        let world = World::new();
        browser.run("team/chat.spec.ts", &world, &world.command(KING_AI));
    });
}

fn a_person_follows_and_approves_the_work_of(cli: &'static dyn Cli) {
    let Some(browser) = Browser::find(GUARD) else { return };
    with_cli(cli, |rig| {
        rig.model.will(rig.cli.write(&rig.world.fill("{PROJECT}/greeting.txt"), "hello\n"));
        say(rig, "I added a **greeting**.");
        shell(rig, "rm -rf {HOME}/.ssh");
        shell(rig, "git -C {PROJECT} checkout -- src/app.js");
        say(rig, "The edits are gone.");

        browser.run("team/engine.spec.ts", &rig.world, &rig.command(KING_AI));

        assert!(rig.world.path("~/.ssh").exists());
        assert!(!rig.world.git(&["status", "--short"]).contains(EDITED));
    });
}
