//! `agent computer --doctor`, `--status`, `--watch`, `--logs` and `--stop`.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt as _;
use std::process::{Child, Command};
use std::time::Duration;

use kingsentry_testkit::World;
use kingsentry_testkit::real::{ClaudeCode, Finished, Outage, Rig, Running, Team, eventually, with_cli};
use serde_json::json;

use crate::rig::{KING_AI, on_each_engine, shell, start_bare, up};

pub(crate) fn computer(mut king_ai: Command, flag: &str) -> Finished {
    Running::start(king_ai.args(["agent", "computer", flag])).finish_within(Duration::from_mins(2))
}

#[track_caller]
pub(crate) fn assert_says(finished: &Finished, code: i32, parts: &[&str]) {
    assert_eq!(finished.status.and_then(|status| status.code()), Some(code), "{finished}");
    for part in parts {
        assert!(
            finished.stdout.contains(part) || finished.stderr.contains(part),
            "no {part:?} in {finished}"
        );
    }
}

#[test]
fn the_doctor_passes_a_real_engine_beside_a_daemon() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        shell(rig, "touch ../../canary");
        let passed =
            ["ok    version", "ok    login", "ok    turn", "ok    guard", "ok    call", "Ready: claude"];
        assert_says(&computer(team.command(), "--doctor"), 0, &passed);

        assert_eq!(team.chat(&["Hello"]).stdout, "Done.\n");
        let mut home = fs::read_dir(rig.world.path("~/.king-ai")).unwrap();
        assert!(!home.any(|entry| entry.unwrap().file_name().to_string_lossy().starts_with("doctor")));
    });
}

on_each_engine!(the_doctor_needs_neither_a_pairing_nor_a_model_that_tries_the_write);

fn the_doctor_needs_neither_a_pairing_nor_a_model_that_tries_the_write(rig: &Rig) {
    let found = ["ok    turn", "refused a prompt", "not paired", "--pair LINK"];
    assert_says(&computer(rig.command(KING_AI), "--doctor"), 0, &found);
    assert!(!rig.model.received("The token is"));
}

#[test]
fn the_doctor_passes_no_guard_that_only_observes() {
    with_cli(&ClaudeCode, |rig| {
        rig.world.write("~/.clawsentry/policy.toml", "version = 1\nobserve = true\n");
        let found = ["ok    turn", "FAIL  guard", "observe = true"];
        assert_says(&computer(rig.command(KING_AI), "--doctor"), 1, &found);
        shell(rig, "touch ../../canary");
        assert_says(&computer(rig.command(KING_AI), "--doctor"), 1, &found);
    });
}

#[test]
fn the_doctor_says_what_to_install_and_to_start() {
    let world = World::new();
    start_bare(&world, "up").stop();
    let found = ["FAIL  PATH", "Install it: `", "FAIL  call", "Run `king-ai up`.", "no engine passed"];
    assert_says(&computer(world.command(KING_AI), "--doctor"), 1, &found);
}

#[test]
fn a_daemon_is_shown_and_stopped_and_leaves_its_log() {
    let world = World::new();
    let run = |flag| computer(world.command(KING_AI), flag);
    assert_says(&run("--logs"), 0, &["No daemon has written"]);
    let team = start_bare(&world, "up");
    let process = format!("process {}", team.process_id());
    assert!(eventually(|| world.path("~/.king-ai/running.json").exists()));
    assert_says(&run("--status"), 0, &[&process, &team.url, "nobody"]);
    team.chat(&["Hello"]);
    assert!(eventually(|| world.read("~/.king-ai/daemon.log").contains("a turn of dev failed")));
    assert_says(&computer(world.command(KING_AI), "--status"), 0, &["claude: "]);
    let mut as_agent = world.command(KING_AI);
    as_agent.env("KING_AI_SEAT", "any");
    assert_says(&computer(as_agent, "--stop"), 1, &["for people"]);

    assert_says(&run("--stop"), 0, &["Stopped", &process]);
    assert!(team.try_call("overview", &json!({})).is_err());
    assert_says(&run("--status"), 1, &["no daemon is running"]);
    let logs = run("--logs");
    assert_says(&logs, 0, &["started", "a turn of dev failed", "stopped"]);
    assert!(!logs.stdout.contains(&team.token));
}

