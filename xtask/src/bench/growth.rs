//! Large inputs at two sizes: four times the input may take about four times the time and memory.

use std::path::Path;

use anyhow::Result;
use kingsentry_testkit::{Call, World};
use serde_json::{Value, json};

use super::hook::Hook;
use super::report::{Report, Samples};

const ROUNDS: usize = 3;
const GROWTH: usize = 4;
/// Linear growth would be 4 and quadratic growth 16.
const MOST_GROWTH: f64 = 7.0;
const MOST_MEGABYTES: f64 = 200.0;

enum Input {
    /// A script of lines in which `#` stands for the line's number.
    Script(&'static str),
    /// An interpreter, and lines as for a script.
    Program(&'static str, &'static str),
    /// The arguments of a tool that the CLI does not define.
    Arguments(fn(usize) -> Value),
    /// What a command printed.
    Output(&'static str),
}

/// Each input with its larger size, which is close to a documented limit. All of them are harmless.
const INPUTS: [(&str, usize, Input); 16] = [
    ("conditions", 7_000, Input::Script("if test -n \"$(date)\"; then v#=a; fi")),
    ("and-lists", 14_000, Input::Script("date && v#=a")),
    ("variables in subshells", 10_000, Input::Script("v#=a; (w=#)")),
    ("exports", 14_000, Input::Script("export V#=a; date")),
    ("functions", 10_000, Input::Script("f#() { :; }")),
    ("traps", 14_000, Input::Script("trap ': #' EXIT")),
    ("new files", 30_000, Input::Script("touch new-#")),
    ("new folders", 14_000, Input::Script("mkdir -p new/#; echo # > new/#/a")),
    ("appends", 30_000, Input::Script("echo line # >> new.txt")),
    ("Python", 20_000, Input::Program("python3", "v# = max(#, len('a'))")),
    ("TypeScript", 16_000, Input::Program("tsx", "const v#: number = Math.max(#, 1);")),
    ("a long argument", 10 << 20, Input::Arguments(|size| json!({ "body": "a ".repeat(size / 2) }))),
    ("many arguments", 190_000, Input::Arguments(|size| json!({ "rows": vec![0; size] }))),
    ("many objects", 80_000, Input::Arguments(|size| json!({ "rows": vec![json!({ "id": 1 }); size] }))),
    ("plain output", 1 << 20, Input::Output("a b c d. ")),
    ("coloured output", 500_000, Input::Output("\x1b[32mok\x1b[0m token ")),
];

impl Input {
    fn payload(&self, size: usize, world: &World) -> Value {
        let lines =
            |line: &str| (0..size).map(|n| line.replace('#', &n.to_string()) + "\n").collect::<String>();
        let command = match self {
            Self::Script(line) => lines(line),
            Self::Program(interpreter, line) => format!("{interpreter} - <<'END'\n{}END", lines(line)),
            Self::Arguments(_) | Self::Output(_) => "date".to_owned(),
        };
        let changes = match self {
            Self::Script(_) | Self::Program(..) => Vec::new(),
            Self::Arguments(make) => {
                vec![("tool_name", "mcp__notes__add".into()), ("tool_input", make(size))]
            }
            Self::Output(piece) => {
                vec![("hook_event_name", "PostToolUse".into()), ("tool_output", piece.repeat(size).into())]
            }
        };
        let mut payload = Call::shell(&command).kimi_payload(world, "growth");
        if let Some(members) = payload.as_object_mut() {
            members.extend(changes.into_iter().map(|(name, value)| (name.to_owned(), value)));
        }
        payload
    }
}

pub(super) fn run(guard: &Path, report: &mut Report) -> Result<()> {
    let world = World::new();
    let mut gate = Hook::gate(&world, guard);

    println!("\nLarge inputs, and their growth from a quarter of the size");
    println!("{:26}{:>10}{:>12}{:>9}{:>12}{:>9}", "", "size", "fastest", "growth", "memory", "growth");
    for (name, size, input) in &INPUTS {
        let mut measure = |size| -> Result<(f64, f64)> {
            let (payload, mut samples) = (input.payload(size, &world), Samples::default());
            let mut is_allowed = true;
            for _ in 0..ROUNDS {
                let answer = gate.call(&payload)?;
                samples.times.push(answer.time);
                is_allowed &= answer.reply.is_empty();
            }
            report.require(is_allowed, format!("{name}: allowed at a size of {size}"));
            Ok((samples.percentile(0), f64::from(gate.peak_memory(&payload)?) / 1e6))
        };
        let ((small_time, small_memory), (time, memory)) = (measure(size / GROWTH)?, measure(*size)?);
        let growth = (time / small_time, memory / small_memory);
        println!("{name:26}{size:10}{time:9.0} ms{:8.1}x{memory:9.1} MB{:8.1}x", growth.0, growth.1);
        report
            .require(growth.0.max(growth.1) <= MOST_GROWTH, format!("{name}: at most {MOST_GROWTH}x growth"));
        report.require(memory < MOST_MEGABYTES, format!("{name}: under {MOST_MEGABYTES} MB"));
    }
    Ok(())
}
