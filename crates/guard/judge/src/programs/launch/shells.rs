//! Shells, and script files that are run by their path.

use std::path::Path;

use kingsentry_messages::script as say;
use kingsentry_shell::{Command, Dialect, Hole, Outcome, quote};

use super::interpreters;
use crate::analysis::Follow;
use crate::places::{file_name, is_guard_program};
use crate::programs::{Call, is_known, program_name};
use crate::words::{is_one_of, prefixed};

pub(super) fn is_shell(name: &str) -> bool {
    is_one_of(name, "sh bash zsh dash ksh mksh ash fish csh tcsh")
}

pub(super) fn shell(call: &mut Call<'_, '_>) -> Outcome {
    let (mut flags, mut prelude, mut words) = (String::new(), String::new(), call.arguments);
    while let [option, rest @ ..] = words
        && option.starts_with(['-', '+'])
    {
        let takes_value = (option.ends_with(['o', 'O']) && !option.starts_with("--"))
            || is_one_of(option, "--rcfile --init-file");
        if let Some(name) = rest.first().filter(|_| takes_value && option.ends_with(['o', 'O'])) {
            let switch = match (option.starts_with('-'), option.ends_with('o')) {
                (true, true) => "set -o",
                (false, true) => "set +o",
                (true, false) => "shopt -s",
                (false, false) => "shopt -u",
            };
            prelude.extend([switch, " ", &quote(name), "; "]);
        }
        words = rest.get(usize::from(takes_value)..).unwrap_or_default();
        match option.as_str() {
            "--" | "-" => break,
            "--version" => return Outcome::unknown(),
            _ => {
                flags +=
                    option.strip_prefix('-').filter(|letters| !letters.starts_with('-')).unwrap_or_default();
            }
        }
    }
    let switches = [('e', "set -e; "), ('u', "set -u; "), ('x', "set -x; ")];
    prelude.extend(switches.iter().filter(|(flag, _)| flags.contains(*flag)).map(|(_, text)| *text));
    match words {
        _ if flags.contains('n') => Outcome::unknown(),
        [text] if flags.contains('c') => run_text(call, &prelude, text, &call.child(&[call.name])),
        [text, arguments @ ..] if flags.contains('c') => {
            run_text(call, &prelude, text, &call.child(arguments))
        }
        [path, ..] if !flags.contains('s') && path != "/dev/stdin" => {
            let text = call.open_script(path);
            let outcome = call.follow_shell(&(prelude + &text), &read_by(call, call.child(words)));
            call.close_script();
            outcome
        }
        arguments => {
            if call.stdin().is_empty() {
                call.await_commands();
            }
            let start = Command { stdin: "".into(), ..call.child(&prefixed(&[call.name], arguments)) };
            run_text(call, &prelude, call.stdin(), &start)
        }
    }
}

/// Shell text that was made on the spot. Unlike a program on the disk, nobody can ever have read it.
fn run_text(call: &mut Call<'_, '_>, prelude: &str, text: &str, start: &Command) -> Outcome {
    if text.trim() == Hole::Unknown.text() && !call.has_trusted_download() {
        call.listings().miss();
        call.unread(say::computed_commands());
    }
    call.follow_shell(&[prelude, text].concat(), &read_by(call, start.clone()))
}

fn read_by(shell: &Call<'_, '_>, start: Command) -> Command {
    Command { dialect: Dialect::of(shell.name), ..start }
}

/// Follows `program` if it is a script whose name tells less than its text.
pub(in crate::programs) fn run_file(call: &mut Call<'_, '_>, program: &str) -> Option<Outcome> {
    let path = call.path(program);
    let target = call.resolve(&path, Follow::Links)?;
    // A link to the guard's program is that program, whatever it is called.
    let hosts = call.files().hosts();
    if is_guard_program(&target.real, hosts) && !is_guard_program(Path::new(program), hosts) {
        return Some(call.run_with(&[file_name(&target.real)], call.arguments));
    }
    let is_at_hand = call.files().is_in_project(&target.real) || call.files().is_scratch(&target.real);
    let is_installed = !is_at_hand || call.files().is_disposable(&target.real);
    let text = call.open_script(&path);
    call.close_script();
    if Hole::Download.is_in(&text) {
        call.run_unknown_code(&text);
    }
    let first_line = text.lines().next().and_then(|line| line.strip_prefix("#!"));
    let mut interpreter = first_line
        .unwrap_or("sh")
        .split_whitespace()
        .skip_while(|word| word.ends_with("env") || *word == "-S");
    let name = program_name(interpreter.next()?);
    let is_launcher =
        is_installed || !is_shell(&name) || is_one_of(file_name(Path::new(program)), "gradlew mvnw");
    if text.chars().all(Hole::is_hole) || (is_launcher && is_known(call, program)) {
        return None;
    }
    let words: Vec<&str> = [name.as_str()]
        .into_iter()
        .chain(interpreter)
        .chain(call.command.words.iter().map(String::as_str))
        .collect();
    // Without `--script`, uv would start this very file again.
    let is_runtime = is_one_of(&name, "bun deno npx bunx") || (name == "uv" && words.contains(&"--script"));
    (is_shell(&name) || is_runtime || interpreters::language_of(&name).is_some()).then(|| call.run(&words))
}
