//! Stops, crashes and silence.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use kingsentry_testkit::real::{ClaudeCode, Codex, Grok, Outage, Rig, Running, Team, eventually, with_cli};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::rig::{
    KING_AI, Window, advice, items, on_each_engine, say, sent_during, shell, shell_at_home, start_bare, up,
    up_with,
};

/// Has the agent run a command that never ends, and returns that process's entry in `/proc`.
fn start_sleeper(rig: &Rig, window: &Window<'_>) -> PathBuf {
    let record = rig.world.path("~/.king-ai/agents/dev/notes/pid");
    shell_at_home(rig, "sleep 600 & echo $! > notes/pid; wait");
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
fn a_command_that_codex_stops_waiting_for_ends_with_the_turn() {
    with_cli(&Codex, |rig| {
        let team = up(rig);
        let window = Window::open(&team, "talk", json!({}));
        let sleeper = start_sleeper(rig, &window);

        assert_eq!(window.verdicts_before("Done."), ["allowed"]);
        assert!(!is_alive(&sleeper));
    });
}

#[test]
fn the_engine_of_a_killed_daemon_ends_and_calls_no_more_tools() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        let sleeper = start_sleeper(rig, &Window::open(&team, "talk", json!({})));
        rig.model.will(rig.cli.write("afterwards", "made\n"));
        drop(team);
        assert!(eventually(|| !is_alive(&sleeper)) && !rig.world.path("afterwards").exists());
    });
}

#[test]
fn the_next_daemon_ends_what_a_killed_one_left_and_answers() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        let sleeper = start_sleeper(rig, &Window::open(&team, "talk", json!({})));
        let folders = fs::read_dir(rig.world.path("~/.king-ai/sessions/engines")).unwrap();
        let private = folders.map(|entry| entry.unwrap().path()).find(|path| path.is_dir()).unwrap();
        // The process that watches the daemon dies first, as when the system runs out of memory.
        let children = format!("/proc/{0}/task/{0}/children", team.process_id());
        for id in fs::read_to_string(children).unwrap().split_whitespace() {
            if fs::read_to_string(format!("/proc/{id}/cmdline")).unwrap().contains("end-processes") {
                kill(Pid::from_raw(id.parse().unwrap()), Signal::SIGKILL).unwrap();
            }
        }
        drop(team);

        say(rig, "Back again.");
        let team = up(rig);
        assert!(!is_alive(&sleeper) && !private.exists());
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
        shell_at_home(rig, "touch notes/begun; until [ -e notes/go ]; do sleep 0.1; done");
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

on_each_engine! {
    silence_earns_one_retry_and_then_a_pause,
    refusals_are_told_apart_and_leave_the_message_unread,
    waiting_for_an_approval_or_a_tool_is_not_silence,
}

/// Above what an engine needs to start on a busy machine.
const SILENCE: Duration = Duration::from_secs(12);
const DOCTOR: &str = "king-ai agent computer --doctor";

/// Its back-off outlasts any test, so whatever happens in it was not held back.
fn impatient_team(rig: &Rig) -> Team {
    let silence = SILENCE.as_millis().to_string();
    up_with(
        rig,
        &[
            ("KING_AI_SESSION_NO_OUTPUT_TIMEOUT_MS", &silence),
            ("KING_AI_ENGINE_BACKOFF_MS", "3600000"),
            ("KIMI_LOOP_MAX_ATTEMPTS_PER_STEP", "1"),
        ],
    )
}

/// The ledger of the conversation's run number `index`. A final failure has a notice that names the doctor.
#[track_caller]
fn ledger(window: &Window<'_>, index: usize) -> Value {
    let run = window.team.wait_for(window.id, |timeline| {
        timeline["runs"].get(index).filter(|run| run["state"] != "running").cloned()
    });
    let attempts = items(&run["attempts"]);
    if let Some(last) = attempts.last().filter(|last| last["status"] == "failed_final") {
        let notice = window.wait_for("messages", |message| message["run"] == run["id"]);
        assert!(notice["text"].as_str().unwrap().contains(DOCTOR), "{notice}");
        assert_eq!(notice["author"]["notice"]["failure"], last["failure"]);
    }
    attempts.iter().map(|attempt| json!([attempt["status"], attempt["failure"]["category"]])).collect()
}

#[track_caller]
fn assert_panel_shows(rig: &Rig, team: &Team, category: &str) {
    assert!(eventually(|| advice(rig, team)["category"] == category), "{}", advice(rig, team));
    assert!(advice(rig, team)["actions"].to_string().contains(DOCTOR));
}

