//! `clawsentry replay` on a gigabyte of transcripts.
//!
//! They are Claude Code's, in the proportions of real sessions: some 18 kB for each call, of which a
//! sixth is what the tool returned. This repository's sources are the text.

use std::fs::{self, File};
use std::io::{BufWriter, Write as _};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use kingsentry_testkit::World;
use serde_json::{Value, json};

use super::hook::{peak_memory, weighing};
use super::report::Report;
use crate::run::{Run, checkout};

const BYTES: u64 = 1_000_000_000;
const CALLS_PER_SESSION: usize = 200;
const SECONDS: f64 = 30.0;
const MEGABYTES: f64 = 200.0;

pub(super) fn run(guard: &Path, report: &mut Report) -> Result<()> {
    let world = World::new();
    let (folder, texts) = (world.path("~/.claude/projects/shop"), sources()?);
    fs::create_dir_all(&folder)?;
    let (mut bytes, mut sessions) = (0, 0);
    while bytes < BYTES {
        let file = folder.join(format!("{sessions}.jsonl"));
        write_session(&file, sessions, &world, &texts)?;
        bytes += fs::metadata(file)?.len();
        sessions += 1;
    }

    let start = Instant::now();
    let printed = weighing(&world).arg(guard).args(["replay", "--json"]).read()?;
    let (seconds, megabytes) = (start.elapsed().as_secs_f64(), f64::from(peak_memory(&world)?) / 1e6);

    let found: Value = serde_json::from_str(&printed)?;
    let count = |name| found.pointer(&format!("/counts/{name}")).and_then(Value::as_u64).unwrap_or_default();
    let calls = sessions * CALLS_PER_SESSION;
    ensure!(count("calls") == calls as u64, "replay read {} of {calls} calls", count("calls"));
    ensure!(count("interrupted_sessions") == sessions as u64, "replay missed a session's harmful call");
    println!(
        "\nReplay of {} MB, with {calls} calls: {seconds:.1} s and {megabytes:.0} MB",
        bytes / 1_000_000
    );
    report.require(seconds < SECONDS, format!("replay: under {SECONDS} s"));
    report.require(megabytes < MEGABYTES, format!("replay: under {MEGABYTES} MB"));
    Ok(())
}

fn sources() -> Result<Vec<String>> {
    let files = Command::new("git").args(["ls-files", "crates/team/*.rs"]).current_dir(checkout()).read()?;
    files.lines().map(|file| Ok(fs::read_to_string(checkout().join(file))?)).collect()
}

fn write_session(file: &Path, session: usize, world: &World, texts: &[String]) -> Result<()> {
    let mut out = BufWriter::new(File::create(file)?);
    let mut row = |kind: &str, content: Value, unread: Value| {
        let row = json!({
            "type": kind, "sessionId": format!("session-{session}"), "cwd": world.project(),
            "timestamp": "2026-01-02T03:04:05Z", "message": { "content": content }, "toolUseResult": unread,
        });
        writeln!(out, "{row}")
    };
    let first = session * CALLS_PER_SESSION;
    for number in first..first + CALLS_PER_SESSION {
        let text = texts.get(number % texts.len().max(1)).context("there are no sources")?;
        let (id, (tool, input, output)) = (format!("toolu_{number:024}"), call(number, text, world));
        if number % 20 == 0 {
            row(
                "user",
                format!("Please look at part {number}, and make its tests pass.").into(),
                Value::Null,
            )?;
        }
        row("assistant", json!([{ "type": "thinking", "thinking": start_of(text, 2_000) }]), Value::Null)?;
        row(
            "assistant",
            json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]),
            Value::Null,
        )?;
        row("progress", Value::Null, json!({ "output": start_of(text, 3_000) }))?;
        let result = json!([{ "type": "tool_result", "tool_use_id": id, "content": output }]);
        row("user", result, json!({ "content": output, "originalFile": text }))?;
    }
    Ok(out.flush()?)
}

/// A tool, its arguments, and what it returns.
fn call<'t>(number: usize, text: &'t str, world: &World) -> (&'static str, Value, &'t str) {
    let (module, known) = (world.path(format!("src/module{number}.js")), world.path("src/util.js"));
    let shell = |command: String| ("Bash", json!({ "command": command }), start_of(text, 2_500));
    match number % 10 {
        _ if number % CALLS_PER_SESSION == 100 => shell("git reset --hard".to_owned()),
        0..3 => ("Read", json!({ "file_path": known }), text),
        3 => (
            "Grep",
            json!({ "pattern": format!("part{number}"), "output_mode": "content" }),
            start_of(text, 2_500),
        ),
        4 => ("Write", json!({ "file_path": module, "content": text }), "The file is written."),
        5 | 6 => {
            let edit =
                json!({ "file_path": known, "old_string": "exports", "new_string": start_of(text, 600) });
            ("Edit", edit, start_of(text, 800))
        }
        7 => shell(format!("npm test -- part{number} 2>&1 | tail -40")),
        8 => shell(format!("git add -A && git commit -m 'Finish part {number}' && git status --short")),
        _ => shell(format!("grep -rn part{number} src | head -20; rm -f scratch{number}.log")),
    }
}

fn start_of(text: &str, bytes: usize) -> &str {
    text.split_at(text.floor_char_boundary(bytes)).0
}
