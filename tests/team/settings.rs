//! The settings and files of docs/configuration.md that belong to no other feature's tests.

use std::fs;

use kingsentry_testkit::World;
use kingsentry_testkit::real::{
    ClaudeCode, Grok, Outage, Reply, Rig, Running, Team, eventually, isolated, with_cli,
};
use serde_json::{Value, json};

use crate::rig::{KING_AI, Window, sent_during, start_bare, up, up_with};
use crate::upkeep::{assert_says, computer};

fn json_file(world: &World, name: &str) -> Value {
    let path = world.path("~/.king-ai").join(name);
    assert!(eventually(|| path.exists()), "there is no {name}");
    serde_json::from_str(&world.read(path)).unwrap()
}

#[test]
fn the_server_url_says_where_a_bare_code_pairs_and_the_homes_files_describe_it() {
    let (world, elsewhere) = (World::new(), World::new());
    let server = start_bare(&elsewhere, "server");
    let link = server.call("computers/offer", &json!({}))["locator"].as_str().unwrap().to_owned();
    let code = link.split(['?', '&']).find_map(|part| part.strip_prefix("code=")).unwrap();
    let mut pair = world.command(KING_AI);
    pair.env("KING_AI_SERVER_URL", &server.url).env("KING_AI_TOKEN_BUDGET", "5000");
    let daemon = Running::start(pair.args(["agent", "computer", "--pair", code]));

    let [pairing, running, heartbeat] =
        ["computer.json", "running.json", "heartbeat.json"].map(|name| json_file(&world, name));
    let known = &server.call("overview", &json!({}))["computers"][0];
    for file in [&pairing, &running, &heartbeat] {
        assert_eq!((&file["serverUrl"], &file["computerId"]), (&json!(server.url), &known["id"]));
    }
    assert!(pairing["tenantId"].is_string() && pairing["deviceToken"].is_string());
    assert_eq!(running["capabilities"]["workspaces"], json!([world.project()]));
    assert_eq!(known["status"]["token_budget"], 5000);
    assert!(eventually(|| json_file(&world, "heartbeat.json")["lastTick"] != heartbeat["lastTick"]));

    let process = format!("process {}", running["pid"]);
    assert_says(&computer(world.command(KING_AI), "--status"), 0, &[&process, "5000 tokens"]);
    assert_says(&computer(world.command(KING_AI), "--stop"), 0, &[&process]);
    daemon.finish().assert_success();
    assert!(!world.path("~/.king-ai/heartbeat.json").exists());
}

#[test]
fn the_public_url_is_in_the_login_link() {
    let world = World::new();
    let mut command = world.command(KING_AI);
    command.env("KING_AI_PUBLIC_URL", "https://team.invalid");
    assert_eq!(Team::start(command, &["server"], &world.outside().join("log")).url, "https://team.invalid");
}

#[test]
fn plain_http_needs_its_setting() {
    isolated(|| {
        let world = World::new();
        for (allowed, code, cause) in [
            ("0\r", 1, "plain HTTP"),
            (" ", 1, "plain HTTP"),
            ("never", 64, "KING_AI_ALLOW_HTTP"),
            ("1", 1, "cannot reach"),
        ] {
            let mut pair = world.command(KING_AI);
            pair.env("KING_AI_SERVER_URL", "http://team.invalid").env("KING_AI_ALLOW_HTTP", allowed);
            let finished = Running::start(pair.args(["agent", "computer", "--pair", "CODE"])).finish();
            assert_says(&finished, code, &[cause]);
        }
    });
}

#[test]
fn a_value_that_cannot_be_read_stops_the_start_and_is_named() {
    let world = World::new();
    for name in [
        "KING_AI_APPROVAL_HOLD_MS",
        "KING_AI_ENGINE_BACKOFF_MS",
        "KING_AI_LEARNED_SKILLS_MAX",
        "KING_AI_ONE_SHOT",
        "KING_AI_PREPARE_WORKTREES",
        "KING_AI_SESSION_NO_OUTPUT_TIMEOUT_MS",
        "KING_AI_SESSION_TIMEOUT_MS",
        "KING_AI_TOKEN_BUDGET",
        "KING_AI_TOOL_TIMEOUT_MS",
        "KING_AI_TURN_TIMEOUT_MS",
    ] {
        let finished =
            Running::start(world.command(KING_AI).env(name, "5k").args(["up", "--port", "0"])).finish();
        assert_says(&finished, 1, &[name, "5k"]);
    }
}

