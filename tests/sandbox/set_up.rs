//! Set-up, its self-test and its removal.

use std::fs;
use std::os::unix::fs::symlink;

use kingsentry_testkit::real::Running;
use serde_json::Value;

use crate::agent::{PROGRAM, in_both_tiers, once};

#[test]
fn doctor_and_status_try_the_sandbox_and_name_its_tier() {
    in_both_tiers(|agent| {
        let report = |command| {
            let finished = Running::start(agent.command(PROGRAM).args([command, "--json"])).finish();
            serde_json::from_str::<Value>(&finished.stdout).unwrap()
        };
        let codex = || {
            report("doctor")["hosts"]
                .as_array()
                .unwrap()
                .iter()
                .find(|host| host["framework"] == "codex")
                .unwrap()
                .clone()
        };
        let tier = if agent.has_namespace { "landlock+namespace" } else { "landlock" };
        assert_eq!(
            (&codex()["sandbox"]["tier"], &report("status")["sandbox"]["codex"]["tier"]),
            (&tier.into(), &tier.into())
        );

        let link = agent.world.path("~/.clawsentry/sandbox/codex/bash");
        fs::remove_file(&link).unwrap();
        symlink("/bin/true", link).unwrap();

        assert_eq!(codex()["sandbox"]["state"], "failed");
        assert!(codex()["problems"].to_string().contains("init codex --setup"));
    });
}

#[test]
fn an_alias_is_added_on_request_and_all_goes_with_uninstall() {
    once(|agent| {
        let before = agent.world.read("~/.bashrc");
        assert!(agent.clawsentry(&["init", "gemini-cli", "--setup"]).contains("--alias"));
        assert_eq!(agent.world.read("~/.bashrc"), before);
        for _ in 0..2 {
            agent.clawsentry(&["init", "gemini-cli", "--setup", "--alias"]);
        }
        assert_eq!(agent.world.read("~/.bashrc").lines().count(), 2);
        assert!(agent.shell(". ~/.bashrc; alias gemini").stdout.contains("clawsentry run -- gemini"));
        let checked = Running::start(agent.command(PROGRAM).arg("doctor")).finish().stdout;
        assert!(checked.contains(".bashrc starts `gemini` that way"), "{checked}");

        for host in ["gemini-cli", "codex"] {
            agent.clawsentry(&["init", host, "--uninstall"]);
        }

        assert_eq!(agent.world.read("~/.bashrc"), before);
        assert!(!agent.world.path("~/.clawsentry/sandbox").exists());
        assert!(!agent.world.path("~/.config/autostart").exists());
    });
}
