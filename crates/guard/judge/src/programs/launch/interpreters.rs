//! Python, Node, Ruby, Perl and PHP: where their program comes from.

use std::path::Path;

use kingsentry_messages::script as say;
use kingsentry_script::{Language, Program};
use kingsentry_shell::{Hole, MAX_SOURCE_BYTES, Outcome};

use super::machine::ScriptMachine;
use super::options::Options;
use super::{gaps, node};
use crate::analysis::{Follow, Writing};
use crate::programs::text::print_environment;
use crate::programs::{Args, Call, either, is_known};
use crate::rules::secret;
use crate::words::{is_one_of, prefixed};

pub(super) fn language_of(name: &str) -> Option<Language> {
    Some(match name {
        "python" | "pypy" | "py" | "ipython" => Language::Python,
        "node" | "nodejs" | "tsx" | "ts-node" | "ts-node-esm" | "babel-node" | "vite-node" | "esno"
        | "jiti" | "zx" => Language::JavaScript,
        "ruby" => Language::Ruby,
        "perl" => Language::Perl,
        "php" => Language::Php,
        _ => return None,
    })
}

/// An interpreter's command line.
struct Grammar {
    /// The options that give the program itself.
    inline: &'static str,
    /// The options that load other code before it.
    preloading: &'static str,
    /// The options with which it is not run.
    checking: &'static str,
    options: Options,
    /// Those of its programs' files.
    extensions: &'static str,
}

fn grammar(language: Language) -> Grammar {
    let (inline, preloading, checking, options, extensions) = match language {
        Language::Python => (
            "-c",
            "",
            "-V --version",
            Options::new("-c -m -W -X", "-b -B -d -E -i -I -O -P -q -s -S -u -v -x"),
            "py pyw",
        ),
        Language::JavaScript => (
            "-e --eval -p --print",
            "-r --require --import --loader --preload",
            "-c --check -v --version --test",
            Options::new(
                "-e --eval --print -r --require --import --loader --preload --env-file --input-type --run",
                "-p -A",
            ),
            "js mjs cjs jsx ts mts cts tsx",
        ),
        Language::Ruby => {
            ("-e", "", "-c --version", Options::new("-e -r -I -C -E", "-a -i -l -n -p -v -w"), "rb")
        }
        Language::Perl => (
            "-e -E",
            "",
            "-c --version",
            Options::new("-e -E -M -m -I -F", "-a -i -l -n -p -s -T -w"),
            "pl pm t",
        ),
        Language::Php => ("-r", "", "-l -v -S", Options::new("-r -d -c -S -t", "-f -n -q"), "php"),
    };
    Grammar { inline, preloading, checking, options, extensions }
}

pub(super) fn interpreter(call: &mut Call<'_, '_>) -> Outcome {
    let language = language_of(call.name).unwrap_or(Language::JavaScript);
    match call.arguments {
        [verb, rest @ ..] if verb == "watch" && call.name == "tsx" => run(call, language, rest),
        arguments => run(call, language, arguments),
    }
}

pub(super) fn run(call: &mut Call<'_, '_>, language: Language, arguments: &[String]) -> Outcome {
    let grammar = grammar(language);
    // What follows Python's `-c text` or `-m module` is the program's, even if it looks like an option.
    let own =
        arguments.iter().position(|word| language == Language::Python && (word == "-c" || word == "-m"));
    let (own, later) = arguments.split_at(own.map_or(arguments.len(), |at| (at + 2).min(arguments.len())));
    let own: Vec<_> = own.iter().map(|word| without_attached_value(word, language)).collect();
    let mut readings = grammar.options.readings(&own);
    // The value of an unlisted option is often a file too, but not one in this language.
    let names_program = |(args, rest): &(Args<'_>, &[String])| {
        let extension = rest.first().and_then(|path| Path::new(path).extension()?.to_str());
        args.has(grammar.inline)
            || args.has("-m")
            || extension.is_some_and(|it| is_one_of(it, grammar.extensions))
    };
    if readings.iter().any(names_program) {
        readings.retain(names_program);
    } else {
        readings.truncate(1);
    }
    let outcomes =
        readings.iter().map(|(args, rest)| run_reading(call, language, args, &[rest, later].concat()));
    either(outcomes).unwrap_or_else(Outcome::unknown)
}

