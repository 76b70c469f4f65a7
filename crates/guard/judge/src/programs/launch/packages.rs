//! Package managers, as far as they run scripts and other programs.

use std::path::Path;

use kingsentry_script::Language;
use kingsentry_shell::{Hole, Outcome};

use super::manifests::{self, Manifest};
use super::{interpreters, workspaces};
use crate::programs::{Args, Call, machine, services};
use crate::rules::persistence;
use crate::words::is_one_of;

const NODE_VALUED: &str = "--prefix -C --dir --cwd -w --workspace --filter -F --registry --loglevel --tag";
const RUNNER_VALUED: &str = "
    -p --package --from --with --python --project --directory --extra --group --env-file -n --name --prefix -e
    --environment --spec --index-url --using --node --with-requirements";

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

pub(super) fn node_manager(call: &mut Call<'_, '_>) -> Outcome {
    let valued = if call.name == "npm" { NODE_VALUED.to_owned() } else { NODE_VALUED.replace(" -w ", " ") };
    let (global, words) = Args::leading(call.arguments, &valued);
    let all = call.args(&valued);
    let directory = call.path(all.value("--prefix -C --dir --cwd").unwrap_or("."));
    let Some((members, words)) = workspaces::chosen(call, &directory, &all, words) else {
        return run_verb(call, &global, &valued, &directory, words);
    };
    let output: String =
        members.iter().map(|member| run_verb(call, &global, &valued, member, words).output).collect();
    pass_on(call);
    Outcome::printing(output)
}

/// What a Node package manager does in one package.
fn run_verb(
    call: &mut Call<'_, '_>,
    global: &Args<'_>,
    valued: &str,
    directory: &str,
    words: &[String],
) -> Outcome {
    let all = call.args(valued);
    let (verb, rest) = words.split_first().map_or(("install", words), |(verb, rest)| (verb.as_str(), rest));
    match verb {
        _ if call.name == "bun" && (global.has("-e --eval -p --print") || verb.contains('.')) => {
            interpreters::run(call, Language::JavaScript, call.arguments)
        }
        "exec" | "x" | "dlx" => run_package(call, directory, rest),
        "create" if let [starter, arguments @ ..] = rest => {
            let arguments: Vec<_> = arguments.iter().filter(|word| *word != "--").collect();
            call.run_with(&[&format!("create-{starter}")], &arguments)
        }
        "run" | "run-script" => match Args::leading(rest, valued).1 {
            [name, arguments @ ..] => {
                run_script(call, directory, name, arguments).unwrap_or_else(|| match call.name {
                    "bun" if name.contains('.') => interpreters::run(call, Language::JavaScript, rest),
                    "npm" => pass_on(call),
                    _ => run_package(call, directory, rest),
                })
            }
            [] => Outcome::unknown(),
        },
        "install" | "i" | "ci"
            if all.operands.len() <= 1 && !all.has("--ignore-scripts -g --global -v --version") =>
        {
            run_script(call, directory, "install", &[]);
            run_script(call, directory, "prepare", &[]);
            pass_on(call)
        }
        _ if is_built_in(call.name, verb) => pass_on(call),
        _ => {
            run_script(call, directory, if verb == "t" { "test" } else { verb }, rest).unwrap_or_else(|| {
                // Yarn, pnpm and Bun take the name of an installed program too.
                let is_program = call.name != "npm" && !rest.is_empty() && is_installable(verb);
                if is_program { call.run(words) } else { pass_on(call) }
            })
        }
    }
}

fn is_installable(name: &str) -> bool {
    matches!(name, "rimraf" | "shx" | "tsx" | "ts-node" | "node" | "dotenv")
        || is_one_of(name, "turbo lerna nx")
        || (services::handler(name).is_some() && name != "npm")
}

/// Runs a script of the nearest `package.json`. `None` if there is none.
fn run_script(call: &mut Call<'_, '_>, directory: &str, name: &str, arguments: &[String]) -> Option<Outcome> {
    // npm keeps for itself the options that stand before `--`.
    let is_npms = |word: &&String| call.name == "npm" && word.starts_with('-') && *word != "--";
    let passed: Vec<_> = arguments.iter().skip_while(is_npms).cloned().collect();
    Manifest::nearest(call, directory, "npm")?.run(call, name, &passed)
}

/// `npm-run-all`, whose operands are patterns for the names of scripts.
pub(super) fn run_all(call: &mut Call<'_, '_>) -> Outcome {
    let Some(manifest) = Manifest::nearest(call, &call.path("."), "npm") else { return Outcome::unknown() };
    let mut output = Hole::Unknown.text();
    for pattern in call.args("--max-parallel").operands {
        for name in manifest.tasks_like(pattern.split(' ').next().unwrap_or(pattern)) {
            output.extend(manifest.run(call, name, &[]).map(|outcome| outcome.output));
        }
    }
    Outcome::printing(output)
}

pub(super) fn package_runner(call: &mut Call<'_, '_>) -> Outcome {
    run_package(call, ".", call.arguments)
}

fn run_package(call: &mut Call<'_, '_>, directory: &str, arguments: &[String]) -> Outcome {
    let (args, words) = Args::leading(arguments, &format!("{RUNNER_VALUED} -c --call"));
    if let Some(text) = args.value("-c --call") {
        return call.run_shell(text);
    }
    let mut command = call.child_in(Some(args.value("--directory").unwrap_or(directory)), words);
    match command.words.first_mut() {
        Some(package) if package.contains("://") || package.starts_with("github:") => {
            call.run_unknown_code(&Hole::Download.text());
        }
        Some(script) if Path::new(script).extension().is_some_and(|extension| extension == "py") => {
            command.words.insert(0, "python".to_owned());
        }
        Some(_) if args.has("-m --module") => {
            _ = command.words.splice(..0, ["python", "-m"].map(str::to_owned));
        }
        // `@scope/tool` and `tool-cli` install a program that is called `tool`.
        Some(package) if !package.starts_with(['.', '/']) && !crate::programs::is_known(call, package) => {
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
    let (global, words) = Args::leading(call.arguments, "--directory -C --project");
    if let Some(outcome) = manifests::run_own_task(call, words) {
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
    run_package(call, global.value("--directory -C").unwrap_or("."), rest.unwrap_or_default())
}

/// Leaves the call to the families that know about installing and publishing.
pub(super) fn pass_on(call: &mut Call<'_, '_>) -> Outcome {
    machine::judge_global_install(call);
    if let ["config", "set", key, ..] | ["set", key, ..] = call.args("").operands.as_slice()
        && key.contains("registry")
    {
        call.report(
            &persistence::STARTUP_FILE,
            key,
            "changes where packages are installed from, from now on",
        );
    }
    if let Some(handler) = services::handler(call.name) {
        return handler(call);
    }
    services::judge_verbs(call)
}
