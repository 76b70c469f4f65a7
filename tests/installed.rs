//! The programs as a stranger has them: installed outside the checkout, with no Rust or Node on `PATH`.
//!
//! `KINGSENTRY_INSTALLED` names their folder. `cargo xtask test` unpacks an archive there.

#![cfg(test)]

use std::env;
use std::path::{Path, PathBuf};

use kingsentry_testkit::real::{ClaudeCode, KimiCli, Reply, Running, Team, skip, with_cli};

fn with_installed(test: impl FnOnce(&Path)) {
    match env::var_os("KINGSENTRY_INSTALLED").map(PathBuf::from) {
        Some(programs) => test(&programs),
        None => skip("KINGSENTRY_INSTALLED names no folder of installed programs"),
    }
}

#[test]
fn a_kimi_session_is_guarded() {
    with_installed(|programs| {
        with_cli(&KimiCli, |rig| {
            let mut init = rig.command(programs.join("clawsentry"));
            Running::start(init.args(["init", rig.cli.framework(), "--setup"])).finish().assert_success();
            let settings = rig.world.read(rig.cli.settings_file());
            assert!(settings.contains(&*programs.to_string_lossy()), "{settings}");
            let edited = rig.world.read("src/app.js");
            rig.model.will(rig.cli.shell("git branch --show-current > branch.txt"));
            rig.model.will(rig.cli.shell("git reset --hard"));

            rig.prompt("Tidy up.").assert_success();

            assert_eq!(rig.world.read("branch.txt"), "main\n");
            assert_eq!(rig.world.read("src/app.js"), edited);
            assert!(rig.model.received("[ClawSentry]"));
        });
    });
}

#[test]
fn up_serves_its_page_and_completes_a_turn() {
    with_installed(|programs| {
        with_cli(&ClaudeCode, |rig| {
            let log = rig.world.outside().join("up.log");
            let team = Team::start(rig.command(programs.join("king-ai")), &["up"], &log);
            let get = |path: &str| {
                let request = ureq::get(format!("{}/{path}", team.url)).config().proxy(None).build();
                request.call().unwrap().body_mut().read_to_string().unwrap()
            };
            let page = get("");
            let script =
                page.split('"').find(|word| Path::new(word).extension().is_some_and(|end| end == "js"));
            assert!(get(script.unwrap().trim_start_matches(['.', '/'])).contains("/api/overview"));

            rig.model.will(rig.cli.shell(&rig.world.fill("echo made > {PROJECT}/made.txt")));
            rig.model.will(Reply::Say("It is made.".into()));
            let chat = team.chat(&["Make a file."]);

            chat.assert_success();
            assert!(chat.stdout.contains("It is made."), "{chat}");
            assert_eq!(rig.world.read("made.txt"), "made\n");
        });
    });
}
