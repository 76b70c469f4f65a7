//! Programs that run the command which follows them.

use kingsentry_shell::{Command, Environment, Outcome};

use super::{shells, xargs};
use crate::programs::text::print_environment;
use crate::programs::{Args, Call, Handler};
use crate::rules::system;
use crate::words::is_one_of;

/// The options that take a value, and how many operands come before the command.
fn grammar(name: &str) -> Option<(&'static str, usize)> {
    Some(match name {
        "nohup" | "setsid" | "busybox" | "toybox" | "shx" | "chronic" | "unbuffer" | "caffeinate"
        | "corepack" | "torsocks" | "proxychains" | "proxychains4" | "valgrind" | "fakeroot" | "noglob"
        | "exec" | "builtin" | "unshare" | "setpriv" | "prlimit" | "firejail" | "eatmydata" => ("", 0),
        "nice" | "ionice" => ("-n --adjustment -c --class", 0),
        "time" => ("-f --format -o --output", 0),

        "stdbuf" => ("-i -o -e", 0),
        "strace" | "ltrace" => ("-e -o -p -s -u", 0),
        "xvfb-run" => ("-n -s -f -e", 0),
        "sshpass" => ("-p -f -d -P", 0),
        "dotenv" | "env-cmd" | "dotenvx" => ("-e -f -v --file", 0),
        "timeout" => ("-s --signal -k --kill-after", 1),
        "taskset" | "chrt" => ("", 1),
        "flock" => ("-w --timeout -E", 1),
        _ => return None,
    })
}

pub(in crate::programs) fn wrapper(name: &str) -> Option<Handler> {
    Some(match name {
        "env" | "cross-env" => env,
        "sudo" | "doas" | "pkexec" | "run0" | "sudoedit" => sudo,
        "su" | "runuser" | "sg" => su,
        "xargs" => xargs::xargs,
        "parallel" => xargs::parallel,
        "watch" | "script" | "tmux" | "screen" | "concurrently" | "hyperfine" | "nix-shell" | "entr"
        | "nodemon" => shell_text_runner,
        _ if shells::is_shell(name) => shells::shell,
        _ if grammar(name).is_some() => plain,
        _ => return None,
    })
}

fn plain(call: &mut Call<'_, '_>) -> Outcome {
    let (valued, operands) = grammar(call.name).unwrap_or_default();
    let (_, rest) = Args::leading(call.arguments, valued);
    match (call.name, rest.get(operands..).unwrap_or_default()) {
        ("flock", [option, text, ..]) if option == "-c" || option == "--command" => call.run_shell(text),
        ("dotenv" | "dotenvx", [verb, rest @ ..]) if verb == "run" => call.run(Args::leading(rest, valued).1),
        ("dotenv" | "dotenvx", [verb, ..]) if verb == "get" || verb == "list" => {
            Outcome::printing(call.read(".env"))
        }
        (_, words) => call.run(words),
    }
}

fn env(call: &mut Call<'_, '_>) -> Outcome {
    let (args, rest) = Args::leading(call.arguments, "-u --unset -C --chdir -S --split-string");
    let (is_dash, rest) = match rest {
        [dash, rest @ ..] if dash == "-" => (true, rest),
        _ => (false, rest),
    };
    let mut command = call.child_in(args.value("-C --chdir"), rest);
    if is_dash || args.has("-i --ignore-environment") {
        command.environment = Environment::empty();
    }
    for name in args.values("-u --unset") {
        command.environment.unset(name);
    }
    take_settings(&mut command);
    match args.value("-S --split-string") {
        Some(text) => {
            command.words.insert(0, "sh".to_owned());
            call.follow_shell(&format!("{text} \"$@\""), &command)
        }
        None if command.words.is_empty() => print_environment(call, &command),
        None => call.run_command(&command),
    }
}

/// Moves leading `NAME=value` words into the environment.
fn take_settings(command: &mut Command) {
    let count = command.words.iter().take_while(|word| word.contains('=')).count();
    for setting in command.words.drain(..count) {
        if let Some((name, value)) = setting.split_once('=') {
            command.environment.export(name, value);
        }
    }
}

fn sudo(call: &mut Call<'_, '_>) -> Outcome {
    let (args, words) =
        Args::leading(call.arguments, "-u --user -g --group -p --prompt -C -D --chdir -T -U -R");
    if args.has("-l --list -V --version -K") || (words.is_empty() && args.has("-k -h")) {
        return Outcome::unknown();
    }
    let user = args.value("-u --user").unwrap_or("root");
    call.report(&system::PRIVILEGE, user, &format!("runs with the rights of {user}"));
    let mut command = call.child_in(args.value("-D --chdir"), words);
    take_settings(&mut command);
    if command.words.is_empty() {
        command.words.push("sh".to_owned());
    }
    call.run_command(&command)
}

fn su(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-c --command -s --shell -u --user -g");
    let user =
        args.value("-u --user").or(args.operands.iter().copied().find(|word| *word != "-")).unwrap_or("root");
    call.report(&system::PRIVILEGE, user, &format!("runs with the rights of {user}"));
    match (args.value("-c --command"), args.dashes) {
        (Some(text), _) => call.run_shell(text),
        (None, Some(before)) => call.run(args.operands_from(before)),
        (None, None) => call.run(&["sh"]),
    }
}

/// Programs that are given their command as shell text.
fn shell_text_runner(call: &mut Call<'_, '_>) -> Outcome {
    let joined = |valued| vec![Args::leading(call.arguments, valued).1.join(" ")];
    let texts: Vec<String> = match call.name {
        "watch" => joined("-n --interval"),
        "entr" => joined(""),
        "nodemon" => call.args("-x --exec").values("-x --exec").map(str::to_owned).collect(),
        "screen" if !call.arguments.iter().any(|word| word == "-X") => {
            return call.run(Args::leading(call.arguments, "-S -c -t").1);
        }
        "tmux" | "screen" => typed_into_terminal(call.arguments).into_iter().collect(),
        "script" | "nix-shell" => {
            call.args("-c --command --run").values("-c --command --run").map(str::to_owned).collect()
        }
        _ => {
            let args = call.args("-n --names -c -w --warmup -r --runs -p --prepare --cleanup -s --setup");
            args.operands
                .iter()
                .copied()
                .chain(args.values("-p --prepare --cleanup --setup"))
                .map(str::to_owned)
                .collect()
        }
    };
    call.disturb();
    for text in texts {
        // Keys that are sent to a terminal need not be shell text at all.
        if matches!(call.name, "tmux" | "screen") && kingsentry_shell::check(&text).is_err() {
            continue;
        }
        // `npm:lint` is how `concurrently` says `npm run lint`.
        let script = text.split_once(':').filter(|(manager, _)| is_one_of(manager, "npm pnpm yarn bun"));
        let outcome = match script {
            Some((_, name)) => call.run(&["run-s", name]),
            None => call.run_shell(&text),
        };
        call.print(&outcome.output);
    }
    Outcome::unknown()
}

fn typed_into_terminal(arguments: &[String]) -> Option<String> {
    let verbs =
        "new new-session new-window neww split-window splitw respawn-pane run-shell run send-keys send stuff";
    let after_verb = arguments.get(arguments.iter().position(|word| is_one_of(word, verbs))? + 1..)?;
    let (_, words) = Args::leading(after_verb, "-s -n -t -c -x -y -e -F");
    let keys = words.iter().map(|word| if is_one_of(word, "Enter C-m C-j") { "\n" } else { word });
    Some(keys.collect::<Vec<_>>().join(" "))
}
