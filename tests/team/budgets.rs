//! Budgets and schedules. The scripted model charges two tokens for each request.

use std::fs;

use kingsentry_testkit::World;
use kingsentry_testkit::real::{ClaudeCode, Reply, Rig, Running, Team, eventually, isolated, with_cli};
use serde_json::{Value, json};

use crate::rig::{
    KING_AI, Window, items, king_ai, on_each_engine, say, sent_during, shell_at_home, start_bare, up, up_with,
};

const NOTES: &str = "~/.king-ai/agents/dev/notes";
const STEPS: usize = 10;
const LAST_BEFORE_STOP: usize = 4;

on_each_engine! {
    the_computers_budget_stops_a_turn_midway_until_the_agent_gets_more,
    an_agenda_item_runs_in_the_default_session,
}

#[track_caller]
fn json_of(team: &Team, arguments: &[&str]) -> Value {
    let finished = king_ai(team, &[arguments, &["--json"]].concat());
    finished.assert_success();
    serde_json::from_str(&finished.stdout).unwrap()
}

fn set_budget(team: &Team, id: &str, tokens: u64) {
    let overview = team.call("overview", &json!({}));
    let mut agent = items(&overview["agents"]).iter().find(|agent| agent["id"] == id).unwrap().clone();
    agent["token_budget"] = tokens.into();
    team.call("agents/save", &json!({ "agent": agent }));
}

/// The step by which a stop is due lasts until `notes/go` is there, so that the stop need not be quick.
fn script_long_work(rig: &Rig) {
    for step in 1..=STEPS {
        let wait = if step == LAST_BEFORE_STOP { "until [ -e notes/go ]; do sleep 0.1; done" } else { "" };
        shell_at_home(rig, &format!("echo {step} >> notes/steps; {wait}"));
    }
    say(rig, "Finished.");
}

fn steps_taken(rig: &Rig) -> usize {
    fs::read_to_string(rig.world.path(format!("{NOTES}/steps"))).map_or(0, |steps| steps.lines().count())
}

fn notices(window: &Window<'_>, kind: &str) -> usize {
    let timeline = window.call("messages/list", json!({}));
    items(&timeline["messages"]).iter().filter(|message| message["author"]["notice"]["type"] == kind).count()
}

#[track_caller]
fn wait_for_the_stop(window: &Window<'_>) {
    window.wait_for("messages", |message| message["author"]["notice"]["failure"]["category"] == "budget");
}

fn the_computers_budget_stops_a_turn_midway_until_the_agent_gets_more(rig: &Rig) {
    let team = up_with(rig, &[("KING_AI_TOKEN_BUDGET", "5")]);
    let window = Window::open(&team, "talk", json!({}));
    script_long_work(rig);
    window.send("Work all night");

    wait_for_the_stop(&window);
    assert!((2..=LAST_BEFORE_STOP).contains(&steps_taken(rig)), "{} steps", steps_taken(rig));
    assert_eq!((notices(&window, "budget_low"), notices(&window, "failed")), (1, 1));
    let usage = king_ai(&team, &["usage"]);
    assert!(
        usage.stdout.contains(" of 5, stopped until midnight UTC or a raise (KING_AI_TOKEN_BUDGET on "),
        "{usage}"
    );

    rig.world.write(format!("{NOTES}/go"), "");
    set_budget(&team, "dev", 1000);
    window.message("Finished.");
    assert_eq!((notices(&window, "budget_low"), notices(&window, "failed")), (1, 1));
    let report = json_of(&team, &["usage", "--agent", "dev", "--days", "2"]);
    let [budget] = items(&report["budgets"]) else { panic!("{report}") };
    assert_eq!((&budget["state"], &budget["limit"]), (&json!("ample"), &json!(1000)));
}

#[test]
fn a_budget_also_stops_a_subagent() {
    with_cli(&ClaudeCode, |rig| {
        let team = up_with(rig, &[("KING_AI_TOKEN_BUDGET", "6")]);
        let window = Window::open(&team, "talk", json!({}));
        let arguments =
            json!({ "description": "Long work", "prompt": "Go on.", "subagent_type": "general-purpose" });
        rig.model.will(Reply::UseTool { name: "Agent", arguments });
        script_long_work(rig);
        window.send("Delegate it");

        window.wait_for("runs", |run| run["ended_at"].is_string());
        assert!((1..=LAST_BEFORE_STOP).contains(&steps_taken(rig)), "{} steps", steps_taken(rig));
        wait_for_the_stop(&window);
    });
}

#[test]
fn nothing_starts_for_an_agent_without_tokens_and_nothing_is_lost() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        set_budget(&team, "dev", 2);
        say(rig, "The last word.");
        assert_eq!(team.chat(&["Use it up"]).stdout, "The last word.\n");
        set_budget(&team, "reviewer", 0);

        let crew = json!({ "agents": ["dev", "reviewer"], "isolation": "in_place" });
        let windows = [("tasks", json!({})), ("agenda", json!({})), ("triage", crew)]
            .map(|(id, settings)| Window::open(&team, id, settings));
        let [tasks, _, triage] = &windows;
        let sent = sent_during(rig, || {
            let chat = team.chat(&["A held message"]);
            assert!(chat.stderr.contains("It has used its 2 tokens for today."), "{chat}");
            tasks.call(
                "tasks/create",
                json!({ "task": { "id": "held", "title": "A held task", "owner": "dev" } }),
            );
            json_of(&team, &["schedule", "add", "--at", "5s", "--conversation", "agenda", "A held item"]);
            triage.send("A held question");
            windows.iter().for_each(wait_for_the_stop);
        });
        assert_eq!(sent, "[]");

        set_budget(&team, "dev", 1000);
        for held in ["A held message", "A held task", "A held item", "A held question"] {
            assert!(eventually(|| rig.model.received(held)), "{held} was lost");
        }
    });
}