#[test]
fn every_documented_variable_may_be_blank() {
    let pages = [
        include_str!("../../docs/configuration.md"),
        include_str!("../../docs/coach.md"),
        include_str!("../../docs/deployment.md"),
        include_str!("../../docs/notifications.md"),
        include_str!("../../docs/trade.md"),
    ];
    let words = pages.iter().flat_map(|page| page.split('`'));
    let is_name = |word: &&str| {
        ["KING_AI_", "CS_", "CLOUDFLARE_", "TG_"].iter().any(|prefix| word.starts_with(prefix))
            && word.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'_'))
    };
    let names: Vec<_> = words.filter(is_name).collect();
    assert!(names.contains(&"KING_AI_DATABASE_URL"));
    for (verb, blank) in [("up", " "), ("server", "")] {
        let world = World::new();
        let mut command = world.command(KING_AI);
        command.envs(names.iter().map(|name| (name, blank)));
        Team::start(command, &[verb], &world.outside().join("log")).call("overview", &json!({}));
        assert!(world.path("~/.king-ai/team.sqlite").exists());
    }
}

/// With the limit on silence off, only `deadline` can end the turn.
fn a_hung_turn_ends_at(rig: &Rig, deadline: &str) {
    let team = up_with(rig, &[(deadline, "3000"), ("KING_AI_SESSION_NO_OUTPUT_TIMEOUT_MS", "0")]);
    rig.model.suffer(Some(Outage::Hang));
    let window = Window::open(&team, "talk", json!({}));
    window.send("Hello");
    let run = window.wait_for("runs", |run| run["state"] == "failed");
    assert_eq!(run["attempts"][0]["failure"]["category"], "timeout", "{run}");
}

#[test]
fn the_session_timeout_ends_a_turn_of_an_engine_that_stays() {
    with_cli(&ClaudeCode, |rig| a_hung_turn_ends_at(rig, "KING_AI_SESSION_TIMEOUT_MS"));
}

#[test]
fn the_turn_timeout_ends_an_engine_that_runs_once() {
    with_cli(&Grok, |rig| a_hung_turn_ends_at(rig, "KING_AI_TURN_TIMEOUT_MS"));
}

#[test]
fn grok_gets_its_further_arguments_and_the_agents_reasoning_effort() {
    with_cli(&Grok, |rig| {
        let team = up_with(rig, &[("KING_AI_GROK_ARGS", "--rules 'Speak of kingfishers'")]);
        let agent = json!({
            "id": "poet", "name": "Poet", "role": "builder", "instructions": "",
            "model": "grok-4.6", "reasoning_effort": "low",
        });
        team.call("agents/save", &json!({ "agent": agent }));
        // Grok sends the effort only for its own models, whose answers the scripted one cannot give.
        Window::open(&team, "talk", json!({ "agents": ["poet"] })).send("Hello");
        let has_both = |request: &Value| {
            request["reasoning"]["effort"] == "low" && request.to_string().contains("Speak of kingfishers")
        };
        assert!(eventually(|| rig.model.requests().iter().any(has_both)), "{:?}", rig.model.requests());
    });
}

#[test]
fn a_session_lives_in_its_file() {
    with_cli(&ClaudeCode, |rig| {
        let ask = |team: &Team, text| {
            sent_during(rig, || team.chat(&["--conversation", "talk", text]).assert_success())
        };
        let team = up(rig);
        Window::open(&team, "talk", json!({}));
        ask(&team, "Think of a kingfisher");
        team.stop();
        fs::remove_file(rig.world.path("~/.king-ai/sessions/dev.claude.conversation-talk.json")).unwrap();
        assert!(!ask(&up(rig), "Which bird?").contains("kingfisher"));
    });
}

#[test]
fn the_small_model_is_the_one_named_and_runs_in_its_own_folder() {
    with_cli(&ClaudeCode, |rig| {
        let team = up_with(rig, &[("KING_AI_TRIAGE_MODEL", "tiny-judge")]);
        let window = Window::open(&team, "talk", json!({ "agents": ["dev", "reviewer"] }));
        let arguments = json!({ "wake": ["reviewer"], "reason": "It asks for a review." });
        rig.model.will(Reply::UseTool { name: "StructuredOutput", arguments });
        window.send("Is the last change sound?");
        window.wait_for("runs", |run| run["agent"] == "reviewer");

        let triage =
            rig.model.requests().into_iter().find(|request| request["model"] == "tiny-judge").unwrap();
        assert!(triage.to_string().contains(".king-ai/triage"), "{triage}");
    });
}
