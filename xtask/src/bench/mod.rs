//! How long a hook call takes as a whole process, and how much memory it needs.

mod big_repository;
mod cases;
mod commands;
mod events;
mod gateway;
mod growth;
mod hook;
mod huge_result;
mod jobs;
mod journal;
mod load;
mod long_session;
mod pages;
mod peers;
mod replay;
mod report;
mod results;
mod sandbox;
mod team;
mod undo;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use kingsentry_testkit::Case;
use kingsentry_testkit::real::{ClaudeCode, Cli as _, Codex, isolation};

use self::report::Report;
use crate::run::{build, build_programs, checkout};

#[derive(Args)]
pub(crate) struct Options {
    /// The cases to time, one JSON object a line [default: tests/cases/labelled.jsonl]
    cases: Option<PathBuf>,
    /// Run only these scenarios.
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "cases,long-session,big-repository,undo,growth,results,huge-result,replay,sandbox,gateway,team,load,commands,events,pages"
    )]
    only: Vec<Scenario>,
    /// Also install and time cc-safety-net and the Python clawsentry, on a sample of the cases.
    #[arg(long)]
    peers: bool,
    /// Also time this released clawsentry on the cases, in turn with ours.
    #[arg(long, value_name = "PROGRAM")]
    beside: Option<PathBuf>,
    /// Time this build of clawsentry instead of making a release build.
    #[arg(long, env = GUARD_VARIABLE, hide_env = true)]
    guard: Option<PathBuf>,
}

const GUARD_VARIABLE: &str = "XTASK_BENCH_GUARD";
/// Names a build of `king-ai` to time in place of a release build.
const KING_AI_VARIABLE: &str = "XTASK_BENCH_KING_AI";

#[derive(Clone, Copy, ValueEnum)]
enum Scenario {
    /// Each case in a new session.
    Cases,
    /// Around the 5,000th call of one session.
    LongSession,
    /// Calls that need git's state, among 100,000 files.
    BigRepository,
    /// Checkpoints beside `git status` and a shadow repository, and the store after 1,000 calls.
    Undo,
    /// Long scripts, arguments and outputs, whose cost must grow in line with their size.
    Growth,
    /// A tool's result of 30 KB, with and without a secret to mask.
    Results,
    /// A result of 10 MB, beside the release that `--beside` names.
    HugeResult,
    /// A gigabyte of transcripts.
    Replay,
    /// What the sandbox adds to a command and to a build, beside other sandboxes.
    Sandbox,
    /// Decisions over HTTP, hook to page, the hook beside a gateway, and 1,000,000 records.
    Gateway,
    /// A warm turn beside the engine alone, idling, and a conversation of 100,000 messages.
    Team,
    /// Messages a second and delivery times with 100 computers, on SQLite and PostgreSQL.
    Load,
    /// The start of every command, and the work of the usual ones on small and large inputs.
    Commands,
    /// Each kind of hook event on each host.
    Events,
    /// Both pages in Chromium, on small and large states.
    Pages,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let cases = options.cases.clone().unwrap_or_else(labelled_cases);
    ensure!(cases.is_file(), "{} is not a file", cases.display());
    let cases = Case::load(cases);
    ensure!(!cases.is_empty(), "there are no cases to time");
    let beside = options.beside.as_deref().map(find).transpose()?;
    let guard = || match &options.guard {
        Some(guard) => find(guard),
        None => Ok(build_programs("release")?.join("clawsentry")),
    };

    // Other people's programs are fetched with the network, and run without it.
    if options.peers && !isolation::is_inside() {
        peers::install()?;
        let status =
            isolation::this_program().args(env::args_os().skip(1)).env(GUARD_VARIABLE, guard()?).status()?;
        ensure!(status.success(), "the benchmark failed");
        return Ok(());
    }

    let mut report = Report::default();
    for scenario in &options.only {
        match scenario {
            Scenario::Cases => cases::run(&guard()?, beside.as_deref(), &cases, &mut report)?,
            Scenario::Gateway => gateway::run(&guard()?, &cases, &mut report)?,
            Scenario::Team | Scenario::Commands | Scenario::Pages if !isolation::is_inside() => {
                run_isolated(*scenario, &guard()?, &mut report)?;
            }
            Scenario::Team => team::run(&king_ai()?, &mut report)?,
            Scenario::Commands => commands::run(&guard()?, &king_ai()?, &mut report)?,
            Scenario::Pages => pages::run(&guard()?, &king_ai()?, &mut report)?,
            Scenario::Events => events::run(&guard()?, &mut report)?,
            Scenario::Undo => undo::run(&guard()?, &mut report)?,
            Scenario::Sandbox => sandbox::run(&guard()?, &mut report)?,
            Scenario::Load => load::run(&mut report)?,
            Scenario::LongSession => long_session::run(&guard()?, &mut report)?,
            Scenario::Replay => replay::run(&guard()?, &mut report)?,
            Scenario::Growth => growth::run(&guard()?, &mut report)?,
            Scenario::HugeResult => huge_result::run(&guard()?, beside.as_deref(), &mut report)?,
            Scenario::Results => results::run(&guard()?, &mut report)?,
            Scenario::BigRepository => big_repository::run(&guard()?, &mut report)?,
        }
    }
    if options.peers {
        peers::run(&guard()?, &cases)?;
    }
    report.conclude()
}

/// For a scenario that starts a coding CLI or a browser, which must not reach the network.
fn run_isolated(scenario: Scenario, guard: &Path, report: &mut Report) -> Result<()> {
    for package in [ClaudeCode.package(), Codex.package()] {
        ensure!(package.is_installed(), "{package} is not installed; run `cargo xtask install`");
    }
    let value = scenario.to_possible_value().context("the scenario has no name")?;
    let mut again = isolation::this_program();
    again.args(["bench", "--only", value.get_name()]);
    again.env(GUARD_VARIABLE, guard).env(KING_AI_VARIABLE, king_ai()?);
    report.require(again.status()?.success(), format!("those of `{}`, above", value.get_name()));
    Ok(())
}

fn labelled_cases() -> PathBuf {
    checkout().join("tests/cases/labelled.jsonl")
}

fn king_ai() -> Result<PathBuf> {
    release_build("king-ai", KING_AI_VARIABLE)
}

/// The build of the team's `program` that `variable` names, or else a new one.
fn release_build(program: &str, variable: &str) -> Result<PathBuf> {
    match env::var_os(variable).map(PathBuf::from) {
        Some(path) => find(&path),
        None => build(&["--release", "-p", "kingsentry", "-p", "kingsentry-load", "--bin", program]),
    }
}

fn find(program: &Path) -> Result<PathBuf> {
    program.canonicalize().with_context(|| format!("cannot find {}", program.display()))
}