fn silence_earns_one_retry_and_then_a_pause(rig: &Rig) {
    let team = impatient_team(rig);
    let window = Window::open(&team, "talk", json!({}));
    team.chat(&["--conversation", "talk", "Think of a heron"]).assert_success();
    rig.model.suffer(Some(Outage::Hang));

    let chat = team.chat(&["--conversation", "talk", "Think of a kingfisher"]);
    assert!(chat.status.unwrap().code() == Some(1) && chat.stderr.contains("resumes at"), "{chat}");
    assert_eq!(ledger(&window, 1), json!([["failed_retrying", "silence"], ["failed_retrying", "silence"]]));
    let is_turn = |request: &&Value| request["tools"].is_array() && !request["tool_choice"].is_object();
    let requests: Vec<_> = rig.model.requests().iter().filter(is_turn).map(Value::to_string).collect();
    let attempts = requests.iter().filter(|request| request.contains("kingfisher"));
    let had_old_session: Vec<_> = attempts.map(|request| request.contains("heron")).collect();
    assert_eq!(had_old_session, [true, false]);
    assert_panel_shows(rig, &team, "silence");

    rig.model.suffer(None);
    say(rig, "Blue and orange.");
    let sent = sent_during(rig, || {
        window.retry();
        window.message("Blue and orange.");
    });
    assert!(sent.contains("kingfisher") && eventually(|| advice(rig, &team).is_null()));
}

fn refusals_are_told_apart_and_leave_the_message_unread(rig: &Rig) {
    let team = impatient_team(rig);
    let window = Window::open(&team, "talk", json!({}));
    let outages = [
        (Outage::BAD_KEY, "auth"),
        (Outage::RATE_LIMIT, "rate_limit"),
        (Outage::spent_quota(rig.cli), "quota"),
        (Outage::long_prompt(rig.cli), "context"),
    ];
    for (index, (outage, category)) in outages.into_iter().enumerate() {
        rig.model.suffer(Some(outage));
        window.send(&format!("Think of bird {index}"));
        let status =
            if matches!(category, "rate_limit" | "quota") { "failed_retrying" } else { "failed_final" };
        assert_eq!(ledger(&window, index), json!([[status, category]]));
        // A prompt that is too long says nothing of the engine.
        if category != "context" {
            assert_panel_shows(rig, &team, category);
        }
    }

    rig.model.suffer(None);
    let sent = sent_during(rig, || team.chat(&["--conversation", "talk", "Again"]).assert_success());
    assert!((0..outages.len()).all(|index| sent.contains(&format!("Think of bird {index}"))));
    assert!(eventually(|| advice(rig, &team).is_null()));
}

fn waiting_for_an_approval_or_a_tool_is_not_silence(rig: &Rig) {
    let team = impatient_team(rig);
    let window = Window::open(&team, "talk", json!({}));
    let long = SILENCE + Duration::from_secs(2);
    shell(rig, &format!("git -C {{PROJECT}} checkout -- src/app.js; sleep {}", long.as_secs()));
    say(rig, "Discarded.");
    window.send("Start again");

    window.wait_for("cards", |_| true);
    thread::sleep(long);
    window.settle("approve");
    assert_eq!(window.verdicts_before("Discarded."), ["approved"]);
    assert_eq!(window.wait_for("runs", |_| true)["attempts"], json!([]));
}

#[test]
fn a_task_gets_one_retry_too_and_waiting_work_is_held_back_until_a_click() {
    with_cli(&Grok, |rig| {
        let team = impatient_team(rig);
        let [window, other] = ["talk", "other"].map(|id| Window::open(&team, id, json!({})));
        rig.model.suffer(Some(Outage::Hang));
        let task = json!({ "id": "fence", "title": "Paint the fence", "owner": "dev" });
        window.call("tasks/create", json!({ "task": task }));
        window.wait_for("runs", |run| run["cause"] == "task");
        other.send("And the gate");

        assert_eq!(
            ledger(&window, 0),
            json!([["failed_retrying", "silence"], ["failed_retrying", "silence"]])
        );
        assert_eq!(other.call("messages/list", json!({}))["runs"], json!([]));
        rig.model.suffer(None);
        say(rig, "The fence is painted.");
        say(rig, "So is the gate.");
        window.retry();
        window.message("The fence is painted.");
        other.message("So is the gate.");
    });
}
