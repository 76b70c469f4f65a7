//! `find` and `fd`: which files they come to, and what they do with them.

mod expression;

use std::collections::VecDeque;
use std::path::Path;

use expression::{Action, Program, Visit};
use kingsentry_shell::{Hole, Outcome};

use crate::Entry;
use crate::analysis::{Follow, Resolved};
use crate::bytes::text_of_path;
use crate::places::{file_name, is_disposable};
use crate::programs::Call;
use crate::programs::launch::{MAX_RUNS, filled};
use crate::words::{prefixed, terminated};

/// Past this many files, a folder stands for all that is in it.
const MAX_VISITS: usize = 4_000;

pub(super) fn find(call: &mut Call<'_, '_>) -> Outcome {
    let (mut roots, mut words) = (Vec::new(), call.arguments);
    // BSD's options stand before the folders, alone or together, and `-f` names a folder.
    while let [option, rest @ ..] = words
        && let Some(letters) = option.strip_prefix('-')
        && (letters.starts_with('O')
            || (!letters.is_empty() && letters.chars().all(|it| "HLPEXdsxf-".contains(it))))
    {
        words = rest;
        roots.extend(letters.ends_with('f').then(|| words.split_off_first()).flatten());
    }
    let (named, words) =
        words.split_at(words.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count());
    roots.extend(named);
    let program = Program::parse(words);
    let mut found = vec![Vec::new(); program.actions.len()];
    for root in roots.iter().map(|root| root.as_str()).chain(roots.is_empty().then_some(".")) {
        walk(call, &program, root, &mut found);
    }
    let mut output = String::new();
    for (action, paths) in program.actions.iter().zip(found) {
        output += &perform(call, action, paths);
    }
    Outcome::printing(output)
}

/// Adds to `found`, for each action, the paths that it may be done to.
fn walk(call: &mut Call<'_, '_>, program: &Program<'_>, root: &str, found: &mut [Vec<String>]) {
    let mut visit = |path: &str, entry: Option<&Entry>| {
        let mut visit = Visit { path, entry, actions: Vec::new(), is_pruned: false };
        program.expression.evaluate(&mut visit, &program.actions, true);
        for index in visit.actions {
            found.get_mut(index).into_iter().for_each(|paths| paths.push(path.to_owned()));
        }
        visit.is_pruned
    };
    let anything_in = |folder: &str| {
        format!("{}/{}{}", folder.trim_end_matches('/'), Hole::Unknown.text(), program.name_end)
    };
    let start = call.resolve(root, Follow::Links);
    let (Some(start), true) = (start, call.listings().are_made()) else {
        visit(&anything_in(root), None);
        return;
    };
    let mut pending: VecDeque<(String, Resolved, usize)> = [(root.to_owned(), start, 0)].into();
    let mut visits = 0;
    while let Some((path, target, depth)) = pending.pop_front() {
        if call.meter().spend(4 + call.arguments.len() / 4).is_err() {
            return;
        }
        let Some(entry) = call.files().entry(&target) else { continue };
        let is_pruned = program.depths.contains(&depth) && visit(&path, Some(&entry));
        if entry != Entry::Directory || is_pruned || depth >= *program.depths.end() {
            continue;
        }
        let children = if is_disposable(Path::new(file_name(&target.real))) {
            None
        } else {
            Some(call.files().children(&target))
        };
        match children.filter(|children| visits + children.len() <= MAX_VISITS) {
            Some(children) => {
                visits += children.len();
                let folder = path.trim_end_matches('/');
                pending.extend(
                    children
                        .into_iter()
                        .map(|child| (format!("{folder}/{}", text_of_path(child.name())), child, depth + 1)),
                );
            }
            None => _ = visit(&anything_in(&path), None),
        }
    }
}

fn perform(call: &mut Call<'_, '_>, action: &Action<'_>, paths: Vec<String>) -> String {
    let mut output = String::new();
    match action {
        Action::Print { end } => output = terminated(&paths, *end),
        Action::Delete => paths.iter().for_each(|path| call.unlink(path)),
        Action::Run { words, all_at_once: true, in_its_folder: false } if !paths.is_empty() => {
            let words: Vec<_> = words.iter().filter(|word| *word != "{}").chain(&paths).collect();
            output = call.run(&words).output;
        }
        Action::Run { words, in_its_folder, .. } => {
            for path in Hole::at_most(MAX_RUNS, paths) {
                if call.meter().is_spent() {
                    break;
                }
                let (folder, name) = match path.rsplit_once('/') {
                    Some(split) if *in_its_folder => split,
                    _ => (".", path.as_str()),
                };
                let words = filled(words, "{}", name);
                output += &call.run_command(&call.child_in(Some(folder), &words)).output;
            }
        }
    }
    output
}

/// `fd` is judged as the `find` that comes to at least the same files.
pub(super) fn fd(call: &mut Call<'_, '_>) -> Outcome {
    let is_exec = |word: &String| matches!(word.as_str(), "-x" | "--exec" | "-X" | "--exec-batch");
    let (own, command) =
        call.arguments.split_at(call.arguments.iter().position(is_exec).unwrap_or(call.arguments.len()));
    let args = crate::programs::Args::parse(
        own,
        "-e --extension -t --type -d --max-depth -E --exclude -S --size --changed-within --changed-before",
    );
    let mut words = prefixed(&["find"], args.operands_from(1));
    let mut add = |more: &[&str]| words.extend(more.iter().map(|word| (*word).to_owned()));
    add(&["-mindepth", "1"]);
    if !args.has("-H --hidden -u --unrestricted") {
        add(&["!", "-path", "*/.[!.]*"]);
    }
    let pattern = args.operand(0).unwrap_or_default();
    let literal = pattern.replace("\\.", ".").replace(['^', '$'], "");
    if args.has("-g --glob") {
        add(&["-iname", pattern]);
    } else if literal != "." && !literal.contains(['*', '+', '?', '[', '(', '|', '\\']) {
        add(&["-iname", &format!("*{literal}*")]);
    }
    if let [extension] = args.values("-e --extension").collect::<Vec<_>>().as_slice() {
        add(&["-name", &format!("*.{}", extension.trim_start_matches('.'))]);
    }
    if let Some(kind) =
        args.value("-t --type").and_then(|kind| kind.get(..1)).filter(|kind| "fdl".contains(kind))
    {
        add(&["-type", kind]);
    }
    if let Some((_, command)) = command.split_first() {
        add(&["-exec"]);
        add(&command.iter().map(String::as_str).take_while(|word| *word != ";").collect::<Vec<_>>());
        add(if command.iter().any(|word| word.contains("{}")) { &[";"] } else { &["{}", ";"] });
    }
    call.run(&words)
}
