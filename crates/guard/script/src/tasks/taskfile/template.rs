//! The Go templates in a Taskfile's strings.

use kingsentry_shell::{Hole, quote};

use crate::budget::Budget;
use crate::paths;

/// Gives a variable's value. One that is not set is empty.
pub(super) type Lookup<'a> = &'a dyn Fn(&str) -> String;

/// One open `if`, `range` or `with`.
struct Section {
    is_shown: bool,
    was_shown: bool,
}

/// What `template` may become: once if every condition that is not known holds, and once if none does.
pub(super) fn renderings(template: &str, lookup: Lookup<'_>, budget: &Budget) -> Vec<String> {
    let mut texts = Vec::from([true, false].map(|guess| render(template, lookup, budget, guess)));
    texts.dedup();
    texts
}

fn render(template: &str, lookup: Lookup<'_>, budget: &Budget, guess: bool) -> String {
    let (mut text, mut rest) = (String::new(), template);
    let mut sections = Vec::<Section>::new();
    while let Some((before, (action, after))) =
        rest.split_once("{{").and_then(|(before, action)| Some((before, action.split_once("}}")?)))
        && budget.spend(1 + sections.len())
    {
        let is_shown = sections.iter().all(|section| section.is_shown);
        if is_shown {
            text.push_str(if action.starts_with("- ") { before.trim_end() } else { before });
        }
        rest = if action.ends_with(" -") { after.trim_start() } else { after };
        let action = action.trim_start_matches("- ").trim_end_matches(" -").trim();
        let (keyword, operand) = action.split_once(' ').unwrap_or((action, ""));
        let holds = |condition: &str| match pipeline(condition, lookup) {
            value if Hole::any_in(&value) => guess,
            value => !value.is_empty(),
        };
        match keyword {
            "if" | "range" | "with" => {
                let is_shown = holds(operand);
                sections.push(Section { is_shown, was_shown: is_shown });
            }
            "else" if let Some(open) = sections.last_mut() => {
                open.is_shown = !open.was_shown && operand.split_once(' ').is_none_or(|(_, it)| holds(it));
                open.was_shown |= open.is_shown;
            }
            "end" => _ = sections.pop(),
            _ if action.starts_with("/*") || operand.starts_with(":=") || !is_shown => {}
            _ => text.extend(Some(pipeline(action, lookup)).filter(|value| budget.spend_on(value))),
        }
    }
    text + rest
}

/// `a | f b` is `f b a`. Brackets are not worked out.
fn pipeline(text: &str, lookup: Lookup<'_>) -> String {
    let words = words(text);
    if words.iter().any(|word| word.starts_with('(')) || words.len() > 64 {
        return Hole::Unknown.text();
    }
    let value = words.split(|word| *word == "|").fold(None, |piped, command| {
        let (name, arguments) = command.split_first()?;
        let arguments: Vec<_> = arguments.iter().map(|word| operand(word, lookup)).chain(piped).collect();
        Some(if arguments.is_empty() { operand(name, lookup) } else { function(name, &arguments) })
    });
    value.unwrap_or_else(|| Hole::Unknown.text())
}

fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' | '`' => rest.match_indices(first).nth(1).map(|(end, _)| end + 1),
            '|' => Some(1),
            _ => rest.find(|next: char| next.is_whitespace() || next == '|'),
        };
        let (word, after) = length.and_then(|length| rest.split_at_checked(length)).unwrap_or((rest, ""));
        words.push(word);
        rest = after.trim_start();
    }
    words
}

fn operand(word: &str, lookup: Lookup<'_>) -> String {
    let quoted = ['"', '`'].into_iter().find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote));
    match (quoted, word.strip_prefix('.')) {
        (Some(text), _) => text.replace("\\n", "\n"),
        (_, Some(name)) if !name.is_empty() && !name.contains('.') => lookup(name),
        _ if word == "exeExt" => String::new(),
        _ if word.parse::<u64>().is_ok() => word.to_owned(),
        _ => Hole::Unknown.text(),
    }
}

fn function(name: &str, arguments: &[String]) -> String {
    let is_known = !arguments.iter().any(|argument| Hole::any_in(argument));
    let truth = |holds: bool| if holds { "true" } else { "" }.to_owned();
    match (name, arguments) {
        ("default", [fallback, value]) => if value.is_empty() { fallback } else { value }.clone(),
        ("shellQuote" | "q" | "quote" | "squote", [text]) => quote(text),
        ("trim", [text]) => text.trim().to_owned(),
        ("toSlash" | "fromSlash" | "clean", [path]) => path.clone(),
        ("joinPath", parts) => parts.iter().fold(String::new(), |path, part| paths::join(&path, part)),
        ("eq" | "ne", [left, right]) if is_known => truth((left == right) == (name == "eq")),
        ("not" | "empty", [value]) if is_known => truth(value.is_empty()),
        _ => Hole::derived_from(&arguments.concat()),
    }
}
