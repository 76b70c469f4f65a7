//! Programs that nobody listed. They are allowed, unless their arguments speak for themselves.

use kingsentry_shell::{Hole, Outcome};

use super::{Call, is_known, services};
use crate::analysis::{Follow, Writing};
use crate::places::Secrecy;
use crate::words::is_one_of;

/// Known programs whose names are also everyday verbs of other programs.
const ALSO_VERBS: &str = "
    install env find sync link test watch script time du make type which command exec del trash top wait host
    mail tail head sort cut diff http https file tree info help stat service kill mount at batch pass op console
    migrate deploy gist view look join fmt format hash alias cp mv ls bundle pod kind render init
    shutdown halt";

const EDITORS: &str = "vi vim nvim ex ed nano emacs patch";

const CHANGING: &str = "set unset put add del delete remove rm edit write patch -i --in-place -w --write";

pub(super) fn run(call: &mut Call<'_, '_>) -> Outcome {
    if let Some(inner) = wrapped_command(call) {
        return call.run(inner);
    }
    let printed = services::judge_verbs(call);
    mention_paths(call, call.arguments);
    let handled = handled_secrets(call);
    Outcome::printing(printed.output + &handled)
}

/// The program's own name is not known, as in `$RM -rf build`.
pub(super) fn run_unnamed(call: &mut Call<'_, '_>) -> Outcome {
    let removes = call.arguments.first().is_some_and(|flags| matches!(flags.as_str(), "-rf" | "-fr" | "-Rf"));
    if removes { call.run_with(&["rm"], call.arguments) } else { call.unknown_output() }
}

/// The command in `proxy git push --force`, `tool run psql …` or `tool [options] -- rm …`.
fn wrapped_command<'c>(call: &Call<'c, '_>) -> Option<&'c [String]> {
    // The project's own programs have their own verbs.
    if call.command.words.first()?.starts_with('.') {
        return None;
    }
    let after = |position: usize| call.arguments.get(position + 1..);
    let signs = if call.name == "nix" { "-- -c --command" } else { "--" };
    let after_dashes = call.arguments.iter().position(|word| is_one_of(word, signs)).and_then(after);
    let after_verb = if is_one_of(call.arguments.first()?, "run exec proxy") { after(0) } else { None };
    let is_verb = |program: &str, next: &str| {
        is_one_of(program, ALSO_VERBS)
            && !(is_one_of(program, "shutdown halt") && is_one_of(next, "-h -r -P -p now"))
    };
    let is_command = |words: &&[String]| matches!(words, [program, next, ..] if is_known(call, program) && !is_verb(program, next));
    [after_dashes, after_verb, Some(call.arguments)].into_iter().flatten().find(is_command)
}

/// Files that a program is told of may be what it writes.
pub(super) fn mention_paths(call: &mut Call<'_, '_>, arguments: &[String]) {
    let changes = arguments.iter().any(|word| is_one_of(word, CHANGING));
    for (position, word) in arguments.iter().enumerate().take(64) {
        let (option, path) = word.split_once('=').unwrap_or((
            position.checked_sub(1).and_then(|before| arguments.get(before)).map_or("", String::as_str),
            word,
        ));
        let is_output = is_one_of(option, "-o --out --output --outfile --out-file --out-dir --output-file");
        let looks_like_path = path.contains(['.', '/'])
            && path.chars().all(|character| character.is_alphanumeric() || "._-/".contains(character));
        if path.starts_with('-') || path.ends_with('.') || !(is_output || looks_like_path) {
            continue;
        }
        let is_guarded = || {
            let target = call.resolve(path, Follow::Links);
            target.is_some_and(|target| call.files().guarded_place(&target, false).is_some())
        };
        let is_written =
            is_one_of(call.name, EDITORS) || (is_output && looks_like_path) || (changes && is_guarded());
        if is_written && call.exists(path) {
            call.write(path, &Hole::Unknown.text(), Writing::Edit);
        }
        call.mention(path);
    }
}

/// Sends the secrets among the operands if the command speaks of sending. Otherwise returns the
/// person's own keys among them, which a program that is simply handed one will most likely show.
fn handled_secrets(call: &mut Call<'_, '_>) -> String {
    let verbs = "upload send put post share paste attach";
    let sends = call.arguments.iter().take(3).any(|word| is_one_of(word, verbs));
    let url = call.arguments.iter().find(|word| word.starts_with("http://") || word.starts_with("https://"));
    let mut handled = String::new();
    let mut previous = "";
    for word in call.arguments.iter().take(64) {
        let is_operand = !std::mem::replace(&mut previous, word).starts_with('-') && !word.starts_with('-');
        let is_hidden = word.contains("/.") || word.starts_with('.');
        let may_be_handed = sends || (is_operand && is_hidden);
        if !may_be_handed {
            continue;
        }
        let Some(target) = call.resolve(word, Follow::Links) else { continue };
        let Some(secrecy) = call.files().secrecy(&target) else { continue };
        let is_own_key = secrecy == Secrecy::Store && !call.files().is_in_project(&target.real);
        if sends || is_own_key {
            handled += &call.read_for_sending(word);
        }
    }
    if !sends && url.is_none() {
        return handled;
    }
    handled += &call.unknown_output().output;
    if Hole::any_secret_in(&handled) {
        call.send(url.map_or(call.name, String::as_str), &handled);
    }
    String::new()
}
