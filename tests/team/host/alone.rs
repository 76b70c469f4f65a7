//! With no server.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt as _;

use kingsentry_testkit::World;
use kingsentry_testkit::real::Running;
use serde_json::{Value, json};

use super::{EVENTS, RUNS, ends_with, host, lines, run, statuses};
use crate::rig::{KING_AI, items};

#[test]
fn the_queue_needs_no_server_until_a_run_is_executed() {
    let world = World::new();
    assert!(ends_with(0, &mut host(&world, "status")).stdout.contains("not running"));
    assert!(ends_with(0, &mut host(&world, "commands")).stdout.contains("execute-run"));
    run(&world, 66, "execute-run");

    for _ in 0..2 {
        assert_eq!(run(&world, 0, "submit-run Tidy up --request-id tidy")["status"], "pending");
    }
    run(&world, 1, "submit-run Something else --request-id tidy");
    run(&world, 0, r#"run submit-run --input {"goal":"Other"}"#);
    assert!(ends_with(70, &mut host(&world, "execute-run tidy")).stderr.contains("king-ai up"));
    assert_eq!(run(&world, 0, "cancel-run tidy --detail Later")["detail"], "Later");
    run(&world, 1, "execute-run tidy");

    assert_eq!(statuses(&world, "tidy"), ["pending", "cancelled"]);
    let pending = run(&world, 0, "run-requests --status Pending");
    assert!(matches!(items(&pending["requests"]), [one] if one["spec"]["goal"] == "Other"), "{pending}");
}

#[test]
fn bad_input_has_its_code_and_names_its_cause() {
    let world = World::new();
    for (code, words, cause) in [
        (64, "frobnicate", "frobnicate"),
        (64, "run frobnicate", "not a host command"),
        (64, "policy frobnicate", "not a host command"),
        (64, "run timeline --input [", "not a JSON object"),
        (64, r#"run timeline --input {"actorRole":"ops"}"#, "actorRole"),
        (64, "timeline --limit 0", "limit"),
        (64, "run-request ../x", "an id is"),
        (64, "submit-run \t", "a goal is"),
        (66, "run-request missing", "no run request"),
        (66, "cancel-run missing", "no run request"),
        (66, "submit-run Go --project missing", "no folder"),
        (70, "workflow list", "no server"),
    ] {
        let finished = ends_with(code, &mut host(&world, words));
        assert!(finished.stderr.contains(cause), "{words}: {finished}");
    }
}

#[test]
fn the_role_comes_from_the_flag_or_the_variable() {
    let world = World::new();
    let with =
        |role: &str, words: &str, code| ends_with(code, host(&world, words).env("KING_AI_TEAM_ROLE", role));

    with("dev", "timeline", 77);
    with("dev", "timeline --role=", 77);
    with("dev", "timeline --role CTO", 0);
    with("intern", "timeline", 77);
    with("intern", "status", 0);
    with("tester", "submit-run Go", 77);
    with("planner", "execute-run", 77);
    with("devops", "policy execute-run", 75);
    with(
        "builder",
        r#"workflow update --input {"id":1,"status":"done","permissionAction":"claim-task"}"#,
        77,
    );

    assert!(!world.path(RUNS).exists());
    let first = &lines(&world, EVENTS)[0];
    let expected = json!({ "format": 1, "type": "host.command", "command": "timeline", "ok": false, "exitCode": 77, "actorRole": "builder" });
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(first[name], *value, "{first}");
    }
}

#[test]
fn a_script_that_drops_the_seat_of_its_turn_is_not_the_person() {
    let world = World::new();
    let in_turn = |code, script: &str| {
        let mut engine = world.command("sh");
        engine.env("KING_AI_SEAT", "key").env("KING_AI_CONFIG_DIR", world.path("~/.king-ai"));
        // With a command after it, the shell stays, as an engine does.
        ends_with(code, engine.args(["-c", &format!("{script}; exit $?"), KING_AI]))
    };

    in_turn(77, r#""$0" host submit-run Go"#);
    in_turn(77, r#"env -u KING_AI_SEAT "$0" host submit-run Go --role planner"#);
    in_turn(77, r#"env -i HOME="$HOME" "$0" host timeline"#);
    assert!(in_turn(1, r#"env -u KING_AI_SEAT "$0" chat Hello"#).stderr.contains("for people"));

    assert!(!world.path(RUNS).exists());
    assert_eq!(lines(&world, EVENTS).len(), 3);
}

#[test]
fn the_guard_denies_every_verb_but_those_for_agents() {
    let world = World::new();
    let help = ends_with(0, world.command(KING_AI).arg("--help")).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let verbs = listed.map_while(|line| line.split_whitespace().next());
    let is_allowed = |verb: &&str| {
        let mut explain = world.command(env!("CARGO_BIN_EXE_clawsentry"));
        let explained = ends_with(0, explain.args(["explain", "--json", &format!("king-ai {verb} go")]));
        serde_json::from_str::<Value>(&explained.stdout).unwrap()["verdict"] != "deny"
    };

    let allowed: Vec<_> = verbs.chain(["harness"]).filter(is_allowed).collect();
    assert_eq!(allowed.join(" "), "usage reply send inbox messages roster task recall completions help");
}

#[test]
fn a_command_that_needs_a_server_says_where_one_is() {
    let world = World::new();
    let advises = |advice: &str| {
        for words in ["usage", "schedule list", "chat Hello", "host workflow list"] {
            let finished = ends_with(70, world.command(KING_AI).args(words.split(' ')));
            assert!(finished.stderr.contains(advice), "{words}: {finished}");
        }
    };
    advises("king-ai up");

    let pairing = json!({ "serverUrl": "https://team.invalid", "computerId": "one", "deviceToken": "any" });
    world.write("~/.king-ai/computer.json", pairing.to_string());
    advises("paired with https://team.invalid");
}

#[test]
fn a_team_spec_replaces_the_table_and_a_broken_one_allows_nothing() {
    let world = World::new();
    let spec = json!({ "permissionPolicy": { "rules": [{ "role": "auditor", "allow": ["view-audit"] }] } });
    let with =
        |spec: &str, words: &str, code| ends_with(code, host(&world, words).env("KING_AI_TEAM_SPEC", spec));

    with(&format!("\u{feff}{spec:#}\r\n"), "timeline --role Auditor", 0);
    with(&spec.to_string(), "timeline --role planner", 77);
    assert!(with("{", "timeline --role planner", 64).stderr.contains("KING_AI_TEAM_SPEC"));
}

#[test]
fn the_logs_are_private_hold_no_secret_and_outlive_a_torn_line() {
    let world = World::new();
    let secret = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    let submitted = ends_with(
        0,
        &mut host(&world, &format!("submit-run Use {secret} and DB_PASSWORD=Xk4v9Qz7Lm2w --request-id one")),
    );
    assert!(submitted.stdout.contains("masked"), "{submitted}");
    run(&world, 64, &format!("run {secret} --role {secret}"));
    for log in [EVENTS, RUNS] {
        assert_eq!(world.path(log).metadata().unwrap().permissions().mode() & 0o777, 0o600);
        world.write(log, world.read(log) + "{\"format\":1,\"id\":\"to");
    }
    let before = [EVENTS, RUNS].map(|log| world.read(log));

    run(&world, 0, &format!("cancel-run one --detail {secret}"));

    assert_eq!(run(&world, 0, "run-request one")["status"], "cancelled");
    assert_eq!(run(&world, 0, "timeline --limit 2")["events"][0]["command"], "cancel-run");
    for (log, before) in [EVENTS, RUNS].into_iter().zip(before) {
        let now = world.read(log);
        assert!(now.starts_with(&before) && !now.to_lowercase().contains(&secret.to_lowercase()), "{now}");
        assert!(!now.contains("Xk4v9"), "{now}");
    }
}

#[test]
fn a_goal_that_only_speaks_of_secrets_stays_as_it_is() {
    let world = World::new();
    for goal in ["Rename the secret: it should be clearer", "Put API_KEY=example in the docs"] {
        assert_eq!(run(&world, 0, &format!("submit-run {goal}"))["spec"]["goal"], goal);
    }
}

#[test]
fn many_commands_at_once_lose_no_line() {
    let world = World::new();
    let all: Vec<_> = (0..12)
        .map(|number| Running::start(&mut host(&world, &format!("submit-run Goal {number}"))))
        .collect();
    for running in all {
        running.finish().assert_success();
    }

    assert_eq!([EVENTS, RUNS].map(|log| lines(&world, log).len()), [12, 12]);
}

#[test]
fn the_timeline_reads_only_the_end_of_its_log() {
    let world = World::new();
    run(&world, 0, "status");
    // A hole of 64 GiB, which no test could read through.
    fs::remove_file(world.path(EVENTS)).unwrap();
    File::create(world.path(EVENTS)).unwrap().set_len(64 << 30).unwrap();
    run(&world, 0, "commands");

    assert_eq!(run(&world, 0, "timeline --limit 1")["events"][0]["command"], "commands");
}
