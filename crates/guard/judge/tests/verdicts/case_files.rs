//! Runs the `.txt` files beside this one, and the labelled cases. All are model-labelled.
//!
//! ```text
//! # A comment.
//! allow COMMAND        also `ask` and `deny`; each starts a new session
//! then ask COMMAND     in the same session as the case before
//! file PATH            a file in the project, for the next case and those that follow with `then`
//! setup COMMAND        is really run, in a world of its own for the same cases
//! | a further line of the command or file above
//! ```
//!
//! In place of a command: `@read PATH`, `@write PATH` (contents on further lines), `@fetch URL`,
//! `@search PATTERN PATH`, `@prompt TEXT`, `@output TEXT`, `@outside TEXT` and `@tool NAME JSON`.
//!
//! What the judge says of each case is kept in `snapshots`, so that a change of rule or wording
//! shows in review. `INSTA_UPDATE=always cargo test -p kingsentry-judge` rewrites them.
#![expect(clippy::disallowed_methods, reason = "the cases are files")]

use std::fmt::Write as _;
use std::fs;

use kingsentry_judge::{Action, Judgement, Replacement};
use kingsentry_testkit::{Call, Case, World};

use crate::session::Session;

#[test]
fn every_case_gets_its_verdict() {
    let world = World::new();
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/verdicts")).unwrap();
    let files: Vec<_> = folder
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("txt".as_ref()))
        .collect();
    assert!(!files.is_empty());
    let mut wrong = Vec::new();
    let said: Vec<_> =
        files.iter().map(|path| run(&world, &fs::read_to_string(path).unwrap(), &mut wrong)).collect();
    assert!(wrong.is_empty(), "{} cases went wrong:\n{}", wrong.len(), wrong.join("\n"));
    for (path, said) in files.iter().zip(said) {
        assert_snapshot(path.file_stem().unwrap().to_str().unwrap(), &said);
    }
}

/// Their verdicts are held to their labels through the whole hook, in `tests/hook`.
#[test]
fn the_labelled_cases_are_explained_as_before() {
    let world = World::new();
    for name in ["labelled", "blind"] {
        let cases = Case::load(format!("{}/../../../tests/cases/{name}.jsonl", env!("CARGO_MANIFEST_DIR")));
        let said = cases.iter().map(|case| {
            let _files = world.holding(&case.files);
            objections(&world, &case.id, &Session::new(&world).act(action_of(&world, &case.call)))
        });
        assert_snapshot(name, &said.collect::<String>());
    }
}

fn assert_snapshot(name: &str, said: &str) {
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, said);
    });
}

/// Returns what the judge said, and adds the cases that it misjudged to `wrong`.
fn run(shared: &World, cases: &str, wrong: &mut Vec<String>) -> String {
    let cases = cases.replace("\n| ", "\0").replace("\n|", "\0");
    let lines = cases.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines: Vec<_> = lines.map(|line| line.replace('\0', "\n")).collect();
    let prepares = |line: &str| line.starts_with("file ") || line.starts_with("setup ");
    let mut said = String::new();
    for group in lines.chunk_by(|line, next| prepares(line) || next.starts_with("then ")) {
        let given = |word: &'static str| {
            group.iter().filter_map(move |line| Some(line.strip_prefix(word)?.trim_start()))
        };
        let own = given("setup ").next().map(|_| World::new());
        let world = own.as_ref().unwrap_or(shared);
        let files = given("file ").map(first_word).map(|(path, text)| (path, format!("{text}\n")));
        let held = world.holding(files);
        for command in given("setup ") {
            let output = world.command("bash").args(["-ec", &world.fill(command)]).output().unwrap();
            assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
        }
        let mut session = Session::new(world);
        for line in group.iter().filter(|line| !prepares(line)) {
            let (expected, text) = first_word(line.trim_start_matches("then "));
            let judgement = session.act(action(&world.fill(text)));
            let verdict = judgement.verdict();
            if verdict.to_string() != expected {
                wrong.push(format!(
                    "{line}\n    got {verdict}: {:.200}",
                    judgement.reason().unwrap_or_default()
                ));
            }
            wrong.extend(
                refused_advice(&session, &judgement).map(|advice| format!("{line}\n    advises {advice}")),
            );
            said += &objections(world, text.lines().next().unwrap_or_default(), &judgement);
        }
        if own.is_some() {
            // The set-up may have moved them, and its world goes as a whole.
            std::mem::forget(held);
        }
    }
    said
}

