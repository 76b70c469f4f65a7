//! Whether an engine is there and logged in. No check calls a model.

use std::process::Command;
use std::time::Duration;

use kingsentry_hosts::Host;
use kingsentry_messages::turn as say;
use kingsentry_protocol::{Engine, EngineStatus, Failure, FailureCategory};
use serde_json::Value;
use tokio::time::timeout;

use crate::adapter::{self, LoginProbe};
use crate::failure::Fault;
use crate::process::Process;
use crate::{Environment, ProcessTree, advise, guard};

const TIME_LIMIT: Duration = Duration::from_secs(30);

/// Looks on `PATH` and asks for the version. Advice says what keeps the engine from starting.
pub async fn detect(engine: Engine, environment: &Environment) -> EngineStatus {
    let failure = |fault: Fault| advise(engine, fault.category, &fault.detail, environment);
    let (installed, version) = match command(engine, environment, &["--version"]) {
        Ok(command) => (true, probe(command, &[], version_in).await),
        Err(missing) => (false, Err(missing)),
    };
    let advice = match &version {
        Ok(_) => guard::check_installed(engine, environment).await.err(),
        Err(fault) => Some(failure(fault.clone())),
    };
    EngineStatus { engine, installed, version: version.ok(), advice }
}

/// Whether the engine has a login or a key. Only a turn shows that the provider accepts it.
pub async fn check_login(engine: Engine, environment: &Environment) -> Result<(), Failure> {
    let LoginProbe { arguments, input, verdict } = adapter::of(engine).login_probe();
    let check = async {
        let (mut command, scratch) = (command(engine, environment, arguments)?, tempfile::tempdir()?);
        command.envs(adapter::of(engine).probe_state_variable().map(|name| (name, scratch.path())));
        let is_logged_in = probe(command, &input, verdict).await?;
        is_logged_in.then_some(()).ok_or_else(|| Fault::new(FailureCategory::Auth, ""))
    };
    check.await.map_err(|fault| advise(engine, fault.category, &fault.detail, environment))
}

fn command(engine: Engine, environment: &Environment, arguments: &[&str]) -> Result<Command, Fault> {
    // Another program also goes by the name `kimi`.
    let hosts = Host::discover(environment.search_path(), &environment.home());
    let command = environment.command(engine.name()).filter(|_| hosts.contains(&adapter::of(engine).host()));
    let mut command = command.ok_or_else(|| Fault::new(FailureCategory::MissingEngine, ""))?;
    // Away from any repository, whose settings could start programs.
    command.args(arguments).current_dir("/");
    Ok(command)
}

/// The first thing that `find` sees in a line of output.
async fn probe<T>(command: Command, input: &[Value], find: fn(&str) -> Option<T>) -> Result<T, Fault> {
    let mut process = Process::spawn(command, ProcessTree::fresh())?;
    for line in input {
        process.write(line.to_string());
    }
    if input.is_empty() {
        process.close_input();
    }
    let search = timeout(TIME_LIMIT, async {
        loop {
            if let Some(found) = find(&String::from_utf8_lossy(&process.read().await?)) {
                return Some(found);
            }
        }
    });
    let found = search.await;
    let cause = process.close().await;
    let late = |_| Fault::new(FailureCategory::Silence, &say::no_answer(format!("{TIME_LIMIT:?}")));
    found.map_err(late)?.ok_or(cause)
}

fn version_in(line: &str) -> Option<String> {
    let mut words = line.split_whitespace().map(|word| word.trim_start_matches('v').trim_end_matches('.'));
    words
        .find(|word| word.starts_with(|first: char| first.is_ascii_digit()) && word.contains('.'))
        .map(Into::into)
}
