//! `service`, with nothing on `PATH` but stand-ins for the service managers.

use std::fs;
use std::process::Command;

use crate::rig::{PROGRAM, Rig, assert_mentions};

const UNIT: &str = "~/.config/systemd/user/clawsentry.service";
const PROPERTY_LIST: &str = "~/Library/LaunchAgents/dev.kingsentry.clawsentry.plist";

/// Programs that only note their command line in `~/orders`.
pub(crate) fn stand_in(rig: &Rig, names: [&str; 2]) {
    fs::create_dir_all(rig.world.path("~/stand-ins")).unwrap();
    // Written by a child: a script that is open while another test forks cannot be run.
    let write = r#"for name; do printf '#!/bin/sh\necho "${0##*/} $*" >> "$HOME/orders"\n' > "$name"; chmod +x "$name"; done"#;
    let mut shell = rig.world.command("sh");
    assert!(
        shell
            .current_dir(rig.world.path("~/stand-ins"))
            .args(["-c", write, "sh"])
            .args(names)
            .status()
            .unwrap()
            .success()
    );
}

pub(crate) fn with_stand_ins(rig: &Rig, arguments: &[&str]) -> Command {
    let mut command = rig.command(arguments);
    command.env("PATH", rig.world.path("~/stand-ins"));
    command
}

fn service(rig: &Rig, manager: &str, action: &str) -> Result<String, String> {
    let mut command = with_stand_ins(rig, &["service", action, "--manager", manager]);
    command
        .env("https_proxy", "http://127.0.0.1:7890")
        .env("HTTP_PROXY", format!("http://me:{}@127.0.0.1", "marmalade"));
    command.env("CS_NOTIFY_URL", "http://127.0.0.1:9/marmalade");
    let output =
        command.env("CS_HOME", "100% <odd> \"name\"").env("CS_AUTH_TOKEN", "marmalade").output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() { Ok(text) } else { Err(text) }
}

#[test]
fn a_service_is_installed_reported_and_removed() {
    let cases = [
        (
            "systemd",
            UNIT,
            r#"100%% <odd> \"name\"""#,
            ["--user enable clawsentry.service", "--user disable --now"],
        ),
        ("launchd", PROPERTY_LIST, "100% &lt;odd&gt;", ["launchctl load -w", "launchctl unload"]),
    ];
    for (manager, file, quoted_home, orders) in cases {
        let rig = Rig::new();
        stand_in(&rig, ["systemctl", "launchctl"]);
        service(&rig, manager, "install").unwrap();
        let definition = rig.world.read(file);
        assert_mentions(&definition, &[PROGRAM, "--logged", quoted_home, "127.0.0.1:7890"]);
        assert!(!definition.contains("marmalade"));
        assert_mentions(&rig.world.read("~/100% <odd> \"name\"/notify-tokens.json"), &["marmalade"]);
        assert_mentions(&service(&rig, manager, "status").unwrap(), &["is active"]);

        service(&rig, manager, "uninstall").unwrap();
        assert_mentions(&rig.world.read("~/orders"), &orders);
        assert_mentions(&service(&rig, manager, "status").unwrap(), &["not installed"]);
    }
}

#[test]
fn launchds_failures_are_not_taken_for_success() {
    let rig = Rig::new();
    stand_in(&rig, ["systemctl", "launchctl"]);
    let behave = |script: &str| {
        let write = r#"printf '#!/bin/sh\n%s\n' "$0" > ~/stand-ins/launchctl"#;
        assert!(rig.world.command("sh").args(["-c", write, script]).status().unwrap().success());
    };
    behave(r#"[ "$1" != load ] || echo 'Load failed: 5: Input/output error' >&2"#);
    assert_mentions(&service(&rig, "launchd", "install").unwrap_err(), &["Load failed: 5"]);

    behave(r#"echo "$*" >> ~/orders; echo '{ "LastExitStatus" = 256; };'"#);
    service(&rig, "launchd", "install").unwrap();
    assert_mentions(&rig.world.read(PROPERTY_LIST), &["StandardErrorPath", "Logs/kingsentry/clawsentry.log"]);
    assert_mentions(&service(&rig, "launchd", "status").unwrap(), &["not active", "clawsentry.log"]);
    assert_mentions(&rig.world.read("~/orders"), &["unload"]);

    behave(r#"echo '{ "LastExitStatus" = 0; "PID" = 412; };'"#);
    assert_mentions(&service(&rig, "launchd", "status").unwrap(), &["is active"]);
}

#[test]
fn nothing_is_written_without_a_manager_or_over_someone_elses_file() {
    let rig = Rig::new();
    assert_mentions(&service(&rig, "systemd", "install").unwrap_err(), &["cannot run systemctl"]);
    assert!(!rig.world.path(UNIT).exists());

    stand_in(&rig, ["systemctl", "launchctl"]);
    rig.world.write(UNIT, "[Service]\n");
    for action in ["install", "uninstall"] {
        assert_mentions(&service(&rig, "systemd", action).unwrap_err(), &["left alone"]);
    }
    assert_eq!(rig.world.read(UNIT), "[Service]\n");
}
