//! npm, pnpm, Yarn, Bun and Deno, as far as they run scripts and other programs.

use kingsentry_script::Language;
use kingsentry_script::tasks::Runner;
use kingsentry_shell::Outcome;

use super::manifests::{Package, run_task};
use super::options::Options;
use super::packages::{pass_on, run_package};
use super::{interpreters, workspaces};
use crate::programs::{Args, Call, either, services};
use crate::words::{is_one_of, prefixed};

const SWITCHES: &str = "
    -s -q -g --global -r --if-present --parallel --stream --workspaces --ws --ignore-scripts --frozen-lockfile
    --offline --prefer-offline --bun -b --watch --hot --smol --workspace-root --production -w";
const NPM: Options = Options::new("--prefix -C -w --workspace --registry --loglevel --tag", SWITCHES);
const OTHERS: Options =
    Options::new("--prefix -C --dir --cwd --workspace --filter -F --registry --loglevel --tag", SWITCHES);
const DENO: Options = Options::new("-L --log-level", "-q -A");
const DENO_TASK: Options = Options::new("--cwd -c --config -f --filter", "-q -r --eval");

/// Whether a verb means the manager's own work, even if a script has the same name.
fn is_built_in(manager: &str, verb: &str) -> bool {
    let shared =
        "install i ci add remove publish pack version link unlink update upgrade audit config init why";
    let own = match manager {
        "npm" => return !is_one_of(verb, "test t start stop restart"),
        "bun" => "test build pm repl outdated patch info",
        "pnpm" => {
            "dedupe deploy doctor env fetch import licenses list ls outdated patch prune rebuild setup store"
        }
        _ => "cache info licenses list outdated",
    };
    is_one_of(verb, shared) || is_one_of(verb, own)
}

fn options(call: &Call<'_, '_>) -> Options {
    if call.name == "npm" { NPM } else { OTHERS }
}

pub(super) fn manager(call: &mut Call<'_, '_>) -> Outcome {
    let all = call.args(options(call).valued);
    let directory = call.path(all.value("--prefix -C --dir --cwd").unwrap_or("."));
    options(call).run_each(call, call.arguments, |call, global, words| {
        if call.name == "bun" && global.has("-e --eval -p --print") {
            return interpreters::run(call, Language::JavaScript, call.arguments);
        }
        let Some((members, words)) = workspaces::chosen(call, &directory, &all, words) else {
            return run_verb(call, &directory, words).unwrap_or_else(|| pass_on(call));
        };
        let outcome = either(members.iter().filter_map(|member| run_verb(call, member, words)));
        let own = pass_on(call);
        outcome.unwrap_or(own)
    })
}

/// What a manager runs in one package. `None` if the verb is its own work.
fn run_verb(call: &mut Call<'_, '_>, directory: &str, words: &[String]) -> Option<Outcome> {
    let (verb, rest) = words.split_first().map_or(("install", words), |(verb, rest)| (verb.as_str(), rest));
    match verb {
        "exec" | "x" | "dlx" => Some(run_package(call, directory, rest)),
        "create" if let [starter, arguments @ ..] = rest => {
            let arguments: Vec<_> = arguments.iter().filter(|word| *word != "--").collect();
            Some(call.run_with(&[&format!("create-{starter}")], &arguments))
        }
        "run" | "run-script" => Some(options(call).run_each(call, rest, |call, _, words| {
            run_script(call, directory, words).unwrap_or_else(|| match call.name {
                _ if words.is_empty() => Outcome::unknown(),
                "bun" if is_file(words) => run_with_bun(call, directory, words),
                "npm" => pass_on(call),
                _ => run_package(call, directory, words),
            })
        })),
        "install" | "i" | "ci" => {
            let all = call.args(options(call).valued);
            if all.sure_operands().count() <= 1 && !all.has("--ignore-scripts -g --global -v --version") {
                for script in ["install", "prepare"] {
                    run_script(call, directory, &[script.to_owned()]);
                }
            }
            None
        }
        _ if is_built_in(call.name, verb) => None,
        "t" => run_script(call, directory, &prefixed(&["test"], rest)),
        _ => run_script(call, directory, words).or_else(|| match call.name {
            "bun" if is_file(words) => Some(run_with_bun(call, directory, words)),
            // Yarn, pnpm and Bun take the name of an installed program too.
            _ => (call.name != "npm" && !rest.is_empty() && is_installable(verb))
                .then(|| call.run_command(&call.child_in(Some(directory), words))),
        }),
    }
}

fn is_file(words: &[String]) -> bool {
    words.first().is_some_and(|word| word.contains('.') || word == "-")
}

