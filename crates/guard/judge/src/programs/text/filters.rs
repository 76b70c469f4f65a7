//! Filters. Where the exact output is not worked out, it holds at least every line that could be in it.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use kingsentry_shell::{Escapes, Hole, Outcome, unescape};

use super::environment::{CONTAINER_VARIABLES, named_variables, print_environment, unseen_variables};
use crate::analysis::{Follow, Writing};
use crate::programs::Call;
use crate::words::is_one_of;

pub(super) fn cat(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("");
    if let [only] = args.operands.as_slice()
        && let Some(target) = call.resolve(only, Follow::Links)
        && call.is_stored(&target)
    {
        call.print_stale_text();
    }
    Outcome::printing(call.read_inputs(&args.operands))
}

pub(super) fn print_changed(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args(if call.name == "iconv" { "-f -t -o" } else { "" });
    if call.name == "diff" && args.has("-q --brief") {
        return Outcome::unknown();
    }
    Outcome::printing(Hole::derived_from(&(call.read_inputs(&args.operands) + call.stdin())))
}

pub(super) fn head(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-n --lines -c --bytes");
    if args.operands.iter().any(|path| path.starts_with("/dev/")) {
        call.print_stale_text();
    }
    let text = call.read_inputs(&args.operands);
    let is_glimpse =
        args.value("-c --bytes").and_then(|count| count.parse::<u32>().ok()).is_some_and(|count| count <= 10);
    // Piped lines may come in another order than is modelled, so any of them may be the first.
    let count = args.value("-n --lines").or_else(|| call.arguments.first()?.strip_prefix('-'));
    match count.and_then(|count| count.parse().ok()) {
        _ if is_glimpse => Outcome::unknown(),
        Some(count) if call.name == "head" && args.operands.len() == 1 => {
            Outcome::printing(text.split_inclusive('\n').take(count).collect::<String>())
        }
        _ => Outcome::printing(text),
    }
}

pub(super) fn sort(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args(if call.name == "sort" { "-o --output -k -t -S -T" } else { "-f -s -w" });
    let text = call.read_inputs(&args.operands);
    match args.value("-o --output") {
        Some(output) => call.write(
            output,
            &text,
            if args.operands.contains(&output) { Writing::Edit } else { Writing::Compose },
        ),
        None => return Outcome::printing(text),
    }
    Outcome::likely("")
}

pub(super) fn cut(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-d --delimiter -f --fields -c --characters -b --bytes");
    let text = call.read_inputs(&args.operands);
    let delimiter = args.value("-d --delimiter").unwrap_or("\t");
    let (Some((first, last)), false) = (args.value("-f --fields").and_then(range), args.has("--complement"))
    else {
        return Outcome::printing(Hole::derived_from(&text));
    };
    let cut = |line: &str| fields(line, line.split(delimiter).collect(), first, last).join(delimiter) + "\n";
    Outcome::printing(text.lines().map(cut).collect::<String>())
}

/// `2`, `2-` or `1-3`.
fn range(text: &str) -> Option<(usize, usize)> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some((first.parse().ok()?, if last.is_empty() { usize::MAX } else { last.parse().ok()? }))
}

/// Fields `first` to `last`, counted from one. A hole may hide further separators, so a field
/// that lies beyond the known ones is whatever the line's last field is.
pub(super) fn fields<'l>(line: &str, all: Vec<&'l str>, first: usize, last: usize) -> Vec<&'l str> {
    let first = if Hole::any_in(line) || all.len() == 1 { first.min(all.len()) } else { first };
    all.into_iter().take(last).skip(first.saturating_sub(1)).collect()
}

pub(super) fn tr(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("");
    let sets: Vec<_> = args.operands.iter().map(|set| characters(set)).collect();
    let text = call.stdin();
    Outcome::printing(match sets.as_slice() {
        _ if !call.meter().affords(text.len() * sets.concat().len() / 512) => Hole::derived_from(text),
        _ if args.has("-c -C") || args.operands.iter().any(|set| set.contains("[:")) => {
            Hole::derived_from(text)
        }
        [dropped] if args.has("-d") => text.replace(dropped.as_slice(), ""),
        [from, to] => {
            let position = |character| from.iter().position(|&known| known == character);
            text.chars()
                .map(|character| {
                    position(character).and_then(|at| to.get(at).or(to.last())).map_or(character, |&new| new)
                })
                .collect()
        }
        _ => text.to_owned(),
    })
}

