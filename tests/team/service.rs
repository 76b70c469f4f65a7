//! The daemon as a service, with nothing on `PATH` but stand-ins for the service managers.

use std::process::Command;

use kingsentry_testkit::World;
use kingsentry_testkit::real::{Finished, Running, eventually};
use serde_json::json;

use crate::rig::{KING_AI, start_bare};
use crate::upkeep::assert_says;

const UNIT: &str = "~/.config/systemd/user/king-ai.service";
const PROPERTY_LIST: &str = "~/Library/LaunchAgents/dev.kingsentry.king-ai.plist";

/// Its managers only note their command lines in `~/orders`.
pub(crate) fn world_with_stand_ins() -> World {
    let world = World::new();
    // Written by a child: a script that is open while another test forks cannot be run.
    let write = r#"mkdir ~/stand-ins && cd ~/stand-ins && for name in systemctl launchctl; do
        printf '#!/bin/sh\necho "${0##*/} $*" >> "$HOME/orders"\n' > $name && chmod +x $name; done"#;
    assert!(world.command("sh").args(["-c", write]).status().unwrap().success());
    world
}

fn command(world: &World, manager: &str, arguments: &[&str]) -> Command {
    let mut command = world.command(KING_AI);
    command.env("PATH", world.path("~/stand-ins"));
    command.args(["agent", "computer", "--manager", manager]).args(arguments);
    command
}

fn systemd(world: &World, arguments: &[&str]) -> Finished {
    Running::start(&mut command(world, "systemd", arguments)).finish()
}

#[test]
fn a_service_gets_the_folder_and_settings_but_no_secret() {
    for (manager, file, start) in
        [("systemd", UNIT, "--user restart king-ai.service"), ("launchd", PROPERTY_LIST, "launchctl load -w")]
    {
        let world = world_with_stand_ins();
        let by_hand = start_bare(&world, "up");
        let mut install = command(&world, manager, &["--install-service", "--engine", "codex"]);
        install.env("KING_AI_SHARED_SKILLS", "~/pack").env("KING_AI_TOKEN_BUDGET", "12345");
        install.env("ANTHROPIC_API_KEY", "marmalade").env("UNRELATED", "marmalade");
        for name in ["CS_NOTIFY_URL", "KING_AI_NOTIFY_URL"] {
            install.env(name, "http://127.0.0.1:9/marmalade");
        }
        install.env("HTTPS_PROXY", format!("http://me:{}@proxy.invalid", "marmalade"));
        assert_says(&Running::start(&mut install).finish(), 0, &[&by_hand.link, "ANTHROPIC_API_KEY"]);
        assert!(by_hand.try_call("overview", &json!({})).is_err(), "it did not make way");

        let (definition, port) = (world.read(file), by_hand.url.rsplit(':').next().unwrap());
        for part in [
            KING_AI,
            "--port",
            port,
            "codex",
            "~/pack",
            "12345",
            "{HOME}/stand-ins",
            "{PROJECT}",
            "{HOME}/.king-ai",
        ] {
            assert!(definition.contains(&world.fill(part)), "no {part} in {definition}");
        }
        assert!(!definition.contains("marmalade") && !definition.contains(&by_hand.token), "{definition}");
        assert!(world.read("~/orders").contains(start));
        assert_says(
            &Running::start(world.command(KING_AI).args(["notify", "list"])).finish(),
            0,
            &["1. webhook"],
        );

        let run = |flag| Running::start(&mut command(&world, manager, &[flag])).finish();
        assert_says(&run("--status"), 1, &["Service:   active"]);
        assert_says(&run("--restart"), 0, &["started"]);
        assert_eq!(world.read("~/orders").matches(start).count(), 2);
        assert_says(&run("--uninstall-service"), 0, &["removed"]);
        assert!(!world.path(file).exists());
        assert_says(&run("--restart"), 1, &["--install-service"]);
    }
}

#[test]
fn pairing_restarts_an_installed_service_and_stop_removes_it() {
    let (world, elsewhere) = (world_with_stand_ins(), World::new());
    let server = start_bare(&elsewhere, "server");
    let link = || server.call("computers/offer", &json!({}))["locator"].as_str().unwrap().to_owned();
    assert_says(&systemd(&world, &["--install-service"]), 1, &["not paired"]);
    assert_says(&systemd(&world, &["--pair", &link(), "--install-service"]), 0, &["Paired", "started"]);
    let (definition, pairing) = (world.read(UNIT), world.read("~/.king-ai/computer.json"));
    assert!(definition.contains(r#""agent" "computer""#), "{definition}");

    // As the manager would start it.
    let daemon = Running::start(&mut command(&world, "systemd", &[]));
    assert!(eventually(|| world.path("~/.king-ai/running.json").exists()));
    let mut pair = command(&world, "systemd", &["--pair", &link()]);
    assert_says(&Running::start(pair.current_dir(world.home())).finish(), 0, &["Paired", "started"]);
    daemon.finish();
    assert_ne!(world.read("~/.king-ai/computer.json"), pairing);
    assert_eq!((world.read(UNIT), world.read("~/orders").matches("restart").count()), (definition, 2));

    let mut in_another_home = command(&world, "systemd", &["--stop"]);
    assert_says(
        &Running::start(in_another_home.env("KING_AI_CONFIG_DIR", "~/trial")).finish(),
        0,
        &["No daemon"],
    );
    assert!(world.path(UNIT).exists());
    assert_says(&systemd(&world, &["--stop"]), 0, &["Stopped the service"]);
    assert!(!world.path(UNIT).exists() && world.read("~/orders").contains("disable --now king-ai.service"));
}

#[test]
fn without_a_manager_nothing_is_written_and_the_daemon_goes_on() {
    let world = World::new();
    let team = start_bare(&world, "up");
    assert_says(&systemd(&world, &["--install-service"]), 1, &["cannot run systemctl"]);
    assert!(!world.path(UNIT).exists());
    team.call("overview", &json!({}));

    world.write(UNIT, "[Service]\n");
    assert_says(&systemd(&world, &["--uninstall-service"]), 1, &["left alone"]);
    assert_says(&systemd(&world, &["--stop"]), 0, &["Stopped process"]);
    assert_eq!(world.read(UNIT), "[Service]\n");
}
