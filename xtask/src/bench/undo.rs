//! What checkpoints cost in time and space, beside `git status` and a shadow git repository.

use std::fmt::Write as _;
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use kingsentry_testkit::{Call, World};
use serde_json::{Value, json};

use super::hook::Hook;
use super::report::{Report, Samples};
use crate::run::Run as _;

const SIZES: [usize; 2] = [5000, 100_000];
const FILES_PER_FOLDER: usize = 20;
const EDITED: usize = 10;
const ROUNDS: usize = 21;
const OVER_STATUS: f64 = 1.2;
/// Leaves room for noise, since a cost that grew with the repository would be twenty times as high.
const EDIT_GROWTH: f64 = 1.5;
/// The same for a call that should cost nothing more.
const READ_GROWTH: f64 = 1.15;

const CALLS: usize = 1000;
const UNSAVED_SOURCES: usize = 200;
const SOURCE_BYTES: usize = 15_000;
const DATABASE_BYTES: usize = 2_000_000;
const MEGABYTES: u64 = 20;

const READ: &str = "cat README.md";
pub(super) const UNREAD: &str = "codegen --all";

/// Sends calls and their results, as a coding CLI does.
pub(super) struct Session<'a> {
    world: &'a World,
    gate: Hook<'a>,
    observer: Hook<'a>,
}

pub(super) fn run(guard: &Path, report: &mut Report) -> Result<()> {
    let mut edits = Vec::new();
    for files in SIZES {
        edits.push(time_checkpoints(guard, files, report)?);
    }
    let grows = edits.last().zip(edits.first()).is_none_or(|(large, small)| *large > small * EDIT_GROWTH);
    report.require(!grows, "a checkpoint before an edit does not grow with the repository".to_owned());
    measure_store(guard, report)
}

/// Returns the milliseconds of the hook before an edit.
fn time_checkpoints(guard: &Path, files: usize, report: &mut Report) -> Result<f64> {
    let world = World::new();
    let module = |file: usize| format!("modules/{}/part-{file}.js", file / FILES_PER_FOLDER);
    (0..files).for_each(|file| world.write(module(file), source(file, 2000)));
    // Git reads a file again on every look if it is no older than the index, as is rare in real work.
    thread::sleep(Duration::from_secs(1));
    world.git(&["add", "modules"]);
    world.git(&["-c", "gc.auto=0", "commit", "--quiet", "--message", "modules"]);
    world.git(&["gc", "--quiet"]);
    (0..EDITED).for_each(|file| world.write(module(file), source(files + file, 2000)));

    let mut session = Session::new(&world, guard);
    let mut unguarded = world.command(guard);
    unguarded.args(["harness", "--framework", "kimi-cli"]).env("CS_HOME", world.path("~/without"));
    world.write("~/without/policy.toml", "undo.enabled = false\n");
    world.write("~/.clawsentry/policy.toml", "undo.enabled = true\n");
    let mut unguarded = Hook::new(&world, unguarded);
    let shadow = |arguments: &[&str]| {
        let mut git = world.command("git");
        timed(git.arg("--git-dir").arg(world.path("~/shadow")).args(["--work-tree", "."]).args(arguments))
    };
    world.command("git").args(["init", "--quiet", "--bare"]).arg(world.path("~/shadow")).read()?;
    let snapshot = || Ok::<_, anyhow::Error>(shadow(&["add", "--all"])? + shadow(&["write-tree"])?);
    let (first, first_shadow) = (session.shell(UNREAD, || {})?, snapshot()?);

    let mut rows: [Samples; 7] = Default::default();
    for round in 0..ROUNDS {
        let change = || world.write(module(round % EDITED), source(2 * files + round, 2000));
        let read = session.shell(READ, || {})?;
        let edit = session.edit(&module(round % EDITED), change)?;
        let unread = session.shell(UNREAD, || {})?;
        let mut without =
            |command| Ok::<_, anyhow::Error>(unguarded.call(&session.shell_payload(command))?.time);
        let status = timed(world.command("git").arg("status"))?;
        let times = [without(READ)?, read, edit, without(UNREAD)?, unread, status, snapshot()?];
        rows.iter_mut().zip(times).for_each(|(row, time)| row.times.push(time));
    }
    let [plain_read, read, edit, plain_unread, unread, status, later_shadow] =
        rows.map(|row| row.percentile(50));
    let checkpoint = unread - plain_unread;
    println!("\nCheckpoints among {files} files, medians of {ROUNDS}");
    println!("{:44}{read:9.2} ms, and {plain_read:.2} ms without undo", "the hook before a read");
    println!("{:44}{edit:9.2} ms", "the hook before an edit");
    println!("{:44}{unread:9.2} ms, and {plain_unread:.2} ms without undo", "the hook before unread code");
    println!("{:44}{status:9.2} ms; the checkpoint takes {:.2}x that", "git status", checkpoint / status);
    println!("{:44}{later_shadow:9.2} ms", "a shadow repository's snapshot");
    println!("{:44}{first:9.2?}, {} MB in the end", "the first checkpoint", used_bytes(&world, guard)? >> 20);
    let shadow_size = world.command("du").arg("-sm").arg(world.path("~/shadow")).read()?;
    let shadow_size = shadow_size.split_whitespace().next().unwrap_or_default();
    println!("{:44}{first_shadow:9.2?}, {shadow_size} MB in the end", "a shadow repository's first snapshot");
    report.require(read <= plain_read * READ_GROWTH, format!("{files} files: a read costs what it did"));
    report.require(
        checkpoint <= status * OVER_STATUS,
        format!("{files} files: at most {OVER_STATUS}x git status"),
    );

    // A checkpoint that saved nothing would look faster than it is.
    let before = world.read(module(0));
    session.shell(UNREAD, || world.write(module(0), ""))?;
    world.command(guard).args(["undo", "--yes"]).read()?;
    ensure!(world.read(module(0)) == before, "undo did not bring {} back", module(0));
    Ok(edit)
}