fn run_reading(call: &mut Call<'_, '_>, language: Language, args: &Args<'_>, mut rest: &[String]) -> Outcome {
    let grammar = grammar(language);
    args.values(grammar.preloading).for_each(|module| call.unfollowed(module));
    match (language, args.value("-m"), args.value("--run")) {
        (Language::Python, Some(module), _) => return run_module(call, module, rest),
        (Language::JavaScript, _, Some(script)) => {
            return node::run_script(call, ".", &prefixed(&[script], rest)).unwrap_or_else(Outcome::unknown);
        }
        _ if args.has(grammar.checking) => {
            if args.has("--test -S") {
                call.unfollowed(call.name);
            }
            return Outcome::unknown();
        }
        _ => {}
    }
    let mut source = args.values(grammar.inline).collect::<Vec<_>>().join("\n");
    let prints_value = language == Language::JavaScript && args.has("-p --print");
    if prints_value && source.is_empty() {
        source = rest.split_off_first().cloned().unwrap_or_default();
    }
    let stdin = call.stdin();
    let opens_prompt = source.is_empty() && rest.iter().all(|word| word == "-");
    if stdin.is_empty() && (opens_prompt || (language == Language::Python && args.has("-i"))) {
        call.await_commands();
    }
    let program = Program { language, source: &source, path: None, arguments: rest, stdin, prints_value };
    let is_line_filter = matches!(language, Language::Perl | Language::Ruby) && args.has("-p -n -i");
    match rest {
        _ if !source.is_empty() && is_line_filter => filter_lines(call, args, program),
        _ if !source.is_empty() => follow(call, program),
        [path, arguments @ ..] if path != "-" && path != "/dev/stdin" => {
            run_script(call, language, path, arguments)
        }
        _ => follow(
            call,
            Program { source: stdin, arguments: rest.get(1..).unwrap_or_default(), stdin: "", ..program },
        ),
    }
}

/// The `.bak` of `-pi.bak` and the `:no-deprecated` of `-W:no-deprecated` are no clusters of options.
fn without_attached_value(word: &str, language: Language) -> String {
    let takes_rest = match language {
        Language::Perl => "iCDdVx",
        Language::Ruby => "iKWx",
        _ => "",
    };
    // Letters that are switches may come before it.
    let cluster =
        word.strip_prefix('-').unwrap_or_default().trim_start_matches(|it| "0123456789alnpw".contains(it));
    match cluster.strip_prefix(|letter| takes_rest.contains(letter)) {
        // In `-pie` the `e` is meant as `-e`, and with a blank the word is code, such as `-d "x" and ...`.
        Some(value) if value != "e" && !value.contains(' ') => {
            word.strip_suffix(value).unwrap_or(word).to_owned()
        }
        _ => word.to_owned(),
    }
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
    // A folder or a name without its extension stands for a file too.
    let endings: &[_] = match language {
        Language::Python => &["", "/__main__.py"],
        Language::JavaScript => &["", ".js", ".ts", "/index.js", "/index.ts"],
        _ => &[""],
    };
    let file = first_file(call, path, endings).unwrap_or_else(|| call.path(path));
    let source = call.open_script(&file);
    let source = text_before_edit(call, &file, &source).unwrap_or_default() + &source;
    let stdin = call.stdin();
    let outcome = follow(
        call,
        Program { language, source: &source, path: Some(&file), arguments, stdin, prints_value: false },
    );
    call.close_script();
    crate::programs::unknown::mention_paths(call, arguments);
    outcome
}

/// Of a file that this call has edited, as with `sed -i`, only the new parts are known. Most of the old text is still there.
fn text_before_edit(call: &Call<'_, '_>, path: &str, source: &str) -> Option<String> {
    source.strip_prefix(Hole::Unknown.as_char()).filter(|new_parts| !new_parts.is_empty())?;
    Some(call.files().original_text(&call.resolve(path, Follow::Links)?.real, MAX_SOURCE_BYTES)? + "\n")
}

fn first_file(call: &Call<'_, '_>, start: &str, endings: &[&str]) -> Option<String> {
    let mut paths = endings.iter().map(|ending| call.path(&format!("{start}{ending}")));
    paths.find(|path| call.exists(path) && !call.is_directory(path))
}

fn run_module(call: &mut Call<'_, '_>, module: &str, arguments: &[String]) -> Outcome {
    let args = Args::parse(arguments, "-d --directory -b --bind");
    match module {
        "json.tool" | "base64" => Outcome::printing(Hole::derived_from(&call.read_inputs(&args.operands))),
        "http.server" => {
            let folder = call.path(args.value("-d --directory").unwrap_or("."));
            let served = call.read_tree(&folder);
            if call.is_from_a_store(&served) {
                call.report(&secret::EXPOSE, &*folder, say::serves(call.secret_source()));
            }
            Outcome::unknown()
        }
        "django" => call.run_with(&["django-admin"], arguments),
        _ if !is_known(call, module)
            && let Some(file) = first_file(call, &module.replace('.', "/"), &[".py", "/__main__.py"]) =>
        {
            run_script(call, Language::Python, &file, arguments)
        }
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
    let gaps = kingsentry_script::follow(&program, &mut machine);
    let mut output = machine.into_output();
    if Hole::Environment.is_in(&output) {
        output += &print_environment(call, call.command).output;
        output.extend(program.source.contains("dotenv").then(|| call.read(".env")));
    }
    gaps::report(call, &gaps);
    // Only part of what a program prints is ever worked out.
    Outcome::printing(Hole::derived_from(&output))
}