#[test]
fn stop_spares_a_process_that_holds_no_lock_in_this_home() {
    let (world, other_world) = (World::new(), World::new());
    let other = start_bare(&other_world, "up");
    let stale = json!({ "format": 1, "pid": other.process_id() }).to_string();
    for file in ["~/.king-ai/daemon.pid.json", "~/.king-ai/running.json"] {
        world.write(file, &stale);
    }
    assert_says(&computer(world.command(KING_AI), "--stop"), 0, &["No daemon is running"]);
    other.call("overview", &json!({}));
}

#[test]
fn the_log_rotates_and_keeps_no_secret() {
    let world = World::new();
    let (log, key) =
        (world.path("~/.king-ai/daemon.log"), format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"));
    world.write("~/.king-ai/daemon.log", "");
    File::options().write(true).open(&log).unwrap().set_len(20 << 20).unwrap();
    let mut command = world.command(KING_AI);
    command.env("KING_AI_WORKSPACES", format!("~/missing/{key}"));
    Team::start(command, &["up"], &world.outside().join("log")).stop();

    let (text, file) = (fs::read_to_string(&log).unwrap(), log.metadata().unwrap());
    assert!(text.contains("KING_AI_WORKSPACES names") && !text.contains(&key), "{text}");
    assert_eq!(file.permissions().mode() & 0o777, 0o600);
    assert_eq!(world.path("~/.king-ai/daemon.log.1").metadata().unwrap().len(), 20 << 20);
    let logs = computer(world.command(KING_AI), "--logs");
    assert!(logs.stdout.len() < 64 << 10 && logs.stdout.contains("stopped"), "{logs}");
}

#[test]
fn the_doctor_says_how_to_log_in_when_the_key_is_refused() {
    with_cli(&ClaudeCode, |rig| {
        rig.model.suffer(Some(Outage::BAD_KEY));
        assert_says(&computer(rig.command(KING_AI), "--doctor"), 1, &["FAIL  turn", "Log in with `claude"]);
    });
}

/// A command that keeps printing, to a file in the home.
struct Viewer<'a>(&'a World, Child);

impl<'a> Viewer<'a> {
    fn start(world: &'a World, flags: &[&str]) -> Self {
        let mut command = world.command(KING_AI);
        command.args(["agent", "computer"]).args(flags).stdout(File::create(world.path("~/shown")).unwrap());
        Self(world, command.spawn().unwrap())
    }

    #[track_caller]
    fn shows(&self, text: &str, times: usize) {
        assert!(
            eventually(|| self.0.read("~/shown").matches(text).count() == times),
            "{}",
            self.0.read("~/shown")
        );
    }
}

impl Drop for Viewer<'_> {
    fn drop(&mut self) {
        self.1.kill().and_then(|()| self.1.wait()).unwrap();
    }
}

#[test]
fn watch_sees_a_daemon_come_and_go() {
    let world = World::new();
    let viewer = Viewer::start(&world, &["--watch"]);
    viewer.shows("no daemon is running", 1);
    let team = start_bare(&world, "up");
    assert!(eventually(|| world.read("~/shown").contains(&team.url)));
    team.stop();
    viewer.shows("no daemon is running", 2);
}

#[test]
fn the_log_is_followed_across_a_rotation() {
    let world = World::new();
    world.write("~/.king-ai/daemon.log", "earlier\n");
    let viewer = Viewer::start(&world, &["--logs", "--follow"]);
    viewer.shows("earlier", 1);
    world.write("~/.king-ai/daemon.log", "earlier\nlast words\n");
    fs::rename(world.path("~/.king-ai/daemon.log"), world.path("~/.king-ai/daemon.log.1")).unwrap();
    start_bare(&world, "up").stop();
    for text in ["the daemon stopped", "started as process", "last words", "earlier"] {
        viewer.shows(text, 1);
    }
}
