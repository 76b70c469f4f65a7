//! `test`, `[` and `[[`. Whatever is not sure is unknown, and then both ways are followed.

use super::{Shell, State};
use crate::{Hole, Presence, Status, absolute};

impl Shell<'_> {
    pub(super) fn test(&mut self, words: &[String], state: &State) -> Status {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        if words.contains(&"(") {
            return Status::Unknown;
        }
        let is_compound = words.len() > 3 || words.contains(&"&&") || words.contains(&"||");
        let mut any = Some(false);
        for alternative in words.split(|word| is_compound && matches!(*word, "||" | "-o")) {
            let tests = alternative.split(|word| is_compound && matches!(*word, "&&" | "-a"));
            let all = tests.map(|test| self.primary(test, state)).fold(Some(true), both);
            any = both(any.map(|truth| !truth), all.map(|truth| !truth)).map(|truth| !truth);
        }
        Status::of(any)
    }

    fn primary(&mut self, words: &[&str], state: &State) -> Option<bool> {
        let (negations, words) = words.split_at(words.iter().take_while(|word| **word == "!").count());
        let truth = match *words {
            [text] | ["-n", text] => is_filled(text),
            ["-z", text] => is_filled(text).map(|filled| !filled),
            [operator, path] if !Hole::any_in(path) => {
                match (self.world.presence(&absolute(&state.scope.directory, path)), operator) {
                    (Presence::File, "-e" | "-f") | (Presence::Directory, "-e" | "-d") => Some(true),
                    (Presence::File, "-d")
                    | (Presence::Directory, "-f")
                    | (Presence::Absent, "-e" | "-f" | "-d" | "-r" | "-s" | "-w" | "-x") => Some(false),
                    _ => None,
                }
            }
            [left, operator, right] if !Hole::any_in(left) && !Hole::any_in(right) => {
                compare(left, operator, right)
            }
            _ => None,
        };
        truth.map(|truth| truth == negations.len().is_multiple_of(2))
    }
}

/// `and`, for truths that may be unknown.
fn both(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    if left == Some(false) || right == Some(false) { Some(false) } else { left.and(right) }
}

fn is_filled(text: &str) -> Option<bool> {
    if text.contains(|character| !Hole::is_hole(character)) {
        Some(true)
    } else {
        text.is_empty().then_some(false)
    }
}

fn compare(left: &str, operator: &str, right: &str) -> Option<bool> {
    // `[[` reads a number that starts with a zero as octal, and `[` does not.
    let number = |text: &str| text.parse::<i64>().ok().filter(|number| number.to_string() == text);
    let order = || Some(number(left)?.cmp(&number(right)?));
    match operator {
        // The right side may be a pattern, and its quoting is gone by now.
        "=" | "==" | "!=" if right.contains(['*', '?', '[', '(', '<']) => None,
        "=" | "==" => Some(left == right),
        "!=" => Some(left != right),
        "-eq" => Some(order()?.is_eq()),
        "-ne" => Some(order()?.is_ne()),
        "-lt" => Some(order()?.is_lt()),
        "-le" => Some(order()?.is_le()),
        "-gt" => Some(order()?.is_gt()),
        "-ge" => Some(order()?.is_ge()),
        _ => None,
    }
}
