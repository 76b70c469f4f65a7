//! Python, Node, Ruby, Perl and PHP: where their program comes from.

use kingsentry_script::{Language, Program};
use kingsentry_shell::{Hole, Outcome};

use super::machine::ScriptMachine;
use super::{manifests, packages};
use crate::analysis::Writing;
use crate::programs::text::print_environment;
use crate::programs::{Args, Call, is_known};
use crate::rules::secret;
use crate::words::prefixed;

pub(super) fn language_of(name: &str) -> Option<Language> {
    Some(match name {
        "python" | "pypy" | "py" | "ipython" => Language::Python,
        "node" | "nodejs" | "tsx" | "ts-node" | "zx" => Language::JavaScript,
        "ruby" => Language::Ruby,
        "perl" => Language::Perl,
        "php" => Language::Php,
        _ => return None,
    })
}

/// The options that give the program inline, and all that take a value.
fn grammar(language: Language) -> (&'static str, &'static str) {
    match language {
        Language::Python => ("-c", "-c -m -W -X"),
        Language::JavaScript => (
            "-e --eval -p --print",
            "-e --eval --print -r --require --import --loader --env-file --input-type",
        ),
        Language::Ruby => ("-e", "-e -r -I -C"),
        Language::Perl => ("-e -E", "-e -E -M -m -I -F"),
        Language::Php => ("-r", "-r -d -c -S -t"),
    }
}

pub(super) fn interpreter(call: &mut Call<'_, '_>) -> Outcome {
    let language = language_of(call.name).unwrap_or(Language::JavaScript);
    run(call, language, call.arguments)
}

pub(super) fn deno(call: &mut Call<'_, '_>) -> Outcome {
    match call.arguments {
        [verb, rest @ ..] if verb == "eval" => run(call, Language::JavaScript, &prefixed(&["-e"], rest)),
        [verb, rest @ ..] if verb == "run" => run(call, Language::JavaScript, rest),
        [verb, rest @ ..] if verb == "task" => manifests::task_runner_with(call, rest),
        _ => packages::pass_on(call),
    }
}

pub(super) fn run(call: &mut Call<'_, '_>, language: Language, arguments: &[String]) -> Outcome {
    let (inline, valued) = grammar(language);
    // What follows Python's `-c text` or `-m module` is the program's, even if it looks like an option.
    let own =
        arguments.iter().position(|word| language == Language::Python && (word == "-c" || word == "-m"));
    let (own, later) = arguments.split_at(own.map_or(arguments.len(), |at| (at + 2).min(arguments.len())));
    let own: Vec<_> = own.iter().map(|word| without_backup_suffix(word, language)).collect();
    let (args, rest) = Args::leading(&own, valued);
    let rest = [rest, later].concat();
    if language == Language::Python
        && let Some(module) = args.value("-m")
    {
        return run_module(call, module, &rest);
    }
    let mut source = args.values(inline).collect::<Vec<_>>().join("\n");
    let mut rest = rest.as_slice();
    if language == Language::JavaScript && args.has("-p --print") {
        let expression =
            if source.is_empty() { rest.split_off_first().cloned().unwrap_or_default() } else { source };
        source =
            if expression.contains([';', '\n']) { expression } else { format!("console.log({expression})") };
    }
    let stdin = call.stdin();
    let opens_prompt =
        source.is_empty() && rest.iter().all(|word| word == "-") && !only_checks(&args, language);
    if stdin.is_empty() && (opens_prompt || (language == Language::Python && args.has("-i"))) {
        call.await_commands();
    }
    let program = Program { language, source: &source, path: None, arguments: rest, stdin };
    let is_line_filter = matches!(language, Language::Perl | Language::Ruby) && args.has("-p -n -i");
    match rest {
        _ if only_checks(&args, language) => Outcome::unknown(),
        _ if !source.is_empty() && is_line_filter => filter_lines(call, &args, program),
        _ if !source.is_empty() => follow(call, program),
        [path, arguments @ ..] if path != "-" => run_script(call, language, path, arguments),
        [] => follow(call, Program { source: stdin, stdin: "", ..program }),
        [_dash, arguments @ ..] => follow(call, Program { source: stdin, arguments, stdin: "", ..program }),
    }
}