/// Of every five calls, two read, two edit a source, and one runs tests that write to the database.
fn measure_store(guard: &Path, report: &mut Report) -> Result<()> {
    let world = World::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mut sources: Vec<_> = (0..UNSAVED_SOURCES).map(|file| source(file, SOURCE_BYTES)).collect();
    let mut database = vec![0; DATABASE_BYTES];
    random.fill(&mut database);
    sources.iter().enumerate().for_each(|(file, text)| world.write(format!("drafts/{file}.js"), text));
    world.write("data/dev.sqlite3", &database);

    let mut session = Session::new(&world, guard);
    for call in 0..CALLS {
        match call % 5 {
            0 | 1 => session.shell(READ, || {})?,
            2 | 3 => {
                let file = random.usize(..UNSAVED_SOURCES);
                let text = sources.get_mut(file).context("there is no such source")?;
                text.insert_str(random.usize(..text.len()), &source(UNSAVED_SOURCES + call, 200));
                let path = format!("drafts/{file}.js");
                session.edit(&path, || world.write(&path, text))?
            }
            _ => {
                let page = database.chunks_mut(4096).nth(random.usize(..DATABASE_BYTES / 4096));
                random.fill(page.unwrap_or_default());
                session.shell(UNREAD, || world.write("data/dev.sqlite3", &database))?
            }
        };
    }
    let kilobytes = used_bytes(&world, guard)? / 1000;
    println!("\n{CALLS} calls on 5 MB of unsaved work store {kilobytes} kB");
    report.require(kilobytes < MEGABYTES * 1000, format!("{CALLS} calls store under {MEGABYTES} MB"));
    Ok(())
}

impl<'a> Session<'a> {
    pub(super) fn new(world: &'a World, guard: &Path) -> Self {
        Self { world, gate: Hook::gate(world, guard), observer: Hook::observer(world, guard) }
    }

    fn shell_payload(&self, command: &str) -> Value {
        Call::shell(command).kimi_payload(self.world, "undo")
    }

    pub(super) fn shell(&mut self, command: &str, work: impl FnOnce()) -> Result<Duration> {
        self.perform(self.shell_payload(command), work)
    }

    pub(super) fn edit(&mut self, path: &str, work: impl FnOnce()) -> Result<Duration> {
        let input = json!({ "path": self.world.path(path), "edit": { "old": "const", "new": "let" } });
        let call =
            with(self.shell_payload(""), [("tool_name", "StrReplaceFile".into()), ("tool_input", input)]);
        self.perform(call, work)
    }

    /// Returns the time of the hook before the call.
    fn perform(&mut self, call: Value, work: impl FnOnce()) -> Result<Duration> {
        let answer = self.gate.call(&call)?;
        ensure!(answer.reply.is_empty(), "{call} was refused: {}", answer.reply);
        work();
        self.observer
            .call(&with(call, [("hook_event_name", "PostToolUse".into()), ("tool_output", "".into())]))?;
        Ok(answer.time)
    }
}

fn with(mut payload: Value, members: [(&str, Value); 2]) -> Value {
    if let Some(object) = payload.as_object_mut() {
        object.extend(members.map(|(name, value)| (name.to_owned(), value)));
    }
    payload
}

/// Text that compresses about as well as code does, and differs for each seed.
pub(super) fn source(seed: usize, bytes: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let mut text = String::new();
    while text.len() < bytes {
        let _ = writeln!(text, "const value{:x} = compute({}, options);", random.u32(..), random.u32(..));
    }
    text
}

fn timed(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    command.read()?;
    Ok(start.elapsed())
}

fn used_bytes(world: &World, guard: &Path) -> Result<u64> {
    let status: Value = serde_json::from_str(&world.command(guard).args(["status", "--json"]).read()?)?;
    status
        .pointer("/undo/used_bytes")
        .and_then(Value::as_u64)
        .context("status does not give the store's size")
}
