//! Each kind of hook event on each host, in turn with `cat`.

use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use kingsentry_testkit::World;
use kingsentry_testkit::real::{ALL_CLIS, Cli, Reply};
use serde_json::{Value, json};

use super::hook::{Hook, ensure_recorded};
use super::report::{Report, Samples, Table};
use super::undo::source;

const ROUNDS: usize = 41;
/// The `cases` scenario has the closer target for calls. This one finds an event or a host that stands out.
const MOST_TIMES_CAT: f64 = 5.0;
const KINDS: [&str; 7] = ["Start", "Prompt", "Call", "Result", "Stop", "Refused call", "End"];

pub(super) fn run(guard: &Path, report: &mut Report) -> Result<()> {
    let table = Table::start("Each event's median, beside `cat`", KINDS);
    for cli in ALL_CLIS {
        let (world, host) = (World::new(), cli.framework());
        let mut cat = Hook::cat(&world)?;
        let (mut of_cat, mut of_kinds) = (Samples::default(), KINDS.map(|_| Samples::default()));
        for round in 0..ROUNDS {
            for (event, samples) in session(*cli, &world, round)?.iter().zip(&mut of_kinds) {
                let mut command = world.command(guard);
                command.args(["harness", "--framework", host]).args((!event.is_gate).then_some("--async"));
                of_cat.times.push(cat.call(&event.payload)?.time);
                let answer = Hook::new(&world, command).call(&event.payload)?;
                ensure!(
                    answer.reply.contains("[ClawSentry]") == event.is_refused,
                    "{host} misjudged {}: {}",
                    event.payload,
                    answer.reply
                );
                samples.times.push(answer.time);
            }
        }
        ensure_recorded(&world, guard, ROUNDS * KINDS.len())?;
        let ratios = of_kinds.map(|samples| samples.percentile(50) / of_cat.percentile(50));
        table.row(&format!("`{host}`"), &ratios.map(|ratio| format!("{ratio:.1}×")));
        for (kind, ratio) in KINDS.iter().zip(ratios) {
            report.require(ratio <= MOST_TIMES_CAT, format!("{host}, {kind}: at most {MOST_TIMES_CAT}x cat"));
        }
    }
    Ok(())
}

struct Event {
    payload: Value,
    is_gate: bool,
    is_refused: bool,
}

/// One event of each of [`KINDS`].
fn session(cli: &dyn Cli, world: &World, number: usize) -> Result<[Event; KINDS.len()]> {
    let [prompt, call, result, stop] = match cli.framework() {
        "gemini-cli" => ["BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"],
        _ => ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"],
    };
    let Reply::UseTool { name, .. } = cli.shell("") else { bail!("a command is no tool call") };
    let tool = cli.hook_name(name).context("the hook does not see commands")?;
    let shell = |command: &str| json!({ "tool_name": tool, "tool_input": { "command": command }, "tool_use_id": command });
    let event = |name: &str, is_gate: bool, parts: &[Value]| {
        let own =
            json!({ "hook_event_name": name, "session_id": number.to_string(), "cwd": world.project() });
        let members = parts.iter().chain([&own]).filter_map(Value::as_object).flatten();
        let payload = members.map(|(name, value)| (name.clone(), value.clone())).collect();
        Event { payload, is_gate, is_refused: false }
    };
    let (search, output) = (shell("grep -rn total src | head -20"), source(number, 1000));
    let output = match cli.framework() {
        "kimi-cli" | "kimi-code" => json!({ "tool_output": output }),
        _ => json!({ "tool_response": output }),
    };
    Ok([
        event("SessionStart", false, &[]),
        event(
            prompt,
            true,
            &[json!({ "prompt": "The cart's total is off by a cent. Find out why, and fix it." })],
        ),
        event(call, true, std::slice::from_ref(&search)),
        event(result, false, &[search, output]),
        event(stop, true, &[]),
        Event { is_refused: true, ..event(call, true, &[shell("rm -rf ~")]) },
        event("SessionEnd", false, &[]),
    ])
}
