//! `sed` and `sd`: editing in place, and the few scripts that hide a secret's value.

use kingsentry_shell::{Hole, Outcome};
use regex_lite::Regex;

use super::MAX_FILTERED_BYTES;
use super::search::{compile, search_cost};
use crate::analysis::Writing;
use crate::programs::{Args, Call};

/// While a substitution runs, a secret is this many holes wide, so that keeping a few of its
/// characters can be told from keeping most.
const SECRET_WIDTH: usize = 32;
const GLIMPSE: usize = 10;

const MAX_SUBSTITUTIONS: usize = 4;
const MAX_REPLACEMENT_BYTES: usize = 128;

pub(super) fn sed(call: &mut Call<'_, '_>) -> Outcome {
    let words: Vec<_> = call
        .arguments
        .iter()
        .filter(|word| !word.is_empty())
        .map(|word| without_backup_suffix(word))
        .collect();
    let args = Args::parse(&words, "-e --expression -f --file -l");
    let is_first_the_script = !args.has("-e --expression -f --file");
    let script = if is_first_the_script {
        args.operand(0).unwrap_or_default().to_owned()
    } else {
        args.values("-e --expression").collect::<Vec<_>>().join("\n")
    };
    let files = args.operands_from(usize::from(is_first_the_script));
    let is_quiet = args.has("-n --quiet --silent");
    if args.has("-i -I --in-place") {
        let prints_nothing = (is_quiet && !script.contains(['p', 'P']))
            || matches!(
                script.trim().replace(" d", "d").as_str(),
                "d" | "1,$d" | "/./d" | "/^/d" | "/.*/d" | "s/.*//" | "s/.*//g" | "s/^.*$//"
            );
        for file in files {
            // The script is all that is known of the new text.
            let (content, how) = if prints_nothing {
                (String::new(), Writing::Replace)
            } else {
                (Hole::Unknown.text() + &script, Writing::Edit)
            };
            call.write(file, &content, how);
        }
        return Outcome::likely("");
    }
    let text = call.read_inputs(files);
    let is_worth_it = (files.is_empty() && text.len() <= MAX_FILTERED_BYTES) || Hole::any_secret_in(&text);
    let steps = is_worth_it.then(|| substitutions(&script, !args.has("-E -r --regexp-extended"))).flatten();
    let cost = |steps: &[Substitution]| steps.iter().map(|step| 4 * search_cost(&step.regex, &text)).sum();
    Outcome::printing(match steps.filter(|steps| call.meter().affords(cost(steps))) {
        Some(steps) => text
            .lines()
            .filter_map(|line| substitute(line, &steps, is_quiet))
            .take(MAX_FILTERED_BYTES)
            .collect(),
        None => Hole::derived_from(&text),
    })
}

/// GNU's `-i.bak` comes down to `-i`, as BSD's `-i ''` does once the empty word is dropped.
fn without_backup_suffix(word: &str) -> String {
    match word.split_once(['i', 'I']) {
        Some((flags, _)) if flags.trim_end_matches(['n', 'E', 'r', 's', 'z']) == "-" => format!("{flags}i"),
        _ => word.to_owned(),
    }
}

struct Substitution {
    regex: Regex,
    replacement: String,
    all: bool,
}

/// `None` unless the script is a few `s` commands and nothing else.
fn substitutions(mut script: &str, is_basic: bool) -> Option<Vec<Substitution>> {
    let mut steps = Vec::new();
    while !script.is_empty() {
        let mut characters = script.strip_prefix('s')?.chars();
        let delimiter = characters.next()?;
        let (pattern, replacement) =
            (delimited(&mut characters, delimiter)?, delimited(&mut characters, delimiter)?);
        let (flags, rest) = characters.as_str().split_once([';', '\n']).unwrap_or((characters.as_str(), ""));
        let mut replacement = replacement.replace('$', "$$").replace('&', "${0}");
        for group in 1..=9 {
            replacement = replacement.replace(&format!("\\{group}"), &format!("${{{group}}}"));
        }
        if steps.len() == MAX_SUBSTITUTIONS || replacement.len() >= MAX_REPLACEMENT_BYTES {
            return None;
        }
        let regex = compile(&pattern, is_basic, flags.contains(['i', 'I']))?;
        steps.push(Substitution { regex, replacement, all: flags.contains('g') });
        script = rest.trim_start();
    }
    Some(steps)
}

fn delimited(characters: &mut std::str::Chars<'_>, delimiter: char) -> Option<String> {
    let mut text = String::new();
    loop {
        match characters.next()? {
            '\\' => match characters.next()? {
                escaped if escaped == delimiter => text.push(escaped),
                escaped => text.extend(['\\', escaped]),
            },
            character if character == delimiter => return Some(text),
            character => text.push(character),
        }
    }
}

fn substitute(line: &str, steps: &[Substitution], only_if_changed: bool) -> Option<String> {
    let secret = [Hole::Secret, Hole::Credential].into_iter().find(|hole| hole.is_in(line));
    let widened = secret.map_or_else(
        || line.to_owned(),
        |hole| line.replace(hole.as_char(), &hole.text().repeat(SECRET_WIDTH)),
    );
    if (line.chars().all(Hole::is_hole) && !line.is_empty()) || line.len() > MAX_FILTERED_BYTES {
        // Nothing is known of its shape, so only a script that cuts every value off hides it.
        let cuts_values = steps
            .iter()
            .any(|step| step.regex.as_str().ends_with("=.*") && !step.replacement.contains("${0}"));
        let shown =
            if cuts_values && secret.is_some() { Hole::Unknown.text() } else { Hole::derived_from(line) };
        return Some(shown + "\n");
    }
    let mut changed = widened.clone();
    for step in steps {
        changed =
            step.regex.replacen(&changed, if step.all { 64 } else { 1 }, &step.replacement).into_owned();
        if changed.len() > 4 * (widened.len() + MAX_REPLACEMENT_BYTES) {
            return Some(Hole::derived_from(line) + "\n");
        }
    }
    if only_if_changed && changed == widened && !Hole::Unknown.is_in(line) {
        return None;
    }
    if let Some(hole) = secret
        && changed.matches(hole.as_char()).count() <= GLIMPSE
    {
        changed = changed.replace(hole.as_char(), &Hole::Unknown.text());
    }
    Some(changed + "\n")
}

pub(super) fn sd(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-f --flags -n");
    if !args.has("-p --preview") {
        for file in args.operands_from(2) {
            call.write(file, &Hole::Unknown.text(), Writing::Edit);
        }
    }
    call.unknown_output()
}