/// Bun runs shell scripts too.
fn run_with_bun(call: &mut Call<'_, '_>, directory: &str, words: &[String]) -> Outcome {
    let is_shell = words.first().is_some_and(|file| file.rsplit('.').next() == Some("sh"));
    call.run_command(
        &call.child_in(Some(directory), &prefixed(&[if is_shell { "sh" } else { "node" }], words)),
    )
}

fn is_installable(name: &str) -> bool {
    is_one_of(name, "rimraf shx dotenv cross-env concurrently run-s run-p npm-run-all turbo lerna nx")
        || interpreters::language_of(name) == Some(Language::JavaScript)
        || (services::handler(name).is_some() && name != "npm")
}

/// Runs the script that `words` start with. `None` if the nearest `package.json` has none.
pub(super) fn run_script(call: &mut Call<'_, '_>, directory: &str, words: &[String]) -> Option<Outcome> {
    let (name, arguments) = words.split_first()?;
    // npm keeps for itself the options that stand before `--`.
    let is_npms = |word: &&String| call.name == "npm" && word.starts_with('-') && *word != "--";
    let passed: Vec<_> = arguments.iter().skip_while(is_npms).cloned().collect();
    let package = Package::nearest(call, directory, Runner::Npm, name)?;
    // pnpm takes `/^build:/` for a pattern.
    match name.strip_prefix('/').and_then(|name| name.strip_suffix('/')) {
        Some(regex) => {
            let start =
                regex.strip_prefix('^').and_then(|rest| rest.split(|it| ".*+?([|$\\".contains(it)).next());
            package.run_matching(call, &format!("{}*", start.unwrap_or_default()), &passed)
        }
        None => package.run(call, name, &passed),
    }
}

/// `npm-run-all`, whose operands are patterns for the names of scripts, each with its arguments.
pub(super) fn run_all(call: &mut Call<'_, '_>) -> Outcome {
    let tasks = call.args("--max-parallel --npm-path").operands.into_iter();
    let outcomes = tasks.filter_map(|task| {
        run_task(call, Runner::Npm, ".", &task.split_whitespace().map(String::from).collect::<Vec<_>>())
    });
    either(outcomes).unwrap_or_else(Outcome::unknown)
}

pub(super) fn deno(call: &mut Call<'_, '_>) -> Outcome {
    DENO.run_each(call, call.arguments, |call, _, words| match words {
        [verb, rest @ ..] if verb == "eval" => {
            Options::new("--ext", "-p --print").run_each(call, rest, |call, _, code| {
                interpreters::run(call, Language::JavaScript, &prefixed(&["-e"], code))
            })
        }
        [verb, rest @ ..] if verb == "task" => DENO_TASK.run_each(call, rest, deno_task),
        [verb, rest @ ..] if verb == "run" => deno_run(call, rest),
        _ if is_file(words) => deno_run(call, words),
        _ => pass_on(call),
    })
}

/// `deno run` takes a file, a package or the name of a task.
fn deno_run(call: &mut Call<'_, '_>, arguments: &[String]) -> Outcome {
    match Args::leading(arguments, "-c --config").1 {
        [package, rest @ ..] if let Some(name) = package.strip_prefix("npm:") => {
            run_package(call, ".", &prefixed(&[name], rest))
        }
        words
            if !is_file(words)
                && let Some(outcome) = run_task(call, Runner::Deno, ".", words) =>
        {
            outcome
        }
        // Deno's `-c` and `-r` mean other things than Node's.
        _ => {
            let renamed = arguments.iter().map(|word| match word.as_str() {
                "-c" => "--config",
                "-r" | "--check" => "-A",
                other => other,
            });
            interpreters::run(call, Language::JavaScript, &renamed.map(String::from).collect::<Vec<_>>())
        }
    }
}

fn deno_task(call: &mut Call<'_, '_>, args: &Args<'_>, words: &[String]) -> Outcome {
    let folder = args.value("-c --config").and_then(|file| file.rsplit_once('/')).map(|(folder, _)| folder);
    let directory = call.path(folder.or(args.value("--cwd")).unwrap_or("."));
    let outcome = match words {
        _ if args.has("--eval") => Some(call.run_shell(&words.join(" "))),
        [name, arguments @ ..] if args.has("-r --recursive -f --filter") => {
            let members = workspaces::packages(
                call,
                Runner::Deno,
                &directory,
                &args.values("-f --filter").collect::<Vec<_>>(),
            );
            either(members.iter().filter_map(|member| member.run_matching(call, name, arguments)))
        }
        _ => run_task(call, Runner::Deno, &directory, words),
    };
    outcome.unwrap_or_else(|| pass_on(call))
}
