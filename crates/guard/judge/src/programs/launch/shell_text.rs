//! Programs that are given their command as shell text: watchers, terminals and benchmarks.

use kingsentry_shell::Outcome;

use super::options::Options;
use crate::programs::{Call, Handler};
use crate::words::{is_one_of, prefixed};

const WATCH: Options =
    Options::new("-n --interval", "-b -c -d -e -g -p -t -w -x --exec --color --differences");
const ENTR: Options = Options::new("", "-a -c -d -n -p -r -s -z");
const WATCHEXEC: Options =
    Options::new("-w --watch -e --exts -i --ignore -f --filter", "-c -n -r --restart --clear");
const NODEMON: Options = Options::new("-x --exec -w --watch -e --ext -i --ignore -d --delay", "-q -L -V");
const SCREEN: Options = Options::new("-S -c -t", "-d -D -m -L -r -R -x");
const SCRIPT: Options = Options::new("-c --command", "-a -d -e -F -f -k -q -r");
const TERMINAL: Options = Options::new("-s -n -t -c -x -y -e -F", "-A -b -d -h -k -l -P -R -v");

pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "watch" | "entr" | "watchexec" => watcher,
        "nodemon" => nodemon,
        "tmux" | "screen" => terminal,
        "script" => script,
        "nix-shell" => |call| run_texts(call, call.args("--command --run").values("--command --run")),
        "concurrently" | "hyperfine" => each_operand,
        _ => return None,
    })
}

fn run_texts<'t>(call: &mut Call<'_, '_>, texts: impl IntoIterator<Item = &'t str>) -> Outcome {
    call.disturb();
    for text in texts {
        // `npm:lint` is how `concurrently` says `npm run lint`.
        let outcome =
            match text.split_once(':').filter(|(manager, _)| is_one_of(manager, "npm pnpm yarn bun")) {
                Some((_, name)) => call.run(&["run-s", name]),
                None => call.run_shell(text),
            };
        call.print(&outcome.output);
    }
    Outcome::unknown()
}

/// Whether `words` are joined for a shell or run as they are depends on the version and the options.
/// That matters once a word is more than a plain name.
fn run_joined_or_not(call: &mut Call<'_, '_>, words: &[String]) -> Outcome {
    if words.len() > 1 && words.iter().any(|word| word.contains(char::is_whitespace)) {
        let outcome = call.run(words);
        call.print(&outcome.output);
    }
    let joined = words.join(" ");
    run_texts(
        call,
        Some(joined.as_str()).filter(|text| words.len() == 1 || kingsentry_shell::check(text).is_ok()),
    )
}

fn watcher(call: &mut Call<'_, '_>) -> Outcome {
    let options = match call.name {
        "watch" => WATCH,
        "entr" => ENTR,
        _ => WATCHEXEC,
    };
    options.run_each(call, call.arguments, |call, _, words| run_joined_or_not(call, words))
}

fn nodemon(call: &mut Call<'_, '_>) -> Outcome {
    if let Some(text) = call.args(NODEMON.valued).value("-x --exec") {
        return run_texts(
            call,
            [format!("{text} {}", call.args(NODEMON.valued).operands.join(" ")).as_str()],
        );
    }
    NODEMON.run_each(call, call.arguments, |call, _, words| match words {
        [] => run_texts(call, []),
        _ => call.run(&prefixed(&["node"], words)),
    })
}

/// Linux's takes its command with `-c`, and BSD's after the name of the log.
fn script(call: &mut Call<'_, '_>) -> Outcome {
    SCRIPT.run_each(call, call.arguments, |call, _, rest| match rest {
        [_log, command @ ..] if command.first().is_some_and(|word| !word.starts_with('-')) => {
            call.run(command)
        }
        [_log, dashes, command @ ..] if dashes == "--" => call.run(command),
        _ => run_texts(call, call.args(SCRIPT.valued).values(SCRIPT.valued)),
    })
}

fn each_operand(call: &mut Call<'_, '_>) -> Outcome {
    let valued = if call.name == "hyperfine" {
        "-p --prepare -c --cleanup -s --setup --conclude"
    } else {
        "--teardown"
    };
    let args = call.args(&format!("{valued} -n --names -c -w --warmup -r --runs -p -s"));
    // An option's value need not be shell text, and one that is not would only fail.
    let is_command = |(position, text): &(usize, &str)| {
        args.option_before(*position).is_none() || kingsentry_shell::check(text).is_ok()
    };
    let commands = args.operands.iter().copied().enumerate().filter(is_command).map(|(_, text)| text);
    run_texts(call, commands.chain(args.values(valued)))
}

fn terminal(call: &mut Call<'_, '_>) -> Outcome {
    if call.name == "screen" && !call.arguments.iter().any(|word| word == "-X") {
        return SCREEN.run_each(call, call.arguments, |call, _, words| call.run(words));
    }
    // tmux takes several commands, parted by a semicolon.
    for words in call.arguments.split(|word| word == ";") {
        let verbs =
            "new new-session new-window neww split-window splitw respawn-pane respawn-window run-shell run";
        let Some(verb) = words.iter().position(|word| is_one_of(word, verbs) || is_typing(word)) else {
            continue;
        };
        if let [verb, rest @ ..] = words.get(verb..).unwrap_or_default() {
            TERMINAL.run_each(call, rest, |call, _, words| {
                if is_typing(verb) { type_keys(call, words) } else { run_joined_or_not(call, words) }
            });
        }
    }
    run_texts(call, [])
}

fn is_typing(verb: &str) -> bool {
    is_one_of(verb, "send-keys send stuff")
}

fn type_keys(call: &mut Call<'_, '_>, keys: &[String]) -> Outcome {
    let keys = keys.iter().map(|key| if is_one_of(key, "Enter C-m C-j") { "\n" } else { key });
    let text = keys.collect::<Vec<_>>().join(" ");
    // Keys that are sent to a terminal need not be shell text at all.
    if kingsentry_shell::check(&text).is_err() {
        call.unfollowed(call.name);
        return Outcome::unknown();
    }
    run_texts(call, [text.as_str()])
}