fn characters(set: &str) -> Vec<char> {
    let written: Vec<char> = unescape(set, Escapes::Quotes).chars().take(256).collect();
    let (mut all, mut rest) = (Vec::new(), written.as_slice());
    loop {
        rest = match rest {
            [low, '-', high, after @ ..] if high.is_ascii() => {
                all.extend(*low..=*high);
                after
            }
            [one, after @ ..] => {
                all.push(*one);
                after
            }
            [] => return all,
        };
    }
}

/// Decoding is done for real, because it is how a command is hidden from a reader.
pub(super) fn recode(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-w --wrap -l -s -c -g -o --output --input");
    // BSD's `base64` takes its file as an option.
    let inputs: Vec<_> = args.operands.iter().copied().chain(args.values("--input")).collect();
    let text = call.read_inputs(&inputs);
    let digits = || text.replace(|character: char| character.is_whitespace() || character == '=', "");
    let decoded = match call.name {
        "rev" => Some(
            text.lines().flat_map(|line| line.chars().rev().chain(['\n'])).collect::<String>().into_bytes(),
        ),
        "base64" if args.has("-d -D --decode") => STANDARD_NO_PAD.decode(digits()).ok(),
        "xxd" if args.has("-r") => digits()
            .as_bytes()
            .chunks(2)
            .map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok())
            .collect(),
        // The first `=` of encoded text is its padding, so cutting there hides nothing.
        _ if Hole::any_secret_in(&text) => return Outcome::printing(Hole::derived_from(&text) + "="),
        _ => None,
    };
    let decoded = decoded.and_then(|bytes| String::from_utf8(bytes).ok());
    Outcome::printing(decoded.unwrap_or_else(|| Hole::derived_from(&text)))
}

pub(super) fn jq(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("--indent -o --output-format");
    let operands = match args.operands.as_slice() {
        ["e" | "eval", rest @ ..] | rest => rest,
    };
    // `--arg name value` adds two operands before the filter, and their holes reach the output.
    let named =
        call.arguments.iter().filter(|word| is_one_of(word, "--arg --argjson --rawfile --slurpfile")).count();
    let filter = operands.get(2 * named).copied().unwrap_or_default();
    let files = operands.get(2 * named + 1..).unwrap_or_default();
    let mut text = call.read_inputs(files);
    match text.strip_prefix(Hole::Secret.as_char()) {
        Some(CONTAINER_VARIABLES) if filter.ends_with(".Env[]") => {
            return Outcome::printing(unseen_variables());
        }
        Some(field) if picks_other_field(filter, field) => text.clear(),
        _ => {}
    }
    text += &call.arguments.concat();
    for option in call.arguments.windows(3) {
        if let [kind, _, file] = option
            && is_one_of(kind, "--rawfile --slurpfile")
        {
            text += &call.read(file);
        }
    }
    text += &named_variables(call, filter, &["env.", "$ENV.", "env("]);
    if matches!(filter.trim(), "env" | "$ENV") {
        text += &print_environment(call, call.command).output;
    }
    if args.has("-i --inplace") {
        for file in files {
            call.write(file, &Hole::Unknown.text(), Writing::Edit);
        }
    }
    let last_step = filter.rsplit('|').next().unwrap_or(filter).trim();
    let shows_no_values =
        ["keys", "length", "type", "has(", "paths", "empty"].iter().any(|name| last_step.starts_with(name))
            || args.has("-i --inplace");
    Outcome::printing(if shows_no_values { Hole::Unknown.text() } else { Hole::derived_from(&text) })
}

/// Whether `filter` is a plain path, such as `.[0].State.Status`, that does not lead to `field` or into it.
fn picks_other_field(filter: &str, field: &str) -> bool {
    fn names(path: &str) -> Option<impl Iterator<Item = &str>> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_.[]".contains(letter);
        let steps = path.split(['.', '[', ']']).filter(|step| step.starts_with(char::is_alphabetic));
        (path.starts_with('.') && path.chars().all(is_plain)).then_some(steps)
    }
    let filter = filter.replace(" | .", ".");
    names(&filter).zip(names(field)).is_some_and(|(picked, secret)| picked.zip(secret).any(|(a, b)| a != b))
}

/// Each piece holds some of the file, under a name that starts as given.
pub(super) fn split(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-a -b -C -l -n --bytes --lines --number");
    let content = Hole::derived_from(&call.read(args.operand(0).unwrap_or("-")));
    call.write(&format!("{}aa", args.operand(1).unwrap_or("x")), &content, Writing::Compose);
    call.disturb();
    Outcome::likely("")
}
