//! What programs do. Each family of programs has a module, which turns arguments into effects.

mod args;
mod call;
mod files;
mod git;
mod guard;
mod launch;
mod machine;
mod net;
mod services;
mod text;
mod tool;
mod unknown;

use args::Args;
use call::Call;
use kingsentry_shell::{Command, Hole, Outcome};
pub(crate) use machine::agent_process;
pub(crate) use services::judge_request;
pub(crate) use tool::run_tool;

use crate::analysis::Analysis;

type Handler = fn(&mut Call<'_, '_>) -> Outcome;

pub(crate) fn run(analysis: &mut Analysis<'_>, command: &Command) -> Outcome {
    let Some((program, arguments)) = command.words.split_first() else { return Outcome::likely("") };
    let name = program_name(program);
    let mut call = Call { analysis, command, name: &name, arguments };
    if Hole::Download.is_in(program) || Hole::any_in(&name) {
        call.analysis.disturb(command);
        call.analysis.run_unknown_code(program);
        return unknown::run_unnamed(&mut call);
    }
    if program.contains('/')
        && let Some(outcome) = launch::run_file(&mut call, program)
    {
        return outcome;
    }
    if asks_for_help(arguments) {
        return Outcome::unknown();
    }
    if let Some(handler) = modelled_handler(&name) {
        return handler(&mut call);
    }
    call.analysis.disturb(command);
    call.analysis.check_urls(arguments);
    launch::check_downloaded_input(&mut call);
    other_handler(&name).unwrap_or(unknown::run)(&mut call)
}

/// Programs whose every change to files is modelled.
fn modelled_handler(name: &str) -> Option<Handler> {
    text::handler(name).or_else(|| files::handler(name)).or_else(|| launch::wrapper(name))
}

fn other_handler(name: &str) -> Option<Handler> {
    [
        git::handler,
        files::opaque_handler,
        launch::handler,
        net::handler,
        guard::handler,
        machine::handler,
        services::handler,
    ]
    .iter()
    .find_map(|family| family(name))
}

fn is_known(program: &str) -> bool {
    let name = program_name(program);
    modelled_handler(&name).or_else(|| other_handler(&name)).is_some()
}

/// `/usr/bin/python3.12` is `python`, and `prisma@latest` is `prisma`.
/// macOS finds `RM` too, and Homebrew installs GNU's as `grm`.
fn program_name(program: &str) -> String {
    let file = program.rsplit('/').next().unwrap_or(program).to_ascii_lowercase();
    let name = file.split('@').next().unwrap_or(&file).trim_end_matches(".exe");
    let unversioned = name.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.');
    match (unversioned, name.strip_prefix('g')) {
        ("python" | "pypy" | "pip" | "ruby" | "perl" | "php" | "node", _) => unversioned,
        (
            _,
            Some(
                gnu @ ("rm" | "mv" | "cp" | "sed" | "awk" | "find" | "tar" | "make" | "xargs" | "timeout"
                | "shred"),
            ),
        ) => gnu,
        _ => name,
    }
    .to_owned()
}

/// Only after plain verbs: beside other options, `--help` may be somebody's value.
fn asks_for_help(arguments: &[String]) -> bool {
    let is_verb = |word: &String| {
        !word.starts_with('-')
            && word.chars().all(|letter| letter.is_alphanumeric() || "-_:".contains(letter))
    };
    matches!(arguments, [verbs @ .., last] if last == "--help" && verbs.iter().all(is_verb))
}