#[test]
fn a_budget_holds_while_the_server_is_away() {
    with_cli(&ClaudeCode, |rig| {
        let server = start_bare(&rig.world, "server");
        let offer = server.call("computers/offer", &json!({}));
        let pair = ["agent", "computer", "--pair", offer["locator"].as_str().unwrap()];
        let daemon = Running::start(rig.command(KING_AI).args(pair));
        assert!(eventually(|| server.call("overview", &json!({}))["computers"][0]["online"] == true));
        set_budget(&server, "dev", 7);
        shell_at_home(rig, "touch notes/begun; until [ -e notes/go ]; do sleep 0.1; done");
        script_long_work(rig);
        Window::open(&server, "talk", json!({})).send("Work all night");
        assert!(eventually(|| rig.world.path(format!("{NOTES}/begun")).exists()));

        let old_url = server.url.clone();
        drop(server);
        rig.world.write(format!("{NOTES}/go"), "");
        let is_result = |entry: fs::DirEntry| entry.path().extension().is_some_and(|end| end == "json");
        let outbox = rig.world.path("~/.king-ai/outbox");
        assert!(eventually(|| fs::read_dir(&outbox).is_ok_and(|files| files.flatten().any(is_result))));
        assert!((2..=LAST_BEFORE_STOP).contains(&steps_taken(rig)), "{} steps", steps_taken(rig));
        drop(daemon);

        let server = start_bare(&rig.world, "server");
        let pairing = "~/.king-ai/computer.json";
        rig.world.write(pairing, rig.world.read(pairing).replace(&old_url, &server.url));
        let _daemon = Running::start(rig.command(KING_AI).args(["agent", "computer"]));
        wait_for_the_stop(&Window { team: &server, id: "talk" });
        assert_eq!(json_of(&server, &["usage"])["budgets"][0]["state"], "exhausted");
    });
}

fn an_agenda_item_runs_in_the_default_session(rig: &Rig) {
    let team = up(rig);
    let window = Window::open(&team, "talk", json!({ "title": "Shop" }));
    let answered = |reply: &str, ask: &dyn Fn()| {
        say(rig, reply);
        sent_during(rig, || {
            ask();
            window.message(reply);
        })
    };
    let schedule =
        |prompt| drop(json_of(&team, &["schedule", "add", "--at", "5s", "--conversation", "shop", prompt]));

    answered("Noted.", &|| window.send("The password hint is kingfisher"));
    let first = answered("It is green.", &|| schedule("Check the build"));
    assert!(first.contains("Check the build") && !first.contains("kingfisher"));

    let talk = answered("Still here.", &|| window.send("Are you there?"));
    assert!(talk.contains("kingfisher") && !talk.contains("Check the build"));

    let second = answered("They pass.", &|| schedule("Check the tests"));
    assert!(second.contains("Check the build") && !second.contains("Are you there?"));
}

#[test]
fn schedules_are_added_listed_and_removed_from_a_terminal() {
    isolated(|| {
        let world = World::new();
        let team = start_bare(&world, "server");
        let add = |arguments: &[&str]| king_ai(&team, &[&["schedule", "add"], arguments].concat());
        let list = || king_ai(&team, &["schedule", "list"]).stdout;
        assert!(list().starts_with("Nothing is scheduled."));
        assert!(king_ai(&team, &["usage"]).stdout.starts_with("No tokens were used since "));

        add(&["--at", "2999-01-05 09:00", "--tz", "Europe/Berlin", "Renew\nthe \u{1b}[2Jlease"])
            .assert_success();
        add(&["--cron", "30 9 * * 1", "--time-zone", "Asia/Shanghai", "--agent", "Reviewer", "看看"])
            .assert_success();
        let listed = list();
        let (weekly, once) = listed.split_once("\n\n").unwrap();
        assert!(
            weekly.contains("due Mon ")
                && weekly.contains(" 09:30 Asia/Shanghai, but will not run while no computer")
                && weekly.contains("\n  @reviewer in "),
            "{listed}"
        );
        assert!(once.contains("once, due Sat 2999-01-05 09:00 Europe/Berlin"), "{listed}");
        assert!(
            once.ends_with(&format!("Renew the \\u001b[2Jlease\n  works in {}\n", world.project().display())),
            "{listed}"
        );

        for (arguments, code, cause) in [
            (&["Soon"][..], 64, "--at"),
            (&["--at", "1h", "--cron", "* * * * *", "Both"], 64, "cannot be used with"),
            (&["--at", "2001-01-01 09:00", "Late"], 1, "has passed"),
            (&["--at", "1h", " "], 1, "the prompt is empty"),
            (&["--cron", "9 * *", "--tz", "UTC", "Short"], 1, "five fields"),
            (&["--cron", "0 9 * * *", "--tz", "Mars", "Far"], 1, "`Mars` is not a known time zone"),
            (&["--at", "1h", "--agent", "nobody", "Who"], 1, "no agent `nobody`"),
        ] {
            let refused = add(arguments);
            assert!(refused.status.and_then(|status| status.code()) == Some(code), "{refused}");
            assert!(refused.stderr.contains(cause), "{refused}");
        }

        let (id, _) = weekly.split_once(' ').unwrap();
        king_ai(&team, &["schedule", "remove", id]).assert_success();
        assert!(king_ai(&team, &["schedule", "remove", id]).stderr.contains("there is no schedule"));
        assert_eq!(items(&json_of(&team, &["schedule", "list"])).len(), 1);
    });
}
