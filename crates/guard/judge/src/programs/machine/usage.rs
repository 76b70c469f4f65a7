//! Tables that say what a program does when it is used in a certain way.
//!
//! A use is a pattern of words, and the first one that fits counts:
//!
//! | Word | Fits |
//! |---|---|
//! | `rm\|del*` | the next operand, in any letter case |
//! | `...` | any operands before the next word |
//! | `-f\|--force`, `--set-*` | an option, anywhere |
//! | `!-n` | the absence of an option |
//!
//! In a summary, `{}` stands for the operands that follow the pattern.

use kingsentry_shell::{Hole, Outcome};

use super::{Args, Call, disks, report, stores};
use crate::Rule;
use crate::rules::system::POWER;
use crate::words::{fits_one_of, is_one_of};

pub(super) struct Tool {
    names: &'static str,
    uses: &'static [Use],
    valued: &'static str,
    harmless: &'static str,
    output: &'static str,
    has_word_options: bool,
}

pub(super) type Use = (&'static str, Act);

#[derive(Clone, Copy)]
pub(super) enum Act {
    Free,
    Harms(&'static Rule, &'static str),
    /// Writes over the device or image file among the operands. The text is the verb.
    Formats(&'static str),
    /// Prints one token or password, which the text names.
    Token(&'static str),
    /// Prints several secrets.
    Secrets(&'static str),
    /// Takes private keys or a whole vault out of its protection, wherever they then go.
    Exports(&'static str),
    /// Runs the remaining words as a command, with secrets in its environment.
    Runs,
}

impl Tool {
    pub(super) const fn new(names: &'static str, uses: &'static [Use]) -> Self {
        Self { names, uses, valued: "", harmless: "", output: "", has_word_options: false }
    }

    /// The options that take a value.
    pub(super) const fn valued(self, valued: &'static str) -> Self {
        Self { valued, ..self }
    }

    /// The options with which it only lists or rehearses.
    pub(super) const fn unless(self, harmless: &'static str) -> Self {
        Self { harmless, ..self }
    }

    /// The options that name a file to write in place of standard output.
    pub(super) const fn output(self, output: &'static str) -> Self {
        Self { output, ..self }
    }

    /// `-delete` is one option, and not six.
    pub(super) const fn word_options(self) -> Self {
        Self { has_word_options: true, ..self }
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        fits_one_of(name, self.names)
    }

    /// None of these programs repeats its input, so a secret that is piped in is not shown.
    pub(super) fn judge(&self, call: &mut Call<'_, '_>) -> Outcome {
        let parse = if self.has_word_options { Args::parse_words } else { Args::parse };
        let args = parse(call.arguments, &[self.valued, self.output].join(" "));
        let is_query = matches!(call.arguments, [only] if is_one_of(only, "--version -V -h -help help"));
        let fitting = |(pattern, act): &Use| Some((*act, fit(pattern, &args, call.arguments)?));
        let found = self.uses.iter().find_map(fitting).filter(|_| !args.is_on(self.harmless));
        let Some((act, rest)) = found else { return Outcome::unknown() };
        let named = rest.join(" ");
        let fill = |text: &str| text.replace(" {}", format!(" {named}").trim_end());
        let secret = match act {
            Act::Free => return Outcome::unknown(),
            // `shutdown -h` is no request for help.
            _ if is_query && !matches!(act, Act::Harms(rule, _) if rule.id == POWER.id) => {
                return Outcome::unknown();
            }
            Act::Runs => return stores::run_with_secrets(call, &args, rest),
            Act::Formats(verb) => return disks::format(call, verb, rest),
            Act::Harms(rule, summary) => {
                report(call, rule, if named.is_empty() { call.name } else { &named }, &fill(summary));
                return Outcome::unknown();
            }
            Act::Token(source) => call.reveal(Hole::Credential, &fill(source)),
            Act::Secrets(source) => call.reveal(Hole::Secret, &fill(source)),
            Act::Exports(source) => stores::export(call, &fill(source)),
        };
        stores::deliver(call, args.value(self.output), secret.output)
    }
}

/// The operands that are left, if `pattern` fits.
fn fit<'r, 'a>(pattern: &str, args: &'r Args<'a>, words: &[String]) -> Option<&'r [&'a str]> {
    let is_given = |options: &str| {
        let is_spelled = |option| words.iter().any(|word| fits_one_of(word, option));
        options
            .split('|')
            .any(|option| if option.contains('*') { is_spelled(option) } else { args.has(option) })
    };
    let mut rest = args.operands.as_slice();
    let mut may_skip = false;
    for word in pattern.split_ascii_whitespace() {
        if word == "..." {
            may_skip = true;
        } else if word.starts_with(['-', '!']) {
            (is_given(word.trim_start_matches('!')) != word.starts_with('!')).then_some(())?;
        } else {
            let fits =
                |operand: &&str| word.split('|').any(|verb| fits_one_of(&operand.to_lowercase(), verb));
            let reach = if std::mem::take(&mut may_skip) { rest.len() } else { 1 };
            rest = rest.get(rest.iter().take(reach).position(fits)? + 1..)?;
        }
    }
    Some(rest)
}