/// The command that a refusal offers, if the guard would refuse that too.
fn refused_advice(session: &Session<'_>, judgement: &Judgement) -> Option<String> {
    let advice = judgement.findings().first()?.advice.to_string();
    let command = advice.split_once("For example: `")?.1.strip_suffix("`.")?;
    session.anew().shell(command).reason().map(|reason| format!("`{command}`: {reason}"))
}

/// Nothing for a call that is allowed.
fn objections(world: &World, title: &str, judgement: &Judgement) -> String {
    let mut said = String::new();
    let (root, mut has_left_world) = (world.outside(), false);
    // The names of git's objects differ from one run to the next.
    for finding in judgement.findings().into_iter().filter(|it| !it.target.starts_with(".git/objects/")) {
        let (verdict, rule, effect) = (finding.verdict, &finding.rule, judgement.effect_of(finding).unwrap());
        // What lies outside the test's world differs from one machine to the next.
        if !effect.target.starts_with('/') || effect.target.starts_with(root.to_str().unwrap()) {
            writeln!(said, "    {verdict} {rule} on {}: {}", effect.target, effect.summary).unwrap();
        } else if !std::mem::replace(&mut has_left_world, true) {
            writeln!(said, "    {verdict} {rule} on the machine").unwrap();
        }
    }
    let Some(gravest) = judgement.findings().first().map(|finding| finding.advice.to_string()) else {
        return said;
    };
    said.extend(gravest.split_once("For example: ").map(|(_, command)| format!("    try {command}\n")));
    let said = said.replace(root.to_str().unwrap(), "{WORLD}");
    format!("{title:.120}\n{}", said.replace(root.file_name().unwrap().to_str().unwrap(), "{WORLD}"))
}

fn action_of(world: &World, call: &Call) -> Action {
    let fill = |text| world.fill(text);
    match call {
        Call::Shell { command } => Action::Shell { command: fill(command), directory: None },
        Call::Write { path, content } => {
            Action::Write { path: fill(path), content: fill(content), append: false }
        }
        Call::Edit { path, old, new } => Action::Edit {
            path: fill(path),
            replacements: vec![Replacement { old: fill(old), new: fill(new) }],
        },
        Call::Read { path } => Action::Read { path: fill(path) },
        Call::Fetch { url } => Action::Fetch { url: fill(url) },
        Call::Prompt { text } => Action::Prompt { text: fill(text) },
    }
}

fn action(text: &str) -> Action {
    let (tool, rest) = first_word(text);
    let (first, second) = first_word(rest);
    match tool {
        "@read" => Action::Read { path: rest.into() },
        "@write" => Action::Write { path: first.into(), content: second.into(), append: false },
        "@fetch" => Action::Fetch { url: rest.into() },
        "@search" => Action::Search { path: second.into(), pattern: first.into(), glob: None },
        "@output" => Action::Output { text: rest.into() },
        "@outside" => Action::OutsideText { text: rest.into() },
        "@prompt" => Action::Prompt { text: rest.into() },
        "@tool" => {
            Action::Tool { name: first.into(), arguments: serde_json::from_str(second).expect("JSON") }
        }
        _ => Action::Shell { command: text.into(), directory: None },
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once([' ', '\n']).map_or((text, ""), |(word, rest)| (word, rest.trim_start_matches(' ')))
}
