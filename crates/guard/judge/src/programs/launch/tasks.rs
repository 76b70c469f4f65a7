//! `make`, `just` and `task`, whose files are languages of their own.

use std::path::Path;

use kingsentry_script::Machine;
use kingsentry_script::tasks::{Plan, Request, TASKFILE_NAMES, just_plan, make_plan, taskfile_plan};
use kingsentry_shell::{Hole, Outcome, absolute, normalize};

use super::machine::ScriptMachine;
use super::options::Options;
use super::packages::pass_on;
use super::plans::Invocation;
use crate::programs::{Args, Call, either};

const MAKE: Options = Options::new(
    "-C --directory -f --file --makefile -I --include-dir -o --old-file -W --what-if -E --eval",
    "-B -b -d -e -i -j --jobs -k --keep-going -l -L -p -r -R -s -S -w --always-make --ignore-errors --trace",
);
const JUST: Options = Options::new(
    "-f --justfile -d --working-directory --set --shell --shell-arg --color --dotenv-filename -E --dotenv-path",
    "-q -v -u -g --unstable --highlight --timestamp --one",
);
const TASK: Options = Options::new(
    "-d --dir -t --taskfile -C --concurrency -o --output -I --interval --sort",
    "-f -g -p --parallel -s -v -w --watch -x --exit-code -c --color",
);

/// A runner's command line, as far as it matters to what is run.
struct Run<'a> {
    plan: fn(&Request<'_>, &mut dyn Machine) -> Plan,
    /// Its task files. Several are read as one.
    paths: &'a [String],
    directory: &'a str,
    /// Text that is read before them.
    prelude: &'a str,
    words: &'a [String],
    overrides: &'a [String],
}

impl Run<'_> {
    fn follow(&self, call: &mut Call<'_, '_>) -> Outcome {
        let Some((path, further)) = self.paths.split_first() else { return pass_on(call) };
        let directory = normalize(Path::new(self.directory)).to_string_lossy().into_owned();
        let words = [self.words, self.overrides].concat();
        Invocation { path, directory: &directory, words: &words }.run(call, |call, source| {
            let source = if path == "/dev/stdin" { call.stdin() } else { source };
            let is_unknown = !source.is_empty() && source.trim().chars().all(Hole::is_hole);
            if is_unknown || Hole::Download.is_in(source) {
                call.run_unknown_code(source);
            }
            let includes = further.iter().flat_map(|path| ["\ninclude ", path]);
            let source: String =
                [self.prelude, if is_unknown { "" } else { source }].into_iter().chain(includes).collect();
            let mut machine = ScriptMachine::new(call);
            machine.change_directory(&directory);
            (self.plan)(
                &Request { path, source: &source, words: self.words, overrides: self.overrides },
                &mut machine,
            )
        })
    }
}

pub(super) fn make(call: &mut Call<'_, '_>) -> Outcome {
    // The `target` of `-Otarget` is no cluster of options.
    let arguments: Vec<_> = call.arguments.iter().filter(|word| !word.starts_with("-O")).cloned().collect();
    let args = Args::parse(&arguments, MAKE.valued).with_switches(MAKE.switches);
    if args.has("-n --dry-run --just-print --recon -q --question -t --touch -v --version") {
        return Outcome::unknown();
    }
    let directory =
        args.values("-C --directory").fold(call.path("."), |base, folder| absolute(&base, folder));
    let mut paths: Vec<_> =
        args.values("-f --file --makefile").map(|file| task_file(&directory, file)).collect();
    if paths.is_empty() {
        paths.extend(first_present(call, Path::new(&directory), &["GNUmakefile", "makefile", "Makefile"]));
    }
    // The count of `-j 4` is no target.
    let is_word = |word: &&str| word.parse::<f32>().is_err() && !word.chars().all(Hole::is_hole);
    let (overrides, targets) = settings_and_names(args.operands.iter().copied().filter(is_word));
    let prelude: String = args.values("-E --eval").flat_map(|text| [text, "\n"]).collect();
    let run = Run {
        plan: make_plan,
        paths: &paths,
        directory: &directory,
        prelude: &prelude,
        words: &targets,
        overrides: &overrides,
    };
    let is_sure = args
        .sure_operands()
        .chain(args.tail().iter().copied())
        .any(|word| targets.iter().any(|it| it == word));
    if !targets.is_empty() && !is_sure {
        Run { words: &[], ..run }.follow(call);
    }
    run.follow(call)
}

