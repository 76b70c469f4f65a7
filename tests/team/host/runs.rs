//! `execute-run`, with a real engine.

use std::fs;

use kingsentry_testkit::World;
use kingsentry_testkit::real::{ClaudeCode, Outage, Rig, Running, eventually, with_cli};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use super::{answer, ends_with, host, run, statuses};
use crate::rig::{items, say, shell, start_bare, up};

/// Starts a run whose engine stays in a tool call until the file `go` is there.
fn held_run(rig: &Rig, id: &str) -> Running {
    let world = &rig.world;
    shell(rig, &format!("touch {{PROJECT}}/{id}; while [ ! -e {{PROJECT}}/go ]; do sleep 0.2; done"));
    run(world, 0, &format!("submit-run Wait --request-id {id}"));
    let executor = Running::start(&mut host(world, &format!("execute-run {id}")));
    assert!(eventually(|| world.path(id).exists() && statuses(world, id).len() == 2));
    executor
}

#[test]
fn an_approved_run_is_one_real_turn_however_many_execute_it() {
    with_cli(&ClaudeCode, |rig| {
        let (team, world) = (up(rig), &rig.world);
        run(world, 0, "submit-run Add a greeting --request-id greet --engine claude");
        rig.model.will(rig.cli.write(&world.fill("{PROJECT}/greeting.txt"), "hello\n"));
        say(rig, "I added it.");
        answer(&team, &run(world, 75, "execute-run --role ops")["card"], true);
        assert_eq!(statuses(world, "greet"), ["pending"]);

        let both = [(); 2].map(|()| Running::start(&mut host(world, "execute-run greet --role ops")));
        let mut ends = both.map(Running::finish).map(|end| (end.status.unwrap().code().unwrap(), end.stdout));
        ends.sort();

        assert_eq!(ends, [(0, "I added it.\n".to_owned()), (1, String::new())]);
        assert_eq!(world.read("greeting.txt"), "hello\n");
        assert_eq!(statuses(world, "greet"), ["pending", "running", "completed"]);
        let request = run(world, 0, "run-request greet");
        assert_eq!(request["result"]["textPreview"], "I added it.");
        let timeline = team.call("messages/list", &json!({ "conversation": request["conversation"] }));
        assert_eq!(items(&timeline["runs"]).len(), 1);
    });
}

#[test]
fn a_request_that_cannot_start_is_not_taken_for_an_empty_queue() {
    let world = World::new();
    let team = start_bare(&world, "up");
    assert!(eventually(|| team.call("overview", &json!({}))["computers"][0]["online"] == true));
    for (id, flag, cause) in
        [("who", "--agent=nobody", "nobody"), ("where", "--project=..", "does not offer")]
    {
        run(&world, 0, &format!("submit-run Go --request-id {id} {flag}"));

        let finished = ends_with(1, &mut host(&world, "execute-run"));
        let remedy = format!("cancel-run {id}");
        assert!(finished.stderr.contains(cause) && finished.stderr.contains(&remedy), "{finished}");
        run(&world, 0, &remedy);
    }
    run(&world, 66, "execute-run");
}

#[test]
fn a_failed_turn_fails_its_request() {
    with_cli(&ClaudeCode, |rig| {
        let _team = up(rig);
        rig.model.suffer(Some(Outage::BAD_KEY));
        run(&rig.world, 0, "submit-run Anything --request-id poor");

        assert!(ends_with(1, &mut host(&rig.world, "execute-run")).stdout.contains("The turn of dev failed"));
        assert_eq!(statuses(&rig.world, "poor"), ["pending", "running", "failed"]);
    });
}

#[test]
fn cancel_run_and_ctrl_c_stop_the_turn() {
    with_cli(&ClaudeCode, |rig| {
        let (team, world) = (up(rig), &rig.world);
        for id in ["cancelled", "interrupted"] {
            let executor = held_run(rig, id);
            if id == "cancelled" {
                run(world, 0, "cancel-run cancelled --role planner");
            } else {
                kill(Pid::from_raw(executor.process_id().cast_signed()), Signal::SIGINT).unwrap();
            }

            assert_eq!(executor.finish().status.unwrap().code(), Some(1));
            assert_eq!(statuses(world, id), ["pending", "running", "cancelled"]);
            let request = run(world, 0, &format!("run-request {id}"));
            team.wait_for(request["conversation"].as_str().unwrap(), |timeline| {
                (timeline["runs"][0]["state"] == "stopped").then_some(())
            });
        }
    });
}

#[test]
fn a_killed_executor_leaves_nothing_running_for_ever() {
    with_cli(&ClaudeCode, |rig| {
        let (team, world) = (up(rig), &rig.world);
        let status = |id: &str| run(world, 0, &format!("run-request {id}"))["status"].clone();
        drop(held_run(rig, "orphan"));
        assert_eq!(status("orphan"), "running");
        world.write("go", "");
        assert!(eventually(|| status("orphan") == "completed"));

        fs::remove_file(world.path("go")).unwrap();
        drop(held_run(rig, "twice"));
        team.stop();
        assert_eq!(status("twice"), "failed");

        let _team = up(rig);
        assert!(eventually(|| status("twice") == "completed"));
    });
}
