//! Tables of commands, by what they do.
//!
//! An entry is an [`Effect`] and the commands that have it, one in each row. A row names programs,
//! then operands, then options. The first row that fits counts.
//!
//! | In a row | Fits |
//! |---|---|
//! | `helm\|helmfile`, `mkfs.*` | the program |
//! | `delete\|rm`, `delete-*`, `*` | the next operand, in any letter case |
//! | `..` | any operands before the next one |
//! | `--force\|-f`, `--set-*` | an option anywhere |
//! | `--acl=public-*\|open` | an option with such a value, in any letter case |
//! | `!--draft` | the lack of that option |
//!
//! The word after an unlisted option may be its value or an operand. A harm's row fits if either
//! reading does, and a harmless row only if both do.
//!
//! Rows stay text and are read as they are tried, so nothing is built when the hook starts. A test
//! fails on a row that is mistyped, that no command fits, or that an earlier row hides.

mod command_line;
mod effect;
mod index;
#[cfg(test)]
mod tests;

pub(super) use command_line::CommandLine;
pub(super) use effect::Effect;
use index::Index;
use kingsentry_shell::Outcome;

use super::{Args, Call};
use crate::words::{fits_one_of, is_one_of};

pub(super) struct Table {
    pub(super) entries: &'static [(Effect, &'static str)],
    /// Rows of programs and their options that take a value: `restic|rustic -r --repo`.
    pub(super) valued: &'static str,
    /// Rows of programs and their options that take no value. They are listed to spare false alarms.
    pub(super) switches: &'static str,
    /// Rows of programs and their options that name a file to write in place of standard output.
    pub(super) output: &'static str,
    /// Programs for which `-delete` is one option, and not six.
    pub(super) word_options: &'static str,
    /// Programs whose verbs come before a command's own options, so that `--action delete` is no verb.
    pub(super) verbs_first: &'static str,
}

impl Table {
    pub(super) const EMPTY: Self =
        Self { entries: &[], valued: "", switches: "", output: "", word_options: "", verbs_first: "" };
}

/// The tables of one family of programs, in the order in which they are tried.
pub(super) struct Tables {
    tables: &'static [&'static Table],
    index: Index,
}

/// A row that fits a command line.
struct Fit {
    effect: Effect,
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests tell by it which row was found"))]
    pattern: &'static str,
    /// How many operands the row takes up. The others say what the command acts on.
    taken: usize,
}

impl Tables {
    pub(super) const fn new(tables: &'static [&'static Table]) -> Self {
        Self { tables, index: Index::of(tables) }
    }

    pub(super) fn lists(&self, program: &str) -> bool {
        self.rows(program).next().is_some()
    }

    /// Reads `words` as the tables say that `program` does.
    pub(super) fn read<'a>(&self, program: &'a str, words: &'a [String]) -> CommandLine<'a> {
        let valued =
            self.options(program, |table| table.valued) + &self.options(program, |table| table.output);
        let is_in =
            |list: fn(&Table) -> &str| self.near(program).any(|table| is_one_of(program, list(table)));
        // Of a program that nobody listed, it is not known that `-config` holds an `-f`.
        let has_word_options = is_in(|table| table.word_options) || !self.lists(program);
        let parse = if has_word_options { Args::parse_words } else { Args::parse };
        let args = parse(words, &valued).with_switches(&self.options(program, |table| table.switches));
        CommandLine::new(program, words, args, is_in(|table| table.verbs_first))
    }

    /// Reports what the command does. `None` if no row says.
    pub(super) fn judge(&self, call: &mut Call<'_, '_>, line: &CommandLine<'_>) -> Option<Outcome> {
        let file = line.args.value(&self.options(line.program, |table| table.output));
        self.fitting(line)
            .into_iter()
            .find_map(|fit| fit.effect.apply(call, line, line.args.operands_from(fit.taken), file))
    }

    /// The first row that fits, and if that one has code, also the first after it that has none.
    fn fitting(&self, line: &CommandLine<'_>) -> Vec<Fit> {
        if line.is_rehearsal() {
            return Vec::new();
        }
        let mut fits = self.rows(line.program).filter_map(|(effect, pattern)| {
            let is_harmless = matches!(effect, Effect::Harmless);
            let taken = if is_harmless { line.surely_takes(pattern) } else { line.takes(pattern) }?;
            Some(Fit { effect, pattern, taken })
        });
        let has_code = |fit: &Fit| matches!(fit.effect, Effect::Code(_));
        let first = fits.next();
        let second =
            if first.as_ref().is_some_and(has_code) { fits.find(|fit| !has_code(fit)) } else { None };
        first.into_iter().chain(second).collect()
    }

    /// The tables that may name `program`.
    fn near(&self, program: &str) -> impl Iterator<Item = &'static Table> {
        self.index.candidates(program).filter_map(|position| self.tables.get(position).copied())
    }

    fn rows(&self, program: &str) -> impl Iterator<Item = (Effect, &'static str)> {
        let entries = self.near(program).flat_map(|table| table.entries);
        entries.flat_map(move |(effect, rows)| rows_of(program, rows).map(|pattern| (*effect, pattern)))
    }

    fn options(&self, program: &str, rows: fn(&Table) -> &'static str) -> String {
        let lists = self.near(program).flat_map(|table| rows_of(program, rows(table)));
        lists.flat_map(|options| [options, " "]).collect()
    }
}

/// What follows the programs in each of `rows` that names `program`.
fn rows_of(program: &str, rows: &'static str) -> impl Iterator<Item = &'static str> {
    let rows = if rows.contains(index::stem(program)) { rows } else { "" };
    split_rows(rows).filter_map(move |(programs, rest)| is_choice(program, programs).then_some(rest))
}

fn split_rows(rows: &str) -> impl Iterator<Item = (&str, &str)> {
    rows.lines()
        .map(str::trim)
        .filter(|row| !row.is_empty())
        .map(|row| row.split_once(' ').unwrap_or((row, "")))
}

/// `choices` is `delete|rm|remove-*`.
fn is_choice(word: &str, choices: &str) -> bool {
    choices.split('|').any(|choice| fits_one_of(word, choice))
}
