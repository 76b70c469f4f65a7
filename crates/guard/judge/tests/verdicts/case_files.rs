//! Runs the `.txt` files beside this one. Their cases are model-labelled.
//!
//! ```text
//! # A comment.
//! allow COMMAND        also `ask` and `deny`; each starts a new session
//! then ask COMMAND     in the same session as the case before
//! file PATH            a file in the project, for the next case and those that follow with `then`
//! | a further line of the command or file above
//! ```
//!
//! In place of a command: `@read PATH`, `@write PATH` (contents on further lines), `@fetch URL`,
//! `@search PATTERN PATH`, `@output TEXT` and `@tool NAME JSON`.
#![expect(clippy::disallowed_methods, reason = "the cases are files")]

use std::fs;

use kingsentry_judge::Action;
use kingsentry_testkit::World;

use crate::session::Session;

#[test]
fn every_case_gets_its_verdict() {
    let world = World::new();
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/verdicts")).unwrap();
    let files: Vec<_> =
        folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "txt").collect();
    assert!(!files.is_empty());
    let wrong: Vec<_> =
        files.iter().flat_map(|path| misjudged(&world, &fs::read_to_string(path).unwrap())).collect();
    assert!(wrong.is_empty(), "{} cases went wrong:\n{}", wrong.len(), wrong.join("\n"));
}

fn misjudged(world: &World, cases: &str) -> Vec<String> {
    let cases = cases.replace("\n| ", "\0").replace("\n|", "\0");
    let (mut wrong, mut files, mut held) = (Vec::new(), Vec::new(), None);
    let mut session = Session::new(world);
    for line in cases.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let line = line.replace('\0', "\n");
        let (expected, text) = first_word(line.trim_start_matches("then "));
        if expected == "file" {
            let (path, contents) = first_word(text);
            files.push((path.to_owned(), format!("{contents}\n")));
            continue;
        }
        if !line.starts_with("then ") {
            drop(held.take());
            held = Some(world.holding(std::mem::take(&mut files)));
            session = Session::new(world);
        }
        let judgement = session.act(action(&world.fill(text)));
        if judgement.verdict().to_string() != expected {
            wrong.push(format!(
                "{line}\n    got {}: {:.200}",
                judgement.verdict(),
                judgement.reason().unwrap_or_default()
            ));
        }
    }
    wrong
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
        "@tool" => {
            Action::Tool { name: first.into(), arguments: serde_json::from_str(second).expect("JSON") }
        }
        _ => Action::Shell { command: text.into(), directory: None },
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once([' ', '\n']).map_or((text, ""), |(word, rest)| (word, rest.trim_start_matches(' ')))
}
