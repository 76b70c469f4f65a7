//! What programs do. Each family of programs has a module, which turns arguments into effects.

mod args;
mod call;
mod files;
mod git;
mod guard;
mod launch;
mod machine;
mod masks;
mod net;
mod services;
mod table;
mod text;
mod tool;
mod unknown;

use args::Args;
pub use guard::Invocation;
use kingsentry_shell::{Hole, Outcome};
pub(crate) use machine::agent_process;
pub(crate) use tool::run_tool;

use crate::Fact;
use crate::analysis::{Call, Site};
use crate::bytes::path_of;
use crate::places::is_guard_program;
use crate::words::is_one_of;

type Handler = fn(&mut Call<'_, '_>) -> Outcome;

pub(crate) fn run(call: &mut Call<'_, '_>) -> Outcome {
    let command = call.command;
    let Some((program, arguments)) = command.words.split_first() else { return Outcome::likely("") };
    let name = program_name(program);
    let call = &mut call.with(command, &name, arguments);
    if Hole::Download.is_in(program) || Hole::any_in(&name) {
        call.disturb();
        call.run_unknown_code(program);
        return unknown::run_unnamed(call);
    }
    if *call.site() == Site::Here {
        call.note_fact(Fact::Run { program: name.clone(), directory: path_of(&command.directory).into() });
    }
    if program.contains('/')
        && let Some(outcome) = launch::run_file(call, program)
    {
        return outcome;
    }
    let modelled = modelled_handler(&name);
    if modelled.is_none() && may_change_files_unseen(call) {
        call.unfollowed(&name);
    }
    if asks_for_help(arguments) {
        return Outcome::unknown();
    }
    if let Some(handler) = modelled {
        return handler(call);
    }
    call.disturb();
    launch::check_downloaded_input(call);
    masks::check(call);
    services::check_production(call);
    other_handler(call, &name).unwrap_or(unknown::run)(call)
}

/// Whether a program may do more to this machine's files than its handler notes.
fn may_change_files_unseen(call: &Call<'_, '_>) -> bool {
    let name = call.name;
    let is_client = is_one_of(name, "gh glab kubectl")
        && !call
            .arguments
            .iter()
            .any(|word| is_one_of(word, "checkout co clone download sync fork merge cp extension"));
    let families = [net::handler, machine::handler, files::archive_handler];
    let is_accounted_for = is_client
        || is_guard_program(name.as_ref(), call.files().hosts())
        || is_one_of(name, "git date seq ps pgrep lsof ss netstat")
        || (launch::handler(name).is_none() && families.iter().any(|family| family(name).is_some()));
    !is_accounted_for && !matches!(call.site(), Site::Remote { .. })
}

/// One outcome that stands for any of `outcomes`.
fn either(outcomes: impl Iterator<Item = Outcome>) -> Option<Outcome> {
    outcomes.reduce(|first, second| Outcome::printing(first.output + &second.output))
}

/// Programs whose every change to files is modelled.
fn modelled_handler(name: &str) -> Option<Handler> {
    text::handler(name).or_else(|| files::handler(name)).or_else(|| launch::wrapper(name))
}

fn other_handler(call: &Call<'_, '_>, name: &str) -> Option<Handler> {
    match (family_handler(name), guard::handler(name, call.files().hosts())) {
        (Some(_), Some(_)) => Some(namesakes),
        (family, host) => family.or(host),
    }
}

/// A host may have the name of another program, and the command is then held to both.
fn namesakes(call: &mut Call<'_, '_>) -> Outcome {
    let handlers = [family_handler(call.name), guard::handler(call.name, call.files().hosts())];
    handlers.into_iter().flatten().fold(Outcome::unknown(), |_, handler| handler(call))
}

fn family_handler(name: &str) -> Option<Handler> {
    [
        git::handler,
        files::archive_handler,
        files::scaffolder,
        launch::handler,
        net::handler,
        machine::handler,
        services::handler,
    ]
    .iter()
    .find_map(|family| family(name))
}

fn is_known(call: &Call<'_, '_>, program: &str) -> bool {
    let name = program_name(program);
    modelled_handler(&name).or_else(|| other_handler(call, &name)).is_some()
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
