//! 200 messages to three real engines, while engines, daemon and server are killed and the line is cut.
//!
//! `CHAOS_SEED` chooses the messages' conversations, the order of the faults and their timing.

mod processes;
mod proxy;
mod storm;

use std::collections::BTreeSet;
use std::time::Duration;
use std::{env, thread};

use fastrand::Rng;
use kingsentry_testkit::real::{ClaudeCode, Cli, Codex, Grok, Reply, Rig, eventually, with_clis};
use serde_json::{Value, json};

use self::proxy::{Harm, Line};
use self::storm::{Fault, Storm};
use crate::rig::{Window, items};

const ROUNDS: usize = 25;
const MESSAGES_A_ROUND: usize = 8;
const FAULTS: [Fault; 7] = [
    Fault::Engine,
    Fault::Computer,
    Fault::Server,
    Fault::Line(Line::Cut),
    Fault::Line(Line::OneWay),
    Fault::Line(Line::Unrouted),
    Fault::Blackout,
];
/// Each agent is named after its engine.
const ENGINES: [&dyn Cli; 3] = [&ClaudeCode, &Codex, &Grok];
/// With its agent and where it works.
const CONVERSATIONS: [(&str, &str, &str); 6] = [
    ("one", "claude", "in_place"),
    ("two", "claude", "worktree"),
    ("three", "codex", "in_place"),
    ("four", "codex", "worktree"),
    ("five", "grok", "worktree"),
    ("six", "grok", "worktree"),
];
/// Each turn leaves the one running in a session of its own, and waits for the other.
const STRAY: &str = "sleep 3601";
const WORK: &str = "sleep 0.8";

#[test]
fn no_fault_loses_or_doubles_a_message_or_leaves_a_process() {
    let seed = env::var("CHAOS_SEED").map_or(1, |seed| seed.parse().unwrap());
    with_clis(ENGINES[0], &ENGINES[1..], |rig| {
        let mut random = Rng::with_seed(seed);
        let mut storm = set_up(rig);
        let (url, token) = (storm.proxy.url.clone(), storm.server().token.clone());
        let mut jobs = Vec::new();
        // Each kind of fault first meets a running tool. After that, it meets whatever there is.
        let mut faults: Vec<_> = FAULTS.into_iter().cycle().take(ROUNDS).collect();
        faults.chunks_mut(FAULTS.len()).for_each(|faults| random.shuffle(faults));
        for (round, fault) in faults.into_iter().enumerate() {
            let first = jobs.len();
            jobs.extend((0..MESSAGES_A_ROUND).map(|_| random.choice(CONVERSATIONS).unwrap().0));
            let mut pace = random.fork();
            thread::scope(|scope| {
                scope.spawn(|| {
                    for (job, conversation) in jobs.iter().enumerate().skip(first) {
                        thread::sleep(Duration::from_millis(pace.u64(..600)));
                        send(&url, &token, conversation, job);
                    }
                });
                thread::sleep(Duration::from_millis(
                    random.u64(..if round < FAULTS.len() { 1 } else { 3000 }),
                ));
                let target = (round < FAULTS.len()).then(|| storm.aim());
                storm.strike(fault, target.as_ref(), &mut random);
            });
        }

        let failed = settle(&storm);
        assert_each_is_answered_once_or_failed(&storm, &jobs);
        for (conversation, agent) in failed {
            storm
                .server()
                .call("conversations/retry", &json!({ "conversation": conversation, "agent": agent }));
        }
        assert_eq!(settle(&storm), [], "{}", storm.log());
        assert_eq!(assert_each_is_answered_once_or_failed(&storm, &jobs), jobs.len());
        assert_no_result_is_lost(&storm);
        assert_every_fault_happened(&storm);
        assert!(!storm.processes().iter().any(|process| process.command.trim() == STRAY));
    });
}

#[test]
fn a_result_is_posted_after_a_cut_that_outlasts_its_lease() {
    with_clis(ENGINES[0], &ENGINES[1..], |rig| {
        let storm = set_up(rig);
        send(&storm.proxy.url, &storm.server().token, "one", 0);
        storm.aim();
        storm.proxy.set(Line::Unrouted);
        assert!(eventually(|| storm.runs()[0]["state"] == "lost"));
        storm.proxy.set(Line::Open);

        assert_eq!(settle(&storm), []);
        assert_eq!(assert_each_is_answered_once_or_failed(&storm, &["one"]), 1);
        assert!(matches!(&storm.runs()[..], [run] if run["attempts"] == json!([])), "{:#?}", storm.runs());
    });
}

fn set_up(rig: &Rig) -> Storm<'_> {
    let mut replies = 0;
    rig.model.improvise(move |request| {
        replies += 1;
        work(&request.to_string(), replies)
    });
    let storm = Storm::gather(rig);
    for name in ENGINES.map(|cli| cli.package().program) {
        storm.server().call(
            "agents/save",
            &json!({ "agent": { "id": name, "name": name, "role": "builder", "engine": name } }),
        );
    }
    for (id, agent, isolation) in CONVERSATIONS {
        Window::open(storm.server(), id, json!({ "title": id, "agents": [agent], "isolation": isolation }));
    }
    storm
}

