//! A job's check, and what can go wrong with it.

use kingsentry_testkit::real::{ClaudeCode, Running, eventually, with_cli};
use serde_json::json;

use super::{queue, wait_until};
use crate::rig::{Window, items, up, up_with};

#[test]
fn a_check_is_confined_and_outlasts_a_restart_without_another_turn() {
    with_cli(&ClaudeCode, |rig| {
        let (world, team) = (&rig.world, up(rig));
        let (begun, own) = (world.path("~/.cache/begun"), world.path("~/own.txt"));
        world.write(&own, "mine");
        world.write("~/.cache/other", "");
        world.write(".env", "SHOP_PASSWORD=plum-heron-4471\n");
        let mut copy = team.command();
        Running::start(copy.args(["project", "set", "--copy", ".env"])).finish().assert_success();
        let check = format!(
            "echo 1 > report.txt; if mkdir {}; then sleep 600; fi; cat .env; echo theirs > {}; cat ~/.king-ai/computer.json; echo \"key=$ANTHROPIC_API_KEY in $CS_SANDBOX\"",
            begun.display(),
            own.display()
        );
        let id = &queue(&team, &["--check", &check, "Look around"])[0];
        assert!(eventually(|| begun.exists()));
        wait_until(&team, id, "checking");
        let requests = rig.model.requests().len();
        drop(team);

        let team = up(rig);
        let check = wait_until(&team, id, "done")["progress"]["check"].clone();
        let output = check["output"].as_str().unwrap();
        assert!(output.contains("key= in landlock") && !output.contains("serverUrl"), "{output}");
        assert!(output.contains("SHOP_PASSWORD=") && !output.contains("plum-heron"), "{output}");
        assert_eq!(Window { team: &team, id }.changed_files(), [""; 0]);
        assert_eq!((world.read(&own).as_str(), rig.model.requests().len()), ("mine", requests));
    });
}

#[test]
fn a_check_that_hangs_is_ended_and_goes_back_a_bounded_number_of_times() {
    with_cli(&ClaudeCode, |rig| {
        let team = up_with(rig, &[("KING_AI_TOOL_TIMEOUT_MS", "1000")]);
        let id = &queue(&team, &["--check", "sleep 600 & seq 100000; wait", "Look around"])[0];

        let check = wait_until(&team, id, "check_failed")["progress"]["check"].clone();
        assert_eq!(check["status"], "timed_out");
        assert!(check["output"].as_str().unwrap().len() < 4000 && rig.model.received("did not end in time"));
        let timeline = Window { team: &team, id }.call("messages/list", json!({}));
        assert_eq!(items(&timeline["runs"]).iter().filter(|run| run["cause"] == "check").count(), 4);
    });
}
