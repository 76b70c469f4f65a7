//! What a turn is told when it is tried again, and how large its session gets.

use jiff::{SignedDuration, Timestamp};
use kingsentry_testkit::real::{ClaudeCode, Cli as _, Codex, Outage, Rig, eventually, with_cli, with_clis};
use serde_json::json;

use super::{queue, wait_until};
use crate::rig::{Window, items, on_each_engine, say, sent_during, up, up_with};

on_each_engine!(the_request_is_in_the_session_once_however_often_it_is_tried);

fn the_request_is_in_the_session_once_however_often_it_is_tried(rig: &Rig) {
    let team =
        up_with(rig, &[("KING_AI_ENGINE_BACKOFF_MS", "200"), ("KIMI_LOOP_MAX_ATTEMPTS_PER_STEP", "1")]);
    rig.model.suffer(Some(Outage::RATE_LIMIT));
    let id = &queue(&team, &["Feed the birds\nAbove all the heron."])[0];
    team.wait_for(id, |timeline| (items(&timeline["runs"]).len() > 2).then_some(()));
    rig.model.suffer(None);
    wait_until(&team, id, "done");

    let requests = rig.model.requests();
    let last =
        requests.iter().rfind(|request| request["tools"].is_array() && !request["tool_choice"].is_object());
    assert_eq!(last.unwrap().to_string().matches("Above all the heron.").count(), 1);
}

#[test]
fn a_job_goes_on_however_often_the_team_is_stopped() {
    with_cli(&ClaudeCode, |rig| {
        let mut team = up(rig);
        rig.world.write("~/.cache/other", "");
        let begun = rig.world.path("~/.cache/begun");
        let wait = format!("touch {}; tail -f /dev/null", begun.display());
        rig.model.improvise(move |_| ClaudeCode.shell(&wait));
        let id = &queue(&team, &["Take long"])[0];
        for _ in 0..3 {
            assert!(eventually(|| std::fs::remove_file(&begun).is_ok()), "the job did not go on");
            team.stop();
            let _ = std::fs::remove_file(&begun);
            team = up(rig);
        }
        wait_until(&team, id, "running");
    });
}

#[test]
fn a_fall_back_engine_takes_over() {
    with_clis(&ClaudeCode, &[&Codex], |rig| {
        // Only Claude Code's provider goes away.
        let team = up_with(
            rig,
            &[("KING_AI_ENGINE_BACKOFF_MS", "3600000"), ("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")],
        );
        let agent = json!({ "id": "dev", "name": "Dev", "role": "builder", "engine": "claude", "fallback_engine": "codex" });
        team.call("agents/save", &json!({ "agent": agent }));
        say(rig, "Fed.");
        let sent = sent_during(rig, || {
            let id = &queue(&team, &["Feed the heron"])[0];
            let runs = Window { team: &team, id };
            runs.message("Fed.");
            assert_eq!(runs.wait_for("runs", |_| true)["attempts"][0]["failure"]["category"], "outage");
            runs.wait_for("runs", |run| run["engine"] == "codex");
        });
        assert!(sent.contains("Feed the heron") && sent.contains("An earlier try"));
    });
}

#[test]
fn the_session_for_scheduled_work_starts_afresh_after_ten_turns() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        let window = Window::open(&team, "talk", json!({}));
        for round in 0..11 {
            say(rig, &format!("Did {round}."));
            // A near time may have passed before the server sees it.
            assert!(eventually(|| {
                let schedule =
                    json!({ "type": "once", "at": Timestamp::now() + SignedDuration::from_millis(200) });
                let (id, prompt) = (format!("round-{round}"), format!("Round {round}."));
                let item =
                    json!({ "id": id, "conversation": "talk", "prompt": prompt, "schedule": schedule });
                team.try_call("agenda/save", &item).is_ok()
            }));
            window.message(&format!("Did {round}."));
        }

        let requests: Vec<_> = rig.model.requests().iter().map(ToString::to_string).collect();
        let remembers = |round| requests.iter().any(|sent| sent.contains(round) && sent.contains("Round 0."));
        assert_eq!([remembers("Round 9."), remembers("Round 10.")], [true, false]);
    });
}
