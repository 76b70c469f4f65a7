//! Stops, crashes and silence.

use std::fs;
use std::path::{Path, PathBuf};

use kingsentry_testkit::real::{ClaudeCode, Outage, Rig, Running, eventually, with_cli};
use serde_json::json;

use crate::rig::{KING_AI, Window, items, say, sent_during, shell, start_bare, up, up_with};

/// Has the agent run a command that never ends, and returns that process's entry in `/proc`.
fn start_sleeper(rig: &Rig, window: &Window<'_>) -> PathBuf {
    let record = rig.world.path("~/.king-ai/agents/dev/notes/pid");
    shell(rig, "sleep 600 & echo $! > notes/pid; wait");
    window.send("Wait");
    assert!(eventually(|| fs::read_to_string(&record).is_ok_and(|pid| pid.ends_with('\n'))));
    format!("/proc/{}/cmdline", rig.world.read(record).trim()).into()
}

fn is_alive(process: &Path) -> bool {
    fs::read(process).is_ok_and(|command| !command.is_empty())
}

#[test]
fn stop_ends_the_turn_and_its_processes() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        let window = Window::open(&team, "talk", json!({}));
        let sleeper = start_sleeper(rig, &window);
        window.call("conversations/stop", json!({}));

        window.wait_for("runs", |run| run["state"] == "stopped");
        assert!(!is_alive(&sleeper));
    });
}

#[test]
fn the_next_daemon_ends_what_a_killed_one_left_and_answers() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        let sleeper = start_sleeper(rig, &Window::open(&team, "talk", json!({})));
        drop(team);

        say(rig, "Back again.");
        let team = up(rig);
        assert!(!is_alive(&sleeper));
        Window { team: &team, id: "talk" }.message("Back again.");
    });
}

#[test]
fn a_result_outlives_both_the_server_and_the_daemon() {
    with_cli(&ClaudeCode, |rig| {
        let server = start_bare(&rig.world, "server");
        let locator = server.call("computers/offer", &json!({}))["locator"].clone();
        let daemon = Running::start(rig.command(KING_AI).args([
            "agent",
            "computer",
            "--pair",
            locator.as_str().unwrap(),
        ]));
        assert!(eventually(|| server.call("overview", &json!({}))["computers"][0]["online"] == true));
        shell(rig, "touch notes/begun; until [ -e notes/go ]; do sleep 0.1; done");
        say(rig, "Finished in the dark.");
        Window::open(&server, "talk", json!({})).send("Work");
        assert!(eventually(|| rig.world.path("~/.king-ai/agents/dev/notes/begun").exists()));

        let old_url = server.url.clone();
        drop(server);
        rig.world.write("~/.king-ai/agents/dev/notes/go", "");
        let is_kept = |entry: fs::DirEntry| entry.path().extension().is_some_and(|end| end == "json");
        assert!(eventually(|| fs::read_dir(rig.world.path("~/.king-ai/outbox"))
            .is_ok_and(|files| files.flatten().any(is_kept))));
        drop(daemon);

        let server = start_bare(&rig.world, "server");
        let pairing = "~/.king-ai/computer.json";
        rig.world.write(pairing, rig.world.read(pairing).replace(&old_url, &server.url));
        let _daemon = Running::start(rig.command(KING_AI).args(["agent", "computer"]));
        let window = Window { team: &server, id: "talk" };
        window.message("Finished in the dark.");
        assert_eq!(items(&window.call("messages/list", json!({}))["runs"]).len(), 1);
    });
}

#[test]
fn silence_earns_one_retry_and_then_a_notice() {
    with_cli(&ClaudeCode, |rig| {
        rig.model.suffer(Some(Outage::Hang));
        let team = up_with(rig, &[("KING_AI_SESSION_NO_OUTPUT_TIMEOUT_MS", "1500")]);
        let window = Window::open(&team, "talk", json!({}));

        let chat = team.chat(&["--conversation", "talk", "Hello"]);
        assert_eq!(chat.status.unwrap().code(), Some(1), "{chat}");
        let run = window.wait_for("runs", |run| run["state"] == "failed");
        let ledger: Vec<_> = items(&run["attempts"])
            .iter()
            .map(|attempt| [&attempt["status"], &attempt["failure"]["category"]])
            .collect();
        assert_eq!(json!(ledger), json!([["failed_retrying", "silence"], ["failed_final", "silence"]]));
    });
}

#[test]
fn a_refused_login_is_not_retried_and_its_message_stays_unread() {
    with_cli(&ClaudeCode, |rig| {
        rig.model.suffer(Some(Outage::BAD_KEY));
        let team = up(rig);
        let advice =
            || team.call("overview", &json!({}))["computers"][0]["status"]["engines"][1]["advice"].clone();
        let chat = team.chat(&["Think of a kingfisher"]);
        assert!(chat.stderr.contains("claude auth login") && !chat.stderr.contains("once more"), "{chat}");
        assert!(eventually(|| advice()["category"] == "auth"));

        rig.model.suffer(None);
        assert!(sent_during(rig, || team.chat(&["Again"]).assert_success()).contains("kingfisher"));
        assert!(eventually(|| advice().is_null()));
    });
}