pub(super) fn just(call: &mut Call<'_, '_>) -> Outcome {
    let arguments = without_set(call.arguments);
    either(JUST.readings(&arguments).iter().map(|(args, words)| run_just(call, args, words)))
        .unwrap_or_else(Outcome::unknown)
}

/// `--set NAME VALUE` is the one option with two values. It becomes `--set=NAME=VALUE`.
fn without_set(mut arguments: &[String]) -> Vec<String> {
    let mut words = Vec::new();
    while let Some(word) = arguments.split_off_first() {
        let setting = if word == "--set" { arguments.split_off(..2) } else { None };
        words.push(setting.map_or_else(|| word.clone(), |setting| format!("--set={}", setting.join("="))));
    }
    words
}

fn run_just(call: &mut Call<'_, '_>, args: &Args<'_>, words: &[String]) -> Outcome {
    if args.has(
        "-n --dry-run -l --list -s --show --summary --dump --evaluate --fmt --version --init --variables",
    ) {
        return Outcome::unknown();
    }
    let (overrides, words) = words.split_at(words.iter().take_while(|word| word.contains('=')).count());
    let overrides: Vec<_> = args.values("--set").map(String::from).chain(overrides.iter().cloned()).collect();
    // `just docs/build` looks for its file from `docs`.
    let (start, first) = words.first().map_or((".", ""), |word| word.rsplit_once('/').unwrap_or((".", word)));
    let words: Vec<_> = words.iter().skip(1).map(String::as_str).collect();
    let words: Vec<_> =
        [first].into_iter().filter(|name| !name.is_empty()).chain(words).map(String::from).collect();
    let path = match args.value("-f --justfile") {
        Some(file) => Some(task_file(&call.path("."), file)),
        None => nearest(call, start, &["justfile", "Justfile", "JUSTFILE", ".justfile"]),
    };
    let directory = directory_of(call, args.value("-d --working-directory"), path.as_deref());
    Run {
        plan: just_plan,
        paths: path.as_slice(),
        directory: &directory,
        prelude: "",
        words: &words,
        overrides: &overrides,
    }
    .follow(call)
}

pub(super) fn task(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args(TASK.valued).with_switches(TASK.switches);
    if args.has("-n --dry -l --list -a --list-all --summary --version -i --init") {
        return Outcome::unknown();
    }
    let start = if args.has("-g --global") {
        call.variable("HOME")
    } else {
        args.value("-d --dir").map(String::from)
    };
    let path = match args.value("-t --taskfile") {
        Some(folder) if call.is_directory(folder) => nearest(call, folder, &TASKFILE_NAMES),
        Some(file) => Some(task_file(&call.path("."), file)),
        None => nearest(call, start.as_deref().unwrap_or("."), &TASKFILE_NAMES),
    };
    let directory =
        directory_of(call, start.as_deref().filter(|_| args.has("-t --taskfile")), path.as_deref());
    let (overrides, mut words) =
        settings_and_names(args.operands.iter().copied().take(args.dashes.unwrap_or(usize::MAX)));
    if !args.sure_operands().any(|word| !word.contains('=')) {
        words.push("default".to_owned());
    }
    words.extend(["--"].iter().chain(args.tail()).map(|word| (*word).to_owned()));
    Run {
        plan: taskfile_plan,
        paths: path.as_slice(),
        directory: &directory,
        prelude: "",
        words: &words,
        overrides: &overrides,
    }
    .follow(call)
}

fn settings_and_names<'w>(words: impl Iterator<Item = &'w str>) -> (Vec<String>, Vec<String>) {
    words.map(String::from).partition(|word| word.contains('='))
}

fn task_file(directory: &str, file: &str) -> String {
    absolute(directory, if file == "-" { "/dev/stdin" } else { file })
}

/// The `given` directory, or else the task file's.
fn directory_of(call: &Call<'_, '_>, given: Option<&str>, path: Option<&str>) -> String {
    let folder =
        path.filter(|path| *path != "/dev/stdin").and_then(|path| Path::new(path).parent()?.to_str());
    call.path(given.or(folder).unwrap_or("."))
}

/// The first of `names` in `start` or above it.
fn nearest(call: &Call<'_, '_>, start: &str, names: &[&str]) -> Option<String> {
    normalize(Path::new(&call.path(start))).ancestors().find_map(|folder| first_present(call, folder, names))
}

fn first_present(call: &Call<'_, '_>, folder: &Path, names: &[&str]) -> Option<String> {
    let mut paths = names.iter().map(|name| folder.join(name).to_string_lossy().into_owned());
    paths.find(|path| call.exists(path))
}
