//! Programs that make a command's arguments from their input.

use kingsentry_shell::{Command, Hole, Outcome, quote};

use super::options::Options;
use super::{MAX_RUNS, filled};
use crate::programs::{Args, Call};

const XARGS: Options = Options::new(
    "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -R -s --max-chars -S",
    "-0 -e -i -l -o -p -r -t -x --null --no-run-if-empty --replace --exit --open-tty",
);
const PARALLEL: Options = Options::new(
    "-j --jobs -n -N -a --colsep --timeout --joblog --halt",
    "-0 -k -m -q -u -v -X --bar --eta --keep-order --line-buffer --tag --will-cite --dry-run --dryrun",
);

pub(super) fn xargs(call: &mut Call<'_, '_>) -> Outcome {
    // GNU's `-i` takes a value only if that is attached, and then means `-I`.
    let options = call.arguments.len() - Args::leading(call.arguments, XARGS.valued).1.len();
    let respelled = call.arguments.iter().enumerate().map(|(position, word)| match word.strip_prefix("-i") {
        Some(placeholder) if position < options && !placeholder.is_empty() => format!("-I{placeholder}"),
        _ => word.clone(),
    });
    XARGS.run_each(call, &respelled.collect::<Vec<_>>(), run_with_items)
}

fn run_with_items(call: &mut Call<'_, '_>, args: &Args<'_>, words: &[String]) -> Outcome {
    let words = if words.is_empty() { &["echo".to_owned()] } else { words };
    let input = call.read(args.value("-a --arg-file").unwrap_or("-"));
    let placeholder = args.value("-I -J --replace").or(args.has("-i --replace").then_some("{}"));
    let is_by_line = placeholder.is_some() || args.has("-0 --null -d --delimiter");
    let items = input.split(|character| {
        character == '\n' || character == '\0' || !is_by_line && (character == ' ' || character == '\t')
    });
    let items = items.map(|item| if is_by_line { item } else { item.trim_matches(['"', '\'']) });
    let items = items
        .filter(|item| !item.is_empty())
        .map_while(|item| call.meter().spend(1).ok().map(|()| item.to_owned()));
    let items: Vec<_> = items.collect();
    if let Some(placeholder) = placeholder.filter(|text| !text.is_empty()) {
        run_for_each(call, items, |item| filled(words, placeholder, item.trim()))
    } else if args.value("-n --max-args -L") == Some("1") {
        run_for_each(call, items, |item| words.iter().cloned().chain([item]).collect())
    } else if items.is_empty() && args.has("-r --no-run-if-empty") {
        Outcome::printing("")
    } else {
        Outcome::printing(run_without_input(call, &[words, &items].concat()))
    }
}

fn run_for_each(
    call: &mut Call<'_, '_>,
    items: Vec<String>,
    command: impl Fn(String) -> Vec<String>,
) -> Outcome {
    let mut output = String::new();
    for item in Hole::at_most(MAX_RUNS, items) {
        if call.meter().is_spent() {
            break;
        }
        output += &run_without_input(call, &command(item));
    }
    Outcome::printing(output)
}

fn run_without_input(call: &mut Call<'_, '_>, words: &[String]) -> String {
    call.run_command(&Command { stdin: "".into(), ..call.child(words) }).output
}

pub(super) fn parallel(call: &mut Call<'_, '_>) -> Outcome {
    PARALLEL.run_each(call, call.arguments, |call, args, words| {
        if args.has("--dry-run --dryrun") { call.unknown_output() } else { run_in_parallel(call, words) }
    })
}

fn run_in_parallel(call: &mut Call<'_, '_>, words: &[String]) -> Outcome {
    let mut parts = words.split(|word| word == ":::");
    let template = parts.next().unwrap_or_default().join(" ");
    let mut items: Vec<String> = parts.flatten().cloned().collect();
    if items.is_empty() {
        items = call.stdin().split_terminator(['\n', '\0']).map(str::to_owned).collect();
    }
    run_for_each(call, items, |item| {
        let text = match template.as_str() {
            "" => item,
            _ if template.contains("{}") => {
                filled(std::slice::from_ref(&template), "{}", &quote(&item)).concat()
            }
            _ => format!("{template} {}", quote(&item)),
        };
        vec!["sh".to_owned(), "-c".to_owned(), text]
    })
}
