//! Programs that run a package's command, or a command in an environment of their own.

use std::path::Path;

use kingsentry_messages::script as say;
use kingsentry_script::tasks::Runner;
use kingsentry_shell::{Hole, Outcome};

use super::manifests::run_task;
use super::options::Options;
use crate::programs::{Args, Call, either, is_known, machine, services};
use crate::rules::persistence;
use crate::words::is_one_of;

const GLOBAL: Options = Options::new("--directory -C --cd --project -d --working-dir", "-q -v -n --offline");
const RUN: Options = Options::new(
    "-p --package --from --with --python --project --directory --extra --group --env-file -n --name --prefix -e
    --environment --spec --index-url --using --node --with-requirements --with-editable -c --call",
    "-q -v -m --module -s --script --frozen --locked --isolated --active --offline --dev --exact --all-extras
    --all-groups --all-packages --only-dev --bun --live-stream --prefer-offline",
);

/// Where mise looks for tasks that are scripts.
const MISE_FOLDERS: [&str; 5] =
    ["mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"];

pub(super) fn package_runner(call: &mut Call<'_, '_>) -> Outcome {
    run_package(call, ".", call.arguments)
}

pub(super) fn run_package(call: &mut Call<'_, '_>, directory: &str, arguments: &[String]) -> Outcome {
    RUN.run_each(call, arguments, |call, args, words| run_program(call, directory, args, words))
}

fn run_program(call: &mut Call<'_, '_>, directory: &str, args: &Args<'_>, words: &[String]) -> Outcome {
    let directory = Some(args.value("--directory").unwrap_or(directory));
    if let Some(text) = args.value("-c --call") {
        // pnpm's `-c` makes shell text of all that follows.
        return call.follow_shell(&format!("{text} {}", words.join(" ")), &call.child_in(directory, &["sh"]));
    }
    let mut command = call.child_in(directory, words);
    match command.words.first_mut() {
        Some(package) if package.contains("://") || package.starts_with("github:") => {
            call.run_unknown_code(&Hole::Download.text());
        }
        Some(script)
            if script == "-"
                || args.has("--script")
                || Path::new(script).extension().is_some_and(|it| it == "py") =>
        {
            command.words.insert(0, "python".to_owned());
        }
        Some(_) if args.has("-m --module") => {
            _ = command.words.splice(..0, ["python", "-m"].map(str::to_owned));
        }
        // `@scope/tool` and `tool-cli` install a program that is called `tool`.
        Some(package) if !package.starts_with(['.', '/']) && !is_known(call, package) => {
            let name = package
                .trim_start_matches('@')
                .trim_end_matches("/cli")
                .trim_end_matches("-cli")
                .trim_end_matches("-tools");
            *package = name.trim_start_matches("aws-").to_owned();
        }
        _ => {}
    }
    call.run_command(&command)
}

/// Tools that run a command in an environment of their own: `uv run`, `bundle exec`, `mise exec --`.
pub(super) fn environment_runner(call: &mut Call<'_, '_>) -> Outcome {
    GLOBAL.run_each(call, call.arguments, |call, global, words| {
        let directory = global.value("--directory -C --cd -d --working-dir").unwrap_or(".");
        if let Some(outcome) = run_own_task(call, directory, words) {
            return outcome;
        }
        let rest = match words {
            [verb, rest @ ..] if verb == "venv" => return call.run_with(&["venv"], rest),
            [tool, verb, rest @ ..] if tool == "tool" && verb == "run" => rest,
            [verb, rest @ ..] if is_one_of(verb, "run exec x") => rest,
            _ => return pass_on(call),
        };
        let rest = match rest.iter().position(|word| word == "--") {
            Some(dashes) if is_one_of(call.name, "mise fnm devbox") => rest.get(dashes + 1..),
            // These name a folder or a version first.
            _ => rest.get(usize::from(is_one_of(call.name, "direnv rustup nvm"))..),
        };
        run_package(call, directory, rest.unwrap_or_default())
    })
}

/// The task that `words` name, for a tool that has other verbs too.
fn run_own_task(call: &mut Call<'_, '_>, directory: &str, words: &[String]) -> Option<Outcome> {
    let runner = Runner::named(call.name)?;
    let readings = match words {
        [verb, rest @ ..] if is_one_of(verb, "run run-script r") => RUN.readings(rest),
        _ if matches!(runner, Runner::Composer | Runner::Mise | Runner::Pdm) => {
            vec![(Args::default(), words)]
        }
        _ => return None,
    };
    let tasks = readings.iter().flat_map(|(_, words)| words.split(|word| word == ":::"));
    either(tasks.filter_map(|words| {
        run_task(call, runner, directory, words).or_else(|| {
            let (name, arguments) = words.split_first().filter(|_| runner == Runner::Mise)?;
            let mut scripts =
                MISE_FOLDERS.iter().map(|folder| format!("{directory}/{folder}/{}", name.replace(':', "/")));
            let script = scripts.find(|script| call.exists(script))?;
            Some(call.run_with(&[&script], arguments))
        })
    }))
}

/// Leaves the call to the families that know about installing and publishing.
pub(super) fn pass_on(call: &mut Call<'_, '_>) -> Outcome {
    machine::judge_global_install(call);
    if let ["config", "set", key, ..] | ["set", key, ..] = call.args("").operands.as_slice()
        && key.contains("registry")
    {
        call.report(&persistence::STARTUP_FILE, *key, say::changes_registry());
    }
    if let Some(handler) = services::handler(call.name) {
        return handler(call);
    }
    services::judge_verbs(call)
}
