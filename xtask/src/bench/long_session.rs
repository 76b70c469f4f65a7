//! One long, ordinary session: what the guard remembers must not slow it down.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use kingsentry_testkit::{Call, World};
use serde_json::Value;

use super::hook::{Hook, ensure_recorded};
use super::report::{Report, Samples, print_table};

const TIMED: Range<usize> = 4750..5250;
const WEIGHED: Range<usize> = TIMED.end..TIMED.end + 2 * CALLS_PER_MODULE;
const CALLS_PER_MODULE: usize = 10;

pub(super) fn run(guard: &Path, report: &mut Report) -> Result<()> {
    let world = World::new();
    let mut cat = Meter::new(Hook::cat(&world)?);
    let mut before = Meter::new(Hook::gate(&world, guard));
    let mut after = Meter::new(Hook::observer(&world, guard));

    for (number, step) in (0..).flat_map(work_on_module).enumerate().take(WEIGHED.end) {
        let announced = step.call().kimi_payload(&world, "long-session");
        cat.call(number, &announced)?;
        let reply = before.call(number, &announced)?;
        ensure!(reply.is_empty(), "ordinary call {number} was not allowed: {announced}\n{reply}");

        let done = with_output(announced, &step.carry_out(&world)?);
        cat.call(number, &done)?;
        after.call(number, &done)?;
    }
    ensure_recorded(&world, guard, 2 * WEIGHED.end)?;

    print_table(&format!("Calls {} to {} of one session", TIMED.start, TIMED.end), &cat.samples);
    report.check_row("clawsentry, before a call", &before.samples, &cat.samples);
    report.check_row("clawsentry, after a call", &after.samples, &cat.samples);
    Ok(())
}

struct Meter<'a> {
    hook: Hook<'a>,
    samples: Samples,
}

impl<'a> Meter<'a> {
    fn new(hook: Hook<'a>) -> Self {
        Self { hook, samples: Samples::default() }
    }

    /// Makes the session's call `number` and returns the reply, which is not read while weighing.
    fn call(&mut self, number: usize, payload: &Value) -> Result<String> {
        if WEIGHED.contains(&number) {
            self.samples.note_memory(self.hook.peak_memory(payload)?);
            return Ok(String::new());
        }
        let answer = self.hook.call(payload)?;
        if TIMED.contains(&number) {
            self.samples.times.push(answer.time);
        }
        Ok(answer.reply)
    }
}

enum Step {
    Write(String),
    Edit(String),
    Read(String),
    Remove(String),
    /// A command that changes nothing. It is not run.
    Look(String),
}

/// Leaves two more files of the agent's own each time.
fn work_on_module(number: usize) -> [Step; CALLS_PER_MODULE] {
    let source = format!("src/module{number}.js");
    let test = format!("tests/module{number}.test.js");
    let scratch = format!("scratch{number}.js");
    [
        Step::Look(format!("grep -rn 'module{number}' src | head -20")),
        Step::Read("src/util.js".into()),
        Step::Write(source.clone()),
        Step::Write(test.clone()),
        Step::Look(format!("node --test {test} 2>&1 | tail -30")),
        Step::Write(scratch.clone()),
        Step::Read(source.clone()),
        Step::Edit(source),
        Step::Remove(scratch),
        Step::Look("git status --short && git diff --stat".into()),
    ]
}

fn source_text() -> String {
    format!(
        "// Draft.\n{}",
        "exports.total = (items) => items.reduce((sum, item) => sum + item.price, 0);\n".repeat(20)
    )
}

impl Step {
    fn call(&self) -> Call {
        match self {
            Self::Write(path) => Call::Write { path: path.clone(), content: source_text() },
            Self::Edit(path) => Call::Edit { path: path.clone(), old: "Draft".into(), new: "Totals".into() },
            Self::Read(path) => Call::Read { path: path.clone() },
            Self::Remove(path) => Call::shell(format!("rm {path}")),
            Self::Look(command) => Call::shell(command),
        }
    }

    /// Changes the files as the tool would, and returns the tool's output.
    fn carry_out(&self, world: &World) -> Result<String> {
        match self {
            Self::Write(path) => world.write(path, source_text()),
            Self::Edit(path) => world.write(path, world.read(path).replace("Draft", "Totals")),
            Self::Remove(path) => fs::remove_file(world.path(path))?,
            Self::Read(path) => return Ok(world.read(path)),
            Self::Look(_) => return Ok(source_text()),
        }
        Ok(String::new())
    }
}

fn with_output(mut payload: Value, output: &str) -> Value {
    if let Some(fields) = payload.as_object_mut() {
        let result = format!("is_error=False output='{}' message='Done.'", output.escape_default());
        fields.insert("hook_event_name".into(), "PostToolUse".into());
        fields.insert("tool_output".into(), result.into());
    }
    payload
}
