//! The `king-ai` commands.

mod backup;
mod chat;
mod computer;
mod doctor;
mod host;
mod in_turn;
mod lifetime;
mod location;
mod notify;
mod output;
mod people;
mod project;
mod reference;
mod review;
mod run;
mod schedule;
mod serve;
mod skill;
mod trade;
mod upkeep;
mod usage;

use std::env;
use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::process::{ExitCode, Termination};

use anyhow::Result;
use clap::{CommandFactory as _, FromArgMatches as _, Parser, Subcommand};
use kingsentry_computer::CallError;
use kingsentry_messages::help;
use tokio::runtime::Builder;

/// The original tool's codes, which are those of `sysexits.h`.
const USAGE: u8 = 64;
const NO_SERVER: u8 = 70;

/// Chat with coding agents that work on your own machine, under a guard
#[derive(Debug, Parser)]
#[command(
    name = "king-ai",
    version,
    propagate_version = true,
    disable_version_flag = true,
    arg_required_else_help = true
)]
struct Arguments {
    /// Print the version
    #[arg(short = 'v', short_alias = 'V', long, global = true, action = clap::ArgAction::Version)]
    version: (),
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Run a server and a paired computer here, and print the link to the chat
    Up(serve::Up),
    /// Send a message to the server that is running here, and print the reply
    Chat(chat::Chat),
    /// Queue a job on a worktree of its own, and print its id
    Run(run::Run),
    #[command(flatten)]
    Review(review::Review),
    /// Show or change a project's set-up command, files to copy and check, or trust its MCP servers and hooks
    Project(project::Command),
    /// Run the server alone
    Server(serve::Server),
    /// Run the agents' side alone
    #[command(subcommand)]
    Agent(Agent),
    /// Try each engine with a small turn under the guard, then the server, and say what to fix
    Doctor(doctor::Doctor),
    /// Keep an agent's own skills, or find those of a pack
    Skill(skill::Skill),
    /// Run commands on this computer under the permissions of a role
    Host(host::Host),
    /// Show each agent's tokens by day, and its budget
    Usage(usage::Usage),
    /// Have an agent do something later, once or by cron
    Schedule(schedule::Schedule),
    /// Watch markets and send alerts
    Trade(trade::Trade),
    /// Be told of approvals, failures and finished work while you are away
    #[command(subcommand)]
    Notify(kingsentry_notify::Command),
    /// Give and revoke logins
    People(people::People),
    /// Write everything that a server holds to one file
    Export(backup::Export),
    /// Fill an empty database from an export
    Import(backup::Import),
    #[command(flatten)]
    InTurn(in_turn::InTurn),
    #[command(flatten)]
    Reference(reference::Reference),
    /// End the processes of an engine whose daemon was killed
    #[command(hide = true)]
    EndProcesses { tree: kingsentry_computer::ProcessTree },
}

#[derive(Debug, Subcommand)]
enum Agent {
    /// Run this computer's agents for a server
    Computer(computer::Computer),
}

pub fn main() -> ExitCode {
    if let Some(code) = kingsentry_hook::run(&env::args_os().collect::<Vec<_>>()) {
        return code;
    }
    let matches =
        without_blank_variables(help::translate(Arguments::command(), output::language())).try_get_matches();
    let command = match matches.and_then(|matches| Arguments::from_arg_matches(&matches)) {
        Ok(arguments) => arguments.command,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { USAGE.into() } else { ExitCode::SUCCESS };
        }
    };
    let outcome = match command {
        Command::EndProcesses { tree } => {
            tree.end();
            return ExitCode::SUCCESS;
        }
        Command::Reference(reference) => reference.write(Arguments::command()),
        Command::Up(up) => on_every_core(up.run()),
        Command::Chat(chat) => block_on(chat.run()),
        Command::Run(run) => block_on(run.run()),
        Command::Review(review) => block_on(review.run()),
        Command::Project(project) => project.run().map(Termination::report),
        Command::Server(server) => on_every_core(server.run()),
        Command::Agent(Agent::Computer(computer)) => block_on(computer.run()),
        Command::Doctor(doctor) => block_on(doctor.run()),
        Command::Skill(skill) => block_on(skill.run()),
        Command::Host(host) => block_on(host.run()),
        Command::Usage(usage) => block_on(usage.run()),
        Command::Schedule(schedule) => block_on(schedule.run()),
        Command::Trade(trade) => block_on(trade.run()),
        Command::Notify(command) => notify::run(command),
        Command::People(people) => block_on(people.run()),
        Command::Export(export) => block_on(export.run()),
        Command::Import(import) => block_on(import.run()),
        Command::InTurn(verb) => block_on(verb.run()),
    };
    outcome.unwrap_or_else(|error| report(&error))
}

/// A blank variable counts as unset, but clap would take it for a flag's value.
fn without_blank_variables(command: clap::Command) -> clap::Command {
    command.mut_subcommands(without_blank_variables).mut_args(|flag| {
        let value = flag.get_env().and_then(env::var_os);
        if value.is_some_and(|value| value.to_string_lossy().trim().is_empty()) {
            flag.env(None)
        } else {
            flag
        }
    })
}

fn report(error: &anyhow::Error) -> ExitCode {
    if error.downcast_ref().is_none_or(|error: &io::Error| error.kind() != ErrorKind::BrokenPipe) {
        output::warn(with_causes(error));
    }
    match error.downcast_ref() {
        Some(CallError::Unreachable { .. }) => NO_SERVER.into(),
        _ => ExitCode::FAILURE,
    }
}

/// Some errors name their cause themselves, and others leave that to us.
fn with_causes(error: &anyhow::Error) -> String {
    let words = |cause: &dyn Display| output::language().display(cause);
    error.chain().skip(1).map(|cause| words(cause)).fold(words(error), |told, cause| {
        if told.contains(&cause) { told } else { format!("{told}: {cause}") }
    })
}

/// For the commands that only wait for others.
fn block_on(command: impl Future<Output = Result<impl Termination>>) -> Result<ExitCode> {
    run_on(Builder::new_current_thread(), command)
}

/// For the commands that run a server.
fn on_every_core(command: impl Future<Output = Result<impl Termination>>) -> Result<ExitCode> {
    run_on(Builder::new_multi_thread(), command)
}

fn run_on(mut runtime: Builder, command: impl Future<Output = Result<impl Termination>>) -> Result<ExitCode> {
    let runtime = runtime.enable_all().build()?;
    let outcome = runtime.block_on(command);
    // A question at the terminal may still be waiting for its line.
    runtime.shutdown_background();
    outcome.map(Termination::report)
}
