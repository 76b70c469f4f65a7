//! Programs that run the command which follows them.

use kingsentry_messages::script as say;
use kingsentry_shell::{Command, Environment, Outcome};

use super::options::Options;
use super::{shell_text, shells, xargs};
use crate::programs::text::print_environment;
use crate::programs::{Args, Call, Handler};
use crate::rules::system;

const ENV: Options = Options::new(
    "-u --unset -C --chdir -S --split-string -P -a --argv0",
    "-i -0 -v --ignore-environment --null",
);
const SUDO: Options = Options::new(
    "-u --user -g --group -p --prompt -C -D --chdir -T -U -R",
    "-A -b -B -E -e -H -i -K -k -l -n -P -S -s -V -v --preserve-env --login --shell --stdin --set-home",
);

/// A wrapper's options, and how many operands come before the command.
fn grammar(name: &str) -> Option<(Options, usize)> {
    let (valued, switches, operands) = match name {
        "nohup" | "setsid" | "busybox" | "toybox" | "shx" | "chronic" | "unbuffer" | "corepack"
        | "torsocks" | "proxychains" | "proxychains4" | "valgrind" | "fakeroot" | "noglob" | "exec"
        | "builtin" | "unshare" | "setpriv" | "prlimit" | "firejail" | "eatmydata" | "numactl"
        | "taskpolicy" => ("", "", 0),
        "caffeinate" => ("-t -w", "-d -i -m -s -u", 0),
        "sandbox-exec" => ("-f -n -p -D", "", 0),
        "nice" | "ionice" => ("-n --adjustment -c --class", "-0 -1 -2 -3 -4 -5 -6 -7 -8 -9 -t", 0),
        "time" => ("-f --format -o --output", "-a -h -l -p -v", 0),
        "stdbuf" => ("-i -o -e", "", 0),
        "strace" | "ltrace" => ("-e -o -p -s -u", "-c -f -t -T -y", 0),
        "xvfb-run" => ("-n -s -f -e", "-a --auto-servernum", 0),
        "sshpass" => ("-p -f -d -P", "-e", 0),
        "dotenv" | "env-cmd" | "dotenvx" => ("-e -f -v --file", "", 0),
        "timeout" => ("-s --signal -k --kill-after", "-v --foreground --preserve-status", 1),
        "taskset" | "chrt" => ("", "-a -b -c -f -i -o -r", 1),
        "flock" => ("-w --timeout -E", "-e -n -o -s -x --nonblock --exclusive --shared", 1),
        "lockf" => ("-t", "-k -n -s -w", 1),
        _ => return None,
    };
    Some((Options::new(valued, switches), operands))
}

pub(in crate::programs) fn wrapper(name: &str) -> Option<Handler> {
    Some(match name {
        "env" | "cross-env" => env,
        "arch" => arch,
        "sudo" | "doas" | "pkexec" | "run0" | "sudoedit" => sudo,
        "su" | "runuser" | "sg" => su,
        "xargs" => xargs::xargs,
        "parallel" => xargs::parallel,
        _ if shells::is_shell(name) => shells::shell,
        _ if grammar(name).is_some() => plain,
        _ => return shell_text::handler(name),
    })
}

fn plain(call: &mut Call<'_, '_>) -> Outcome {
    let (options, operands) = grammar(call.name).unwrap_or_default();
    options.run_each(call, call.arguments, |call, _, rest| {
        match (call.name, rest.get(operands..).unwrap_or_default()) {
            ("flock", [option, text, ..]) if option == "-c" || option == "--command" => call.run_shell(text),
            ("dotenv" | "dotenvx", [verb, rest @ ..]) if verb == "run" => {
                options.run_each(call, rest, |call, _, words| call.run(words))
            }
            ("dotenv" | "dotenvx", [verb, ..]) if verb == "get" || verb == "list" => {
                Outcome::printing(call.read(".env"))
            }
            (_, words) => call.run(words),
        }
    })
}

/// macOS's `arch`, whose options are whole words such as `-arm64e`. With no command it prints a name.
fn arch(call: &mut Call<'_, '_>) -> Outcome {
    let (mut words, mut settings) = (call.arguments, vec!["env"]);
    while let [option, rest @ ..] = words
        && option.starts_with('-')
    {
        words = rest;
        if matches!(option.as_str(), "-arch" | "-d" | "-e") {
            settings.extend(words.split_off_first().filter(|_| option == "-e").map(String::as_str));
        }
    }
    if words.is_empty() { Outcome::unknown() } else { call.run_with(&settings, words) }
}

fn env(call: &mut Call<'_, '_>) -> Outcome {
    ENV.run_each(call, call.arguments, run_in_environment)
}

fn run_in_environment(call: &mut Call<'_, '_>, args: &Args<'_>, rest: &[String]) -> Outcome {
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
    SUDO.run_each(call, call.arguments, |call, args, words| {
        if args.has("-l --list -V --version -K") || (words.is_empty() && args.has("-k -h")) {
            return Outcome::unknown();
        }
        let user = args.value("-u --user").unwrap_or("root");
        call.report(&system::PRIVILEGE, user, say::runs_as(user));
        let mut command = call.child_in(args.value("-D --chdir"), words);
        take_settings(&mut command);
        if command.words.is_empty() {
            command.words.push("sh".to_owned());
        }
        call.run_command(&command)
    })
}

fn su(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-c --command --session-command -s --shell -u --user -g");
    let user =
        args.value("-u --user").or(args.operands.iter().copied().find(|word| *word != "-")).unwrap_or("root");
    call.report(&system::PRIVILEGE, user, say::runs_as(user));
    match (args.value("-c --command --session-command"), args.dashes) {
        (Some(text), _) => call.run_shell(text),
        (None, Some(before)) => call.run(args.operands_from(before)),
        (None, None) => call.run(&["sh"]),
    }
}
