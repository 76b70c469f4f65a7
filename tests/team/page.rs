//! The team's page in a real browser. The tests run the Playwright files of `crates/web/e2e/team`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use kingsentry_testkit::World;
use kingsentry_testkit::real::browser::{Browser, web_folder};
use kingsentry_testkit::real::{ClaudeCode, Cli, Codex, Grok, isolated, with_cli};

use crate::rig::{EDITED, KING_AI, say, shell};

pub(crate) const GUARD: &str = env!("CARGO_BIN_EXE_clawsentry");
/// Narrows [`with_a_simulated_computer`] to the files whose names start so.
const ONLY: &str = "KINGSENTRY_SPEC";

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
fn a_mornings_review() {
    let Some(browser) = Browser::find(GUARD) else { return };
    with_cli(&ClaudeCode, |rig| {
        for command in [
            r"printf 'export function greet(name) {\n  return `Helo, ${name}!`;\n}\n' > greet.js",
            r"echo 'export const greet = () => 0;' > greet.js",
            "echo '# Notes' > NOTES.md",
            r"printf 'export function greet(name) {\n  return `Hello, ${name}!`;\n}\n' > greet.js",
        ] {
            rig.model.will(rig.cli.shell(command));
            say(rig, "It is written.");
        }
        browser.run("team/review.spec.ts", &rig.world, &rig.command(KING_AI));

        assert!(rig.model.received("greet.js:2") && rig.model.received("Spell it with two."));
        assert!(rig.world.read("greet.js").contains("Hello") && !rig.world.path("NOTES.md").exists());
        assert_eq!(rig.world.git(&["branch", "--list", "king-ai/*"]).lines().count(), 1);
    });
}

/// Runs each file that no other test names, so that a new one cannot be forgotten.
#[test]
fn with_a_simulated_computer() {
    let Some(browser) = Browser::find(GUARD) else { return };
    isolated(|| {
        let sources = files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/team"));
        let tests: String = sources.iter().map(|source| fs::read_to_string(source).unwrap()).collect();
        let wanted = format!("team/{}", env::var(ONLY).unwrap_or_default());
        let specs: Vec<_> = files_in(&web_folder().join("e2e/team"))
            .iter()
            .map(|file| format!("team/{}", file.file_name().unwrap().display()))
            .filter(|spec| spec.ends_with(".spec.ts") && spec.starts_with(&wanted) && !tests.contains(spec))
            .collect();
        assert!(!specs.is_empty(), "no file that starts with {wanted} is left to run");

        let world = World::new();
        browser.run(&specs.join("|"), &world, &world.command(KING_AI));
    });
}

/// At any depth.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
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
