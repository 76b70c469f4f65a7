//! What the team adds to an engine, and what it costs while nothing happens.

use std::io::{BufRead as _, BufReader, Write as _};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context as _, Result, ensure};
use kingsentry_testkit::World;
use kingsentry_testkit::real::{ClaudeCode, Rig, Team};
use serde_json::{Value, json};

use super::jobs;
use super::report::{Report, Samples};

const WARM_UP: usize = 3;
const TURNS: usize = 40;
/// Longer than any of the daemon's timers.
const IDLE: Duration = Duration::from_secs(30);
const MESSAGES: usize = 100_000;
const SENDERS: usize = 4;
const OPENINGS: usize = 20;

const ADDED_MILLISECONDS: f64 = 15.0;
const IDLE_MEGABYTES: f64 = 60.0;
const OPENING_MILLISECONDS: f64 = 300.0;

pub(super) fn run(king_ai: &Path, report: &mut Report) -> Result<()> {
    println!("\nThe team, on Claude Code and the scripted model");
    let world = World::new();
    let bare = Team::start(world.command(king_ai), &["up"], &world.outside().join("log"));
    warm_turns_then_idle(king_ai, report)?;
    jobs::run(king_ai, report)?;

    let megabytes = resident_megabytes(&bare)?;
    println!("{:44}{megabytes:9.1} MB", "idle, without engines");
    report.require(megabytes < IDLE_MEGABYTES, format!("team: idle under {IDLE_MEGABYTES} MB"));
    long_conversation(&bare, report)
}

/// The two take their turns in alternation, so that the machine's load falls on both alike.
fn warm_turns_then_idle(king_ai: &Path, report: &mut Report) -> Result<()> {
    let rig = Rig::new(&ClaudeCode);
    let team = Team::start(rig.command(king_ai), &["up"], &rig.world.outside().join("log"));
    let mut engine = rig.cli_command();
    engine.args([
        "-p",
        "--input-format=stream-json",
        "--output-format=stream-json",
        "--verbose",
        "--include-partial-messages",
    ]);
    let mut engine = engine.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = engine.stdin.take().zip(engine.stdout.take()).context("no pipes")?;
    let mut lines = BufReader::new(output).lines().map_while(Result::ok);

    let (mut direct, mut through_team) = (Samples::default(), Samples::default());
    for turn in 0..WARM_UP + TURNS {
        direct.times.push(timed(|| {
            writeln!(
                input,
                "{}",
                json!({ "type": "user", "message": { "role": "user", "content": "Hello" } })
            )?;
            lines.find(|line| line.contains(r#""type":"result""#)).map(drop).context("the engine ended")
        })?);
        through_team.times.push(timed(|| chat(&team, turn))?);
    }
    drop(input);
    engine.wait()?;
    for (name, samples) in
        [("warm turn, engine alone", &mut direct), ("warm turn, through king-ai", &mut through_team)]
    {
        samples.times.drain(..WARM_UP);
        println!("{name:44}{:9.1} ms", samples.percentile(50));
    }
    let added = through_team.percentile(50) - direct.percentile(50);
    println!("{:44}{added:9.1} ms", "added");
    report.require(
        added <= ADDED_MILLISECONDS,
        format!("team: at most {ADDED_MILLISECONDS} ms added to a warm turn"),
    );

    let before = rig.model.requests().len();
    thread::sleep(IDLE);
    let calls = rig.model.requests().len() - before;
    println!("{:44}{calls:9}", format!("model calls in {IDLE:?} of idling"));
    report.require(calls == 0, "team: no model call while idle".into());
    team.stop();
    Ok(())
}

/// From sending a message until its reply is stored and the turn is over.
fn chat(team: &Team, turn: usize) -> Result<()> {
    let sent =
        team.call("chat", &json!({ "id": format!("turn-{turn}"), "text": "Hello", "interactive": false }));
    let mut cursor = field(&sent, "/cursor")?;
    let (conversation, message) = (field(&sent, "/message/conversation")?, field(&sent, "/message/number")?);
    loop {
        let progress = team.call(
            "chat/follow",
            &json!({ "conversation": conversation, "message": message, "cursor": cursor }),
        );
        if let Ok(end) = field(&progress, "/end/type") {
            ensure!(end == "completed", "the turn did not complete: {progress}");
            return Ok(());
        }
        cursor = field(&progress, "/cursor")?;
    }
}

/// Makes the conversation `long`, whose agent never answers.
pub(super) fn fill_conversation(team: &Team, messages: usize) {
    let resting = json!({ "id": "resting", "name": "Resting", "role": "builder", "disabled": true });
    team.call("agents/save", &json!({ "agent": resting }));
    team.call("conversations/create", &json!({ "id": "long", "agents": ["resting"] }));
    let send = |number| {
        let text = format!("Message {number}: the build is green again, and the review can go ahead.");
        team.call(
            "messages/send",
            &json!({ "id": format!("m{number}"), "conversation": "long", "text": text }),
        );
    };
    thread::scope(|scope| {
        for first in 0..SENDERS {
            scope.spawn(move || (first..messages).step_by(SENDERS).for_each(send));
        }
    });
}

fn long_conversation(team: &Team, report: &mut Report) -> Result<()> {
    fill_conversation(team, MESSAGES);
    let open = || {
        team.call("overview", &json!({}));
        let timeline = team.call("messages/list", &json!({ "conversation": "long" }));
        ensure!(field(&timeline, "/messages/49/number")? == MESSAGES, "the conversation's end is missing");
        Ok(())
    };
    let times = (0..OPENINGS).map(|_| timed(open)).collect::<Result<_>>()?;
    let slowest = Samples { times, ..Samples::default() }.percentile(100);
    println!("{:44}{slowest:9.1} ms", format!("opening {MESSAGES} messages, slowest of {OPENINGS}"));
    report.require(
        slowest < OPENING_MILLISECONDS,
        format!("team: a long conversation opens in under {OPENING_MILLISECONDS} ms"),
    );
    Ok(())
}

fn resident_megabytes(team: &Team) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", team.process_id()))?;
    let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    Ok(size.context("no resident size")?.trim().parse::<f64>()? * 1024.0 / 1e6)
}

fn field(value: &Value, pointer: &str) -> Result<Value> {
    value.pointer(pointer).cloned().with_context(|| format!("no {pointer} in the server's answer"))
}

pub(super) fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|()| start.elapsed())
}
