//! The programs as a stranger has them: installed outside the checkout, from the archive or a package.
//!
//! `KINGSENTRY_INSTALLED` names their folder. `cargo xtask test` unpacks an archive there, and leaves
//! the packages in the folder above.

#![cfg(test)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use kingsentry_testkit::real::{
    ClaudeCode, Cli as _, KimiCli, KimiCode, Reply, Rig, Running, Team, skip, with_cli,
};

fn with_installed(test: impl FnOnce(&Path)) {
    match env::var_os("KINGSENTRY_INSTALLED").map(PathBuf::from) {
        Some(programs) => test(&programs),
        None => skip("KINGSENTRY_INSTALLED names no folder of installed programs"),
    }
}

/// The package in the folder above `programs` whose name ends so.
fn package(programs: &Path, end: &str) -> PathBuf {
    let mut files = fs::read_dir(programs.join("..")).unwrap().map(|entry| entry.unwrap().path());
    files.find(|file| file.to_string_lossy().ends_with(end)).unwrap().canonicalize().unwrap()
}

fn run(command: &mut Command) {
    Running::start(command).finish().assert_success();
}

fn set_up(rig: &Rig, mut clawsentry: Command) {
    run(clawsentry.args(["init", rig.cli.framework(), "--setup", "--alias"]));
}

fn assert_guarded(rig: &Rig) {
    let edited = rig.world.read("src/app.js");
    rig.model.will(rig.cli.shell("git branch --show-current > branch.txt"));
    rig.model.will(rig.cli.shell("git reset --hard"));

    rig.prompt("Tidy up.").assert_success();

    assert_eq!(rig.world.read("branch.txt"), "main\n");
    assert_eq!(rig.world.read("src/app.js"), edited);
    assert!(rig.model.received("[ClawSentry]"));
}

#[test]
fn a_kimi_session_is_guarded() {
    with_installed(|programs| {
        with_cli(&KimiCli, |rig| {
            set_up(rig, rig.command(programs.join("clawsentry")));
            let settings = rig.world.read(rig.cli.settings_file());
            assert!(settings.contains(&*programs.to_string_lossy()), "{settings}");
            assert_guarded(rig);
        });
    });
}

#[test]
fn npx_guards_kimi_beyond_the_life_of_its_cache() {
    with_installed(|programs| {
        with_cli(&KimiCode, |rig| {
            // npm rejects the made-up token that the home comes with.
            rig.world.write("~/.npmrc", "");
            let mut npx = rig.command("npx");
            let end = format!("64-{}.tgz", env!("CARGO_PKG_VERSION"));
            npx.args(["--offline", "--yes", "--package"]).arg(package(programs, &end)).arg("clawsentry");
            set_up(rig, npx);
            fs::remove_dir_all(rig.world.path("~/.npm")).unwrap();
            assert_guarded(rig);
        });
    });
}

#[test]
fn removing_the_wheel_leaves_kimi_and_its_alias_working() {
    with_installed(|programs| {
        with_cli(&KimiCli, |rig| {
            let (python, environment) = (KimiCli.package().runtime(), rig.world.path("~/tools/kingsentry"));
            run(rig.command(&python).args(["-m", "venv", "--without-pip"]).arg(&environment));
            let mut pip = rig.command(&python);
            pip.args(["-m", "pip", "--python"]).arg(&environment);
            run(pip.args(["install", "--no-index"]).arg(package(programs, ".whl")));
            set_up(rig, rig.command(environment.join("bin/clawsentry")));
            fs::remove_dir_all(&environment).unwrap();

            assert_guarded(rig);
            assert!(!rig.world.read("~/.bashrc").contains("tools/kingsentry"));
            run(rig.command(rig.world.path("~/.clawsentry/bin/clawsentry")).args([
                "run",
                "--",
                "kimi",
                "--version",
            ]));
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
