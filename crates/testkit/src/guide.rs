//! What a guide tells its reader to do, so that a test can do the same.
//!
//! In a `console` block, a line that starts with `$ ` is a command, and the lines under it are what it
//! prints. Each line of an `sh` block is a command whose output is not shown. A line of a quotation is
//! something that the reader says to an agent. Other blocks, such as `text`, are only for reading.

use std::fs;
use std::path::Path;

/// Stands for any text in the output that a guide shows, also for several lines.
const ELLIPSIS: char = '…';

#[derive(Debug, PartialEq, Eq)]
pub enum Step {
    Run { command: String, shown: Shown },
    Say(String),
}

/// The output that a guide shows under a command, if it shows any.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Shown(String);

impl Shown {
    /// Fails unless `printed` is what the guide shows. The amount of white space does not count.
    #[track_caller]
    pub fn assert_matches(&self, printed: &str) {
        assert!(self.matches(printed), "The guide shows:\n{}\nThe command printed:\n{printed}", self.0);
    }

    fn matches(&self, printed: &str) -> bool {
        let printed = single_spaced(printed);
        let mut parts = self.0.split(ELLIPSIS).map(single_spaced);
        let Some(rest) = printed.strip_prefix(&parts.next().unwrap_or_default()) else { return false };
        let Some(last) = parts.next_back() else { return self.0.is_empty() || rest.is_empty() };
        parts
            .try_fold(rest, |rest, part| rest.split_once(&part).map(|(_, after)| after))
            .is_some_and(|rest| rest.ends_with(&last))
    }
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The steps of the guide at `path`, which starts at the repository's root.
pub fn read(path: &str) -> Vec<Step> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    parse(&fs::read_to_string(path).expect("the guide should be readable"))
}

fn parse(markdown: &str) -> Vec<Step> {
    let run = |command: &str| Step::Run { command: command.to_owned(), shown: Shown::default() };
    let mut steps = Vec::new();
    let mut block = None;
    for line in markdown.lines() {
        match (block, line.strip_prefix("```")) {
            (None, Some(language)) => block = Some(language),
            (Some(_), Some(_)) => block = None,
            (None, None) => steps.extend(line.strip_prefix("> ").map(|words| Step::Say(words.to_owned()))),
            (Some("sh"), None) if !line.is_empty() => steps.push(run(line)),
            (Some("console"), None) => match (line.strip_prefix("$ "), steps.last_mut()) {
                (Some(command), _) => steps.push(run(command)),
                (None, Some(Step::Run { shown, .. })) => shown.0.extend([line, "\n"]),
                (None, _) => panic!("the guide shows output without a command: {line}"),
            },
            (Some(_), None) => {}
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_and_requests_are_read_in_order() {
        let steps = parse("```sh\ncd shop\n```\n> Tidy up.\n```text\n$ no\n```\n```console\n$ ls\na\nb\n```");

        let run =
            |command: &str, shown: &str| Step::Run { command: command.into(), shown: Shown(shown.into()) };
        assert_eq!(steps, [run("cd shop", ""), Step::Say("Tidy up.".into()), run("ls", "a\nb\n")]);
    }

    #[test]
    fn only_an_ellipsis_stands_for_text_that_is_not_shown() {
        let matches = |shown: &str| Shown(shown.into()).matches("one  two\nthree\n");

        assert!(["", "one two three", "one …", "… three", "o…w…\n…ee"].into_iter().all(matches));
        assert!(!["one two", "two …", "… two", "… three … one …"].into_iter().any(matches));
    }
}