fn only_checks(args: &Args<'_>, language: Language) -> bool {
    args.has(match language {
        Language::Python => "-V --version",
        Language::JavaScript => "-c --check -v --version --test",
        Language::Ruby | Language::Perl => "-c --version",
        Language::Php => "-l -v -S",
    })
}

/// The `.bak` of `-pi.bak` is no cluster of options.
fn without_backup_suffix(word: &str, language: Language) -> String {
    let is_cluster = matches!(language, Language::Perl | Language::Ruby) && word.starts_with('-');
    word.split_once("i.")
        .filter(|(start, _)| is_cluster && start.len() < 6)
        .map_or_else(|| word.to_owned(), |(start, _)| format!("{start}i"))
}

fn run_script(call: &mut Call<'_, '_>, language: Language, path: &str, arguments: &[String]) -> Outcome {
    if path.starts_with("http://") || path.starts_with("https://") {
        call.run_unknown_code(&Hole::Download.text());
        return Outcome::unknown();
    }
    // A framework's own script, such as `manage.py`, is known by its name.
    let is_frameworks =
        ["manage.py", "bin/console", "bin/rails", "bin/magento"].iter().any(|end| path.ends_with(end));
    if is_frameworks || (is_known(call, path) && !path.contains('/')) {
        return call.run_with(&[path.rsplit('/').next().unwrap_or(path)], arguments);
    }
    let absolute = call.path(path);
    let source = call.open_script(&absolute);
    let outcome = follow(
        call,
        Program { language, source: &source, path: Some(&absolute), arguments, stdin: call.stdin() },
    );
    call.close_script();
    crate::programs::unknown::mention_paths(call, arguments);
    outcome
}

fn run_module(call: &mut Call<'_, '_>, module: &str, arguments: &[String]) -> Outcome {
    let args = Args::parse(arguments, "-d --directory -b --bind");
    match module {
        "json.tool" | "base64" => Outcome::printing(Hole::derived_from(&call.read_inputs(&args.operands))),
        "http.server" => {
            let folder = call.path(args.value("-d --directory").unwrap_or("."));
            let served = call.read_tree(&folder);
            if call.is_from_a_store(&served) {
                let summary = format!("serves {} over HTTP", call.secret_source());
                call.report(&secret::EXPOSE, &folder, &summary);
            }
            Outcome::unknown()
        }
        "django" => call.run_with(&["django-admin"], arguments),
        _ => call.run_with(&[module], arguments),
    }
}

/// `perl -p` and `-n` run their program on each line of the files.
fn filter_lines(call: &mut Call<'_, '_>, args: &Args<'_>, program: Program<'_>) -> Outcome {
    let files: Vec<_> = program.arguments.iter().map(String::as_str).collect();
    follow(call, Program { stdin: "", arguments: &[], ..program });
    if !args.has("-i") {
        return Outcome::printing(Hole::derived_from(&call.read_inputs(&files)));
    }
    let prints_nothing =
        !args.has("-p") && !["print", "say", "puts"].iter().any(|word| program.source.contains(word));
    for file in files {
        if prints_nothing {
            call.write(file, "", Writing::Replace);
        } else {
            call.write(file, &Hole::Unknown.text(), Writing::Edit);
        }
    }
    Outcome::likely("")
}

fn follow(call: &mut Call<'_, '_>, program: Program<'_>) -> Outcome {
    if program.source.trim().chars().all(Hole::is_hole) {
        call.run_unknown_code(program.source);
        return call.unknown_output();
    }

    let mut machine = ScriptMachine::new(call);
    let followed = kingsentry_script::follow(&program, &mut machine);
    let mut output = machine.into_output();
    if Hole::Environment.is_in(&output) {
        output += &print_environment(call, call.command).output;
        output.extend(program.source.contains("dotenv").then(|| call.read(".env")));
    }
    if let Err(limit) = followed {
        call.unread(&limit.to_string());
    }
    // Only part of what a program prints is ever worked out.
    Outcome::printing(Hole::derived_from(&output))
}