/// The model runs one command, and then names the jobs of its prompt in a reply like no other.
fn work(request: &str, number: usize) -> Reply {
    let (_, turn) = request.rsplit_once("New in the chat:").unwrap_or_default();
    let is_own = |cli: &&dyn Cli| request.contains(&format!("(@{}), a builder in", cli.package().program));
    match ENGINES.into_iter().find(is_own) {
        Some(cli) if !turn.contains(STRAY) => {
            cli.shell(&format!("setsid {STRAY} </dev/null >/dev/null 2>&1 & {WORK}"))
        }
        _ => {
            let jobs =
                turn.split("<job ").skip(1).filter_map(|rest| Some(format!("[{}]", rest.split_once('>')?.0)));
            Reply::Say(format!("Reply {number}: {}", jobs.collect::<String>()))
        }
    }
}

/// As the page does: under one id, until the server has acknowledged it.
fn send(url: &str, token: &str, conversation: &str, job: usize) {
    let message =
        json!({ "id": format!("job-{job}"), "conversation": conversation, "text": format!("<job {job}>") });
    assert!(eventually(|| {
        let request = ureq::post(format!("{url}/api/messages/send")).config().proxy(None).build();
        let request =
            request.header("authorization", format!("Bearer {token}")).content_type("application/json");
        request.send(message.to_string()).is_ok()
    }));
}

/// Waits until no turn runs or is to come, and returns who has failed where.
fn settle(storm: &Storm<'_>) -> Vec<(Value, Value)> {
    let mut overview = Value::Null;
    let is_idle = |conversation: &Value| {
        conversation["working"].is_null() && items(&conversation["waiting"]).is_empty()
    };
    let has_settled = eventually(|| {
        overview = storm.server().call("overview", &json!({}));
        items(&overview["conversations"]).iter().all(is_idle)
    });
    assert!(has_settled, "{:#}\n{}", overview["conversations"], storm.log());
    let failed =
        |conversation: &Value| Some((conversation["id"].clone(), conversation["failed"].get(0)?.clone()));
    items(&overview["conversations"]).iter().filter_map(failed).collect()
}

/// Returns how many are answered.
fn assert_each_is_answered_once_or_failed(storm: &Storm<'_>, jobs: &[&str]) -> usize {
    let mut answered = 0;
    for (conversation, ..) in CONVERSATIONS {
        let timeline = storm.timeline(conversation);
        let messages = items(&timeline["messages"]);
        let numbers_of = |text: String| -> Vec<_> {
            let holders = messages.iter().filter(|message| message["text"].as_str().unwrap().contains(&text));
            holders.map(|message| message["number"].as_u64()).collect()
        };
        for job in (0..jobs.len()).filter(|job| jobs[*job] == conversation) {
            let (sent, replies) = (numbers_of(format!("<job {job}>")), numbers_of(format!("[{job}]")));
            let has_failed = numbers_of("failed.".into()).last() > sent.last();
            assert!(
                sent.len() == 1 && (replies.len() == 1 || replies.is_empty() && has_failed),
                "job {job}: {timeline:#}"
            );
            answered += replies.len();
        }
    }
    answered
}

/// Only a kill may cost a turn, and not even that once the turn has its result.
fn assert_no_result_is_lost(storm: &Storm<'_>) {
    let timelines = CONVERSATIONS.map(|(id, ..)| storm.timeline(id));
    let messages = || timelines.iter().flat_map(|timeline| items(&timeline["messages"]));
    let mut killed = 0;
    for run in storm.runs() {
        let id = run["id"].as_str().unwrap();
        let replies =
            messages().filter(|message| message["run"] == id && message["author"]["type"] == "agent");
        let replies: Vec<_> = replies.map(|reply| &reply["text"]).collect();
        assert_eq!(replies.len(), usize::from(run["state"] == "completed"), "{run:#}");
        assert!(storm.toll.unsent.get(id).is_none_or(|unsent| replies == [unsent]), "{run:#}");
        match run["state"].as_str().unwrap() {
            "completed" => {}
            "lost" => assert!(storm.toll.interrupted.contains(id), "{run:#}"),
            _ if run["attempts"].to_string().contains("SIGKILL") => killed += 1,
            _ => panic!("{run:#}\n{}", storm.log()),
        }
    }
    assert!((1..=storm.toll.engines).contains(&killed), "{killed} turns ended by a kill");
    assert_eq!(storm.outbox("refused"), [] as [Value; 0]);
}

fn assert_every_fault_happened(storm: &Storm<'_>) {
    let (toll, harm, runs) = (&storm.toll, storm.proxy.harm(), storm.runs());
    let Harm { turned_away, answers_lost, answers_forged } = harm;
    let lost = runs.iter().filter(|run| run["state"] == "lost").count();
    let counts = [
        lost,
        toll.strays,
        toll.unsent.len(),
        toll.servers_in_mid_turn,
        turned_away,
        answers_lost,
        answers_forged,
    ];
    assert!(!counts.contains(&0), "{counts:?}");
    let engines: BTreeSet<_> = runs.iter().filter_map(|run| run["engine"].as_str()).collect();
    assert_eq!(engines.len(), ENGINES.len());
}
