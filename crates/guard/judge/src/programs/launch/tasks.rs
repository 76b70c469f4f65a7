//! `make` and `just`.

use kingsentry_script::tasks::{JustRequest, MakeRequest, just_recipes, make_recipes};
use kingsentry_script::{LimitReached, Machine};
use kingsentry_shell::{Hole, Outcome, absolute};

use super::machine::ScriptMachine;
use crate::programs::{Args, Call};

pub(super) fn make(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-C --directory -f --file --makefile -I -o -W");
    if args.has("-n --dry-run --just-print --recon -q --question -t --touch -v --version") {
        return Outcome::unknown();
    }
    let directory =
        args.values("-C --directory").fold(call.path("."), |base, folder| absolute(&base, folder));
    // The count of `-j 4` is no target.
    let operands =
        args.operands.iter().filter(|word| word.parse::<u32>().is_err() && !word.chars().all(Hole::is_hole));
    let (overrides, targets): (Vec<_>, Vec<_>) =
        operands.map(|word| (*word).to_owned()).partition(|word| word.contains('='));
    let names = args
        .value("-f --file --makefile")
        .map_or(vec!["GNUmakefile", "makefile", "Makefile"], |file| vec![file]);
    run_task_file(call, &directory, &names, |source, machine| {
        make_recipes(&MakeRequest { source, targets: &targets, overrides: &overrides }, machine)
    })
}

pub(super) fn just(call: &mut Call<'_, '_>) -> Outcome {
    let (args, words) = Args::leading(call.arguments, "-f --justfile -d --working-directory");
    if args.has("-n --dry-run -l --list -s --show --summary --dump --evaluate --fmt --version") {
        return Outcome::unknown();
    }
    let (overrides, arguments) = words.split_at(words.iter().take_while(|word| word.contains('=')).count());
    let directory = call.path(args.value("-d --working-directory").unwrap_or("."));
    let names =
        args.value("-f --justfile").map_or(vec!["justfile", "Justfile", ".justfile"], |file| vec![file]);
    run_task_file(call, &directory, &names, |source, machine| {
        just_recipes(&JustRequest { source, arguments, overrides }, machine)
    })
}

/// Runs the lines that `recipes` finds in the first of `names` that is there.
fn run_task_file(
    call: &mut Call<'_, '_>,
    directory: &str,
    names: &[&str],
    recipes: impl FnOnce(&str, &mut dyn Machine) -> Result<Vec<String>, LimitReached>,
) -> Outcome {
    if names == ["-"] {
        call.run_unknown_code(call.stdin());
    }
    let mut paths = names.iter().map(|name| absolute(directory, name));
    let Some(path) = paths.find(|path| call.exists(path)) else {
        return super::packages::pass_on(call);
    };
    let start = call.child_in(Some(directory), &["sh"]);
    let source = call.open_script(&path);
    if Hole::Download.is_in(&source) {
        call.run_unknown_code(&source);
    }
    let mut machine = ScriptMachine::new(call);
    machine.change_directory(&start.directory);
    let mut output = String::new();
    match recipes(&source, &mut machine) {
        Ok(lines) => lines.iter().for_each(|line| output += &call.follow_shell(line, &start).output),
        Err(limit) => call.unread(&limit.to_string()),
    }
    call.close_script();
    Outcome::printing(Hole::derived_from(&output))
}
