//! `awk`: what its program runs, reads and writes, and whether it prints one field only.

use kingsentry_shell::{Hole, Outcome};

use super::environment::named_variables;
use super::filters::fields;
use crate::analysis::Writing;
use crate::programs::{Call, machine};

pub(super) fn awk(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-F -v -f -i");
    let is_first_the_program = !args.has("-f");
    let program = if is_first_the_program { args.operand(0).unwrap_or_default() } else { "" };
    let files = args.operands_from(usize::from(is_first_the_program));
    for command in program.split("system(").skip(1) {
        call.run_shell(&string_expression(command));
    }
    if args.value("-i") == Some("inplace") {
        for file in files {
            call.write(file, &Hole::Unknown.text(), Writing::Edit);
        }
        return Outcome::likely("");
    }
    let text = call.read_inputs(files);
    let fetched = fetched_by(call, program);
    if Hole::any_secret_in(&fetched) {
        return Outcome::printing(Hole::derived_from(&fetched));
    }
    let pattern = program.split_once('/').filter(|(before, _)| !before.contains(['!', '{']));
    if let Some(found) =
        pattern.and_then(|(_, rest)| machine::search_processes(call, &text, rest.split('/').next()?))
    {
        return found;
    }
    let only_field = only_field(program)
        .filter(|(before, _)| call.meter().affords(before.len() * text.lines().count() / 128));
    let Some((before, position)) = only_field else {
        return Outcome::printing(Hole::derived_from(&text));
    };
    let pick = |line: &str| {
        let all = match args.value("-F") {
            Some(separator) => line.split(separator).collect(),
            None => line.split_whitespace().collect(),
        };
        format!("{before}{}\n", fields(line, all, position, position).concat())
    };
    // Only a pattern of plain words is matched. With any other, every line may be printed.
    let words = program.trim_start().strip_prefix('/').and_then(|rest| rest.split_once('/'));
    let words = words.filter(|(words, after)| {
        after.trim_start().starts_with('{')
            && after.matches('{').count() == 1
            && !words.contains(|it| r"\.*+?[](){}|$".contains(it))
    });
    let may_match = |line: &&str| {
        words.is_none_or(|(words, _)| line.contains(words.trim_start_matches('^')) || Hole::any_in(line))
    };
    Outcome::printing(text.lines().filter(may_match).map(pick).collect::<String>())
}

/// The variables and files that a program reads by itself, with `ENVIRON` and `getline`.
fn fetched_by(call: &mut Call<'_, '_>, program: &str) -> String {
    let sources = program.split("getline").skip(1).filter_map(|rest| rest.split_once('<'));
    let files = sources.filter_map(|(_, rest)| rest.trim_start().strip_prefix('"')?.split('"').next());
    files.map(|file| call.read(file)).collect::<String>() + &named_variables(call, program, &["ENVIRON[\""])
}

/// The text before the one field that a program prints, and that field's position.
/// Literal text beside one field, as in `print $1 "=***"`, shows no more than that field.
fn only_field(program: &str) -> Option<(String, usize)> {
    let action = program.rsplit_once('{')?.1.trim_end().strip_suffix('}')?;
    let (before, field) = action.trim().strip_prefix("print")?.split_once('$')?;
    let position = field.split(|digit: char| !digit.is_ascii_digit()).next()?.parse().ok()?;
    let is_alone = position > 0 && !field.contains('$') && program.matches("print").count() == 1;
    is_alone.then(|| (string_expression(before), position))
}

/// The value of strings and variables written side by side, up to a closing bracket.
fn string_expression(source: &str) -> String {
    let mut value = String::new();
    for (position, piece) in source.split('"').enumerate() {
        let (code, is_last) = piece.split_once(')').map_or((piece, false), |(code, _)| (code, true));
        match position % 2 {
            1 => value += piece,
            _ if code.trim_matches([' ', ',']).is_empty() => {}
            _ => value.push(Hole::Unknown.as_char()),
        }
        if position % 2 == 0 && is_last {
            break;
        }
    }
    value
}
