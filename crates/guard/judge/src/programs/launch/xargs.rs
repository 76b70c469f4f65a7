//! Programs that make a command's arguments from their input.

use kingsentry_shell::{Command, Outcome, quote};

use super::{MAX_RUNS, at_most};
use crate::programs::{Args, Call};

pub(super) fn xargs(call: &mut Call<'_, '_>) -> Outcome {
    let valued = "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s --max-chars";
    let (args, words) = Args::leading(call.arguments, valued);
    let words = if words.is_empty() { &["echo".to_owned()] } else { words };
    let input = call.read(args.value("-a --arg-file").unwrap_or("-"));
    let placeholder = args.value("-I -J --replace").or(args.has("-i --replace").then_some("{}"));
    let is_by_line = placeholder.is_some() || args.has("-0 --null -d --delimiter");
    let items = input.split(|character| {
        character == '\n' || character == '\0' || !is_by_line && (character == ' ' || character == '\t')
    });
    let items = items.map(|item| if is_by_line { item } else { item.trim_matches(['"', '\'']) });
    let items: Vec<_> = items.filter(|item| !item.is_empty()).map(str::to_owned).collect();
    let commands: Vec<Vec<String>> = match (placeholder, args.value("-n --max-args -L")) {
        (Some(placeholder), _) if !placeholder.is_empty() => {
            let filled =
                |item: String| words.iter().map(|word| word.replace(placeholder, item.trim())).collect();
            at_most(MAX_RUNS, items).into_iter().map(filled).collect()
        }
        (_, Some("1")) => {
            at_most(MAX_RUNS, items).into_iter().map(|item| [words, &[item]].concat()).collect()
        }
        _ if items.is_empty() && args.has("-r --no-run-if-empty") => Vec::new(),
        _ => vec![[words, &items].concat()],
    };
    let mut output = String::new();
    for words in commands {
        output += &call.analysis.run_command(&Command { stdin: "".into(), ..call.child(&words) }).output;
    }
    Outcome::printing(output)
}

pub(super) fn parallel(call: &mut Call<'_, '_>) -> Outcome {
    let (_, words) = Args::leading(call.arguments, "-j --jobs -n -N -a --colsep --timeout --joblog --halt");
    let mut parts = words.split(|word| word == ":::");
    let template = parts.next().unwrap_or_default().join(" ");
    let mut items: Vec<String> = parts.flatten().cloned().collect();
    if items.is_empty() {
        items = call.stdin().split_terminator(['\n', '\0']).map(str::to_owned).collect();
    }
    let mut output = String::new();
    for item in at_most(MAX_RUNS, items) {
        let text = match template.as_str() {
            "" => item,
            _ if template.contains("{}") => template.replace("{}", &quote(&item)),
            _ => format!("{template} {}", quote(&item)),
        };
        output += &call.run_shell(&text).output;
    }
    Outcome::printing(output)
}
